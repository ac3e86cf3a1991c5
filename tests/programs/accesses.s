# Never run: labels on accesses, and on the places where their samples land.
	.text
	.type accesses, @function
accesses:
load:		mov (%rdi), %rax
after_load:	add %rax, %rdx
after_skid:
before_loop:	mov (%rsi), %ecx
loop:		add $4, %rdi
comparison:	cmp %ecx, (%rdi)
		jne loop
after_branch:	imul %rdx, %rdx
fill:		rep stosb
		call *8(%rbx)
after_call:	cmpb $0, (%rdi)
		je joined
		cmpb $0, (%rsi)
		jl joined
third_test:	cmpw $0, (%rdx)
		jg joined
		ret
joined:		ret
	.size accesses, . - accesses
	.section .note.GNU-stack, "", @progbits
