# A memcpy as the C library writes them. Each label marks an access, for constructed samples.
        .text
        .globl  memcpy
        .type   memcpy, @function
memcpy: mov     %rdi, %rax
reads_last:
        mov     -8(%rsi,%rdx), %rcx
writes_last:
        mov     %rcx, -8(%rdi,%rdx)
        add     %rdi, %rdx
        sub     %rdi, %rsi
        or      $15, %rdi
        inc     %rdi
reads_aligned:
        movups  (%rsi,%rdi), %xmm0
writes_aligned:
        movaps  %xmm0, (%rdi)
        add     $16, %rdi
        cmp     %rdx, %rdi
        jb      reads_aligned
        ret
        .size   memcpy, . - memcpy
        .section .note.GNU-stack, "", @progbits
