/* Machine code for tests, written in hexadecimal. */
#pragma once

#include "base/arena.h"
#include "code/code.h"

enum { TEST_CODE_ADDRESS = 0x1000 };

struct test_code {
    struct hl_code code;
    struct hl_code_range range; /* up to a slash, behind which data follows; else all of it */
    uint64_t bar;               /* the address of the last `|` */
    uint8_t bytes[256];
    size_t size;
};

struct test_code *test_code_parse(const struct hl_architecture *architecture, const char *text,
                                  struct hl_arena *arena);
struct test_code *test_code_of(const struct hl_architecture *architecture, const void *bytes,
                               size_t size, struct hl_arena *arena);
