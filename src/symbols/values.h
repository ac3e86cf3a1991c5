/* A symbol, and the place of a whole file: what an object answers with. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct hl_symbol {
    uint64_t address;
    uint64_t size;
    const char *name; /* as the linker has it: see symbols/demangle.h */
    uint8_t type;     /* STT_FUNC, STT_OBJECT, ... */
    uint8_t binding;  /* STB_GLOBAL, ... */
    bool stretched;   /* it has no size of its own, and is taken to reach the next symbol */
    uint32_t outer;   /* private */
};

/* Where a whole file lay in a process. */
struct hl_image {
    uint64_t bias;  /* a sampled address less this is the object's address */
    uint64_t start; /* of the first segment, as sampled */
    uint64_t end;   /* of the last; a large .bss reaches far into the next, anonymous, mapping */
};
