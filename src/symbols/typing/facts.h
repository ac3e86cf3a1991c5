/* What is known of a value: something, plus a constant, plus an unknown multiple of a stride. */
#pragma once

#include "symbols/typing/access_type.h"
#include "symbols/typing/parts.h"

enum hl_fact_kind {
    HL_FACT_PENDING, /* no path to it has been followed yet */
    HL_FACT_NUMBER,  /* or a pointer of which nothing is known */
    HL_FACT_GLOBAL,  /* an address in the object */
    HL_FACT_THREAD,  /* an address from the thread pointer */
    HL_FACT_FRAME,   /* an address from the stack pointer that is the value `root` */
    HL_FACT_POINTER, /* an address from the start of a `type` */
};

struct hl_fact {
    enum hl_fact_kind kind;
    enum hl_typing_outcome evidence; /* of a pointer; of a number, why it is none */
    const struct hl_type *type;
    const struct hl_type *derived; /* what it is on some paths; `type` if they differ; or NULL */
    uint64_t offset, stride;       /* both may be negative */
    uint32_t root;                 /* numbers with one root are multiples of the same unknown */
    uint64_t step;                 /* a distance at which another object of its type lies, or 0 */
    bool is_alone; /* it may be a member, so what lies around it need not be of its type */
};

static inline struct hl_fact hl_fact_unknown(uint32_t root, enum hl_typing_outcome why)
{
    return (struct hl_fact){HL_FACT_NUMBER, why, .stride = 1, .root = root};
}

static inline struct hl_fact hl_fact_constant(uint64_t number)
{
    return (struct hl_fact){HL_FACT_NUMBER, HL_UNTYPED_POINTER, .offset = number};
}

static inline bool hl_fact_is_constant(const struct hl_fact *fact)
{
    return fact->kind == HL_FACT_NUMBER && fact->stride == 0;
}

static inline bool hl_fact_is_address(const struct hl_fact *fact)
{
    return fact->kind >= HL_FACT_GLOBAL;
}

bool hl_facts_equal(const struct hl_fact *left, const struct hl_fact *right);

/* The `step` that two pointers to one address show if they are of one type, like p and q + 1. */
uint64_t hl_facts_step(const struct hl_fact *left, const struct hl_fact *right);

/* fact + number * scale, for the value `root`. Anything but a number counts as an unknown one. */
struct hl_fact hl_fact_add(struct hl_fact fact, struct hl_fact number, uint64_t scale,
                           uint32_t root);

/* The distance between two addresses. */
struct hl_fact hl_fact_subtract(const struct hl_fact *left, const struct hl_fact *right,
                                uint32_t root);

/* What holds on both of two paths, for the value `root`. */
struct hl_fact hl_fact_merge(struct hl_fact first, struct hl_fact second, uint32_t root);

/* The part that an access through a pointer goes to. The pointer is moved there. */
bool hl_fact_locate(struct hl_fact *pointer, unsigned size, struct hl_part *part);
