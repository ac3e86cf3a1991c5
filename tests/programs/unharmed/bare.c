/* Without libc. It makes one system call, and exits with 7. */
#include <sys/syscall.h>

void _start(void);
void _start(void)
{
#if defined(__x86_64__)
    __asm__ volatile("syscall" : : "a"(SYS_exit), "D"(7));
#else
    __builtin_trap();
#endif
}
