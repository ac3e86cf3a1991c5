/* counted_loop TURNS runs three aarch64 instructions that many times. */
#include <stdlib.h>

int main(int argc, char **argv)
{
    long turns = argc > 1 ? atol(argv[1]) : 1;
    __asm__ volatile("0: nop; subs %0, %0, #1; b.ne 0b" : "+r"(turns) : : "cc");
    return 0;
}
