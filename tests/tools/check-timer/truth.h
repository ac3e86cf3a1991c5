/* The addresses that an instruction really uses, from the registers as they are before it runs. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/user.h>

struct truth {
    uint64_t ip;
    uint64_t addresses[4];
    size_t count;
    bool is_repeated;
    char text[96];
};

struct truth truth_of(const void *code, size_t size, const struct user_regs_struct *registers);

bool truth_has(const struct truth *truth, uint64_t address);
