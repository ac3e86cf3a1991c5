/* What the programs of the emulated guest share. */
#pragma once

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"

enum { TURNS = 10000000 };

static struct hl_error error;

static inline void require(bool succeeded)
{
    if (!succeeded) {
        printf("failed %s\n", error.message);
        exit(1);
    }
}

/* Two instructions a turn. */
static inline void spin(void)
{
#ifdef __powerpc64__
    __asm__ volatile("mtctr %0\n1: nop\nbdnz 1b" : : "r"((long)TURNS) : "ctr");
#endif
}
