/* One decoded sample. Its parts of variable size point into the record that it came from. */
#pragma once

#include "sample/attr.h"
#include "sample/record.h"

#define HL_NO_TIME UINT64_MAX
#define HL_NO_CPU UINT32_MAX
#define HL_NO_TASK UINT32_MAX

/* 64-bit words as they are stored. */
struct hl_words {
    const uint8_t *bytes;
    size_t count;
    bool swapped;
};

static inline uint64_t hl_word_at(const struct hl_words *words, size_t index)
{
    return hl_load_u64(words->bytes + index * sizeof(uint64_t), words->swapped);
}

static inline struct hl_words hl_words_of(const uint64_t *values, size_t count)
{
    return (struct hl_words){.bytes = (const uint8_t *)values, .count = count};
}

static inline struct hl_words hl_cursor_words(struct hl_cursor *cursor, uint64_t count)
{
    const uint8_t *bytes = hl_cursor_items(cursor, count, sizeof(uint64_t));
    return (struct hl_words){bytes, bytes ? (size_t)count : 0, cursor->swapped};
}

struct hl_bytes {
    const uint8_t *data;
    size_t size;
};

/* In a call chain, a word from HL_CONTEXT_FIRST up is no address: it sets the mode of the next. */
#define HL_CONTEXT_HYPERVISOR ((uint64_t)-32)
#define HL_CONTEXT_KERNEL ((uint64_t)-128)
#define HL_CONTEXT_USER ((uint64_t)-512)
#define HL_CONTEXT_USER_DEFERRED ((uint64_t)-640) /* a cookie follows */
#define HL_CONTEXT_GUEST ((uint64_t)-2048)
#define HL_CONTEXT_GUEST_KERNEL ((uint64_t)-2176)
#define HL_CONTEXT_GUEST_USER ((uint64_t)-2560)
#define HL_CONTEXT_FIRST ((uint64_t)-4095)

/* HL_SAMPLE_READ: the running totals of one counter, or of each in a group. */
struct hl_sample_reads {
    uint64_t format;
    uint64_t time_enabled, time_running;
    size_t count;
    struct hl_words words; /* as stored, after the count of a group */
};

struct hl_sample_read {
    uint64_t value, id, lost;
};

static inline size_t hl_read_time_words(uint64_t format)
{
    return !!(format & HL_READ_TIME_ENABLED) + (size_t) !!(format & HL_READ_TIME_RUNNING);
}

/* For each counter. */
static inline size_t hl_read_value_words(uint64_t format)
{
    return 1 + !!(format & HL_READ_ID) + (size_t) !!(format & HL_READ_LOST);
}

struct hl_sample_read hl_sample_read_at(const struct hl_sample_reads *reads, size_t index);

struct hl_branch_stack {
    size_t count;
    uint64_t hardware_index;
    struct hl_words entries;  /* three for each branch */
    struct hl_words counters; /* one for each branch, under HL_BRANCH_COUNTERS */
};

struct hl_branch {
    uint64_t from, to;
    bool mispredicted, predicted, in_transaction, aborted;
    uint16_t cycles;
    uint8_t type, speculation, new_type, privilege;
};

struct hl_branch hl_branch_at(const struct hl_branch_stack *stack, size_t index);

enum hl_register_abi { HL_ABI_NONE = 0, HL_ABI_32 = 1, HL_ABI_64 = 2, HL_ABI_SIMD = 4 };

struct hl_sample_registers {
    uint64_t abi;
    uint64_t mask;          /* from the attribute; 0 under HL_ABI_NONE */
    struct hl_words values; /* one for each bit of the mask */
    uint64_t vector_count, vector_words, predicate_count, predicate_words;
    struct hl_words simd; /* the vectors, then the predicates */
};

/* `number` is the architecture's perf register number. False if it was not sampled. */
bool hl_sample_register(const struct hl_sample_registers *registers, unsigned number,
                        uint64_t *value);

/* A field that the event does not sample is zero or empty, unless its comment says otherwise. */
struct hl_sample {
    uint64_t ip;
    uint32_t pid, tid; /* HL_NO_TASK */
    uint64_t time;     /* HL_NO_TIME */
    uint64_t addr;
    uint64_t id, stream_id;
    uint32_t cpu;     /* HL_NO_CPU */
    uint16_t misc;    /* of the record */
    bool swapped;     /* the byte order of `raw`, `user_stack` and `aux` */
    uint64_t period;  /* the attribute's */
    uint64_t weight;  /* of a weight struct, the first part: the access latency */
    uint16_t weight2; /* instruction latency */
    uint16_t weight3; /* retire latency on x86, pipeline stage cycles on POWER */
    uint64_t data_src;
    uint64_t transaction;
    uint64_t phys_addr;
    uint64_t cgroup;
    uint64_t data_page_size, code_page_size;

    struct hl_words callchain;
    struct hl_bytes raw; /* after its size word */
    struct hl_sample_reads reads;
    struct hl_branch_stack branches;
    struct hl_sample_registers user_registers, interrupt_registers;
    struct hl_bytes user_stack;
    uint64_t user_stack_used;
    struct hl_bytes aux;
};

/* The trailer that says when and where a kernel record other than a sample was made. */
struct hl_sample_id {
    uint32_t pid, tid; /* HL_NO_TASK */
    uint64_t time;     /* HL_NO_TIME */
    uint64_t id, stream_id;
    uint32_t cpu; /* HL_NO_CPU */
};

#define HL_NO_SAMPLE_ID ((struct hl_sample_id){HL_NO_TASK, HL_NO_TASK, HL_NO_TIME, 0, 0, HL_NO_CPU})
