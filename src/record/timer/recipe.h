/* How to get an access from a sample's registers: worked out once, then a few sums per sample. */
#pragma once

#include "code/architecture.h"
#include "sample/timer_access.h"
#include "sample/timer_stop.h"

enum { HL_RECIPE_MOST_STEPS = 48 };

/* Reads up to 8 bytes of the sampled process as they are now, some time after the sample. */
typedef bool hl_memory_reader(void *context, uint64_t address, size_t size, uint64_t *value);

struct hl_timer_registers {
    uint64_t values[HL_NO_REGISTER];
    const uint8_t *stack; /* a copy, from the stack pointer up */
    size_t stack_size;
    uint64_t stack_address;
    enum hl_timer_stop stop;       /* of the core that they are from */
    unsigned vector_bytes;         /* of a scalable vector; 0 when not known */
    hl_memory_reader *read_memory; /* may be NULL */
    void *reader_context;
};

static inline bool hl_samples_flags(const struct hl_sampled_registers *sampled)
{
    return sampled->registers & HL_REGISTER_BIT(HL_REGISTER_FLAGS);
}

/* Whether the sampled instruction had begun: it had faulted, or is a repeated one. */
static inline bool hl_was_interrupted(const struct hl_sampled_registers *sampled,
                                      const struct hl_timer_registers *registers)
{
    return hl_samples_flags(sampled) &&
           registers->values[HL_REGISTER_FLAGS] >> sampled->resume_flag & 1;
}

enum hl_step_kind {
    HL_STEP_CONSTANT,
    HL_STEP_REGISTER,    /* the one numbered `left` */
    HL_STEP_SIGN_EXTEND, /* `left`, from `constant` bits */
    HL_STEP_STACK_SLOT,  /* the `constant` bytes at the address `left` */
    HL_STEP_REREAD,      /* likewise, but also from elsewhere, where they may have changed */
    HL_STEP_VERIFY,      /* `left`, if the `constant` bytes there are still the lowest of `right` */
    HL_STEP_OPERATION,
    HL_STEP_VECTOR_EIGHTH,
};

/* `left` and `right` are the numbers of earlier steps. */
struct hl_recipe_step {
    uint8_t kind;
    uint8_t operation; /* enum hl_code_operation */
    uint8_t left, right;
    uint64_t constant;
};

struct hl_recipe {
    struct hl_timer_access access; /* all but the address, which the last step gives */
    bool is_thread_local;          /* the thread's base must be added */
    uint64_t least_pointer;        /* a result below this was an offset after all */
    const struct hl_recipe_step *steps;
    size_t step_count;
    const struct hl_recipe *otherwise; /* for when memory cannot be read, or has changed */
};

/* False when it needs memory or a vector's length that is not known, or fails its verification. */
bool hl_recipe_evaluate(const struct hl_recipe *recipe, const struct hl_timer_registers *registers,
                        uint64_t *result);

/* Whether it verifies its address by a small number, which another object may well hold too. */
bool hl_recipe_proves_little(const struct hl_recipe *recipe,
                             const struct hl_timer_registers *registers);
