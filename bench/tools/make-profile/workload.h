/* An invented server: where its threads run, and what they touch, with the tails of a real one. */
#pragma once

#include "base/array.h"
#include "base/error.h"
#include "sample/sample.h"

enum {
    CPUS = 16,
    PROCESSES = 4,
    THREADS_PER_PROCESS = 8,
    CODE_ADDRESSES = 20000,
    MOST_BINARIES = 32,
    HEAP_LINES = 1 << 21, /* in each process */
    LINE_SIZE = 64,
    STACK_SIZE = 1 << 23,
};

/* A loadable segment, at the address that the file gives it. */
struct segment {
    size_t binary;
    uint64_t address, size, file_offset;
    uint32_t protection;
};

struct location {
    size_t binary;
    uint64_t address;
};

struct workload {
    uint64_t seed;
    const char *paths[MOST_BINARIES];
    size_t binary_count;
    HL_ARRAY(struct segment) segments;
    HL_ARRAY(struct location) code, globals;
};

/* Picks the code addresses and globals from the symbols of `paths`. */
bool workload_load(struct workload *workload, struct hl_error *error);
void workload_free(struct workload *workload);

uint32_t pid_of(unsigned process);
uint64_t binary_base(unsigned process, size_t binary);
uint64_t heap_base(unsigned process);
uint64_t stack_base(unsigned process, unsigned thread);

/* Sets everything but the time and the ID. Returns whether it is a store. */
bool workload_sample(struct workload *workload, unsigned cpu, struct hl_sample *sample);
