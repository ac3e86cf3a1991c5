/*
 * A function in single-assignment form. Each register and each word of the frame holds a value plus
 * a constant, so copies, spills and steps within an object make no new value, and what is learnt of
 * a pointer anywhere holds for all its copies.
 */
#pragma once

#include "base/array.h"
#include "symbols/typing/subject.h"

enum {
    HL_NO_VALUE,      /* nothing was stored, or an operand is absent */
    HL_UNKNOWN_VALUE, /* a word of the frame that was overwritten */
};

struct hl_term {
    uint32_t value;
    uint64_t offset;
};

enum hl_value_kind {
    HL_VALUE_OTHER,
    HL_VALUE_STACK,    /* the stack pointer at the entry, or after it was aligned or grown */
    HL_VALUE_ZERO,     /* a term of it is a constant */
    HL_VALUE_IMAGE,    /* a term of it is an address in the object */
    HL_VALUE_SUM,      /* left + right * scale */
    HL_VALUE_MULTIPLE, /* of scale */
    HL_VALUE_LOAD,     /* from its instruction's operand */
    HL_VALUE_RESULT,   /* of its instruction, a call; in Go, with the first argument `left` */
    HL_VALUE_SELECT,   /* left or right */
    HL_VALUE_MERGE,    /* what the predecessors of its instruction's block leave in `place` */
    HL_VALUE_ALIAS,    /* left: a merge whose inputs turned out equal */
};

struct hl_value {
    enum hl_value_kind kind;
    bool is_narrow; /* a sum of fewer bits than a pointer has */
    uint16_t place;
    uint32_t instruction;
    struct hl_term left, right;
    uint64_t scale;
    uint64_t fingerprint;
};

/* What an instruction's operands held. Its address is base + index * scale + displacement. */
struct hl_operand_values {
    struct hl_term base, index, stack_pointer;
    struct hl_term left, right; /* where they are registers */
    struct hl_term sum;         /* base + index * scale, if a variable was found to equal it */
    struct hl_term passed;      /* what it stores or returns */
    struct hl_term reloaded;    /* from the frame */
    struct hl_term *arguments;  /* of a call, in the architecture's order */
};

enum { HL_MOST_FRAME_WORDS = 160, HL_MOST_PLACES = HL_GENERAL_REGISTERS + HL_MOST_FRAME_WORDS };

/* The registers, and then the words of the frame in the order of their first store. */
struct hl_places {
    struct hl_term *terms;
    uint32_t count;
    bool has_frame_pointer;
};

struct hl_values {
    struct hl_typing_subject *subject;
    HL_ARRAY(struct hl_value) list;     /* an operand comes before its users, but for merges */
    struct hl_operand_values *operands; /* of each instruction */
    struct hl_places at_entry;
    struct hl_places *after; /* each block */
    struct hl_term word_addresses[HL_MOST_FRAME_WORDS];
    uint32_t memory_version; /* while building: it changes whenever memory may have */
    bool failed;
};

/*
 * Sees the places before each instruction, block by block. Returns whether the instruction's
 * operand is a variable's home, which callees may change, so that what was stored there is not
 * trusted.
 */
typedef bool hl_values_observer(void *context, const struct hl_places *places,
                                uint32_t instruction);

/* `values` starts with just its subject. False when memory runs out. */
bool hl_values_build(struct hl_values *values, hl_values_observer *observe, void *context);

/* What a word of the frame holds, or HL_NO_VALUE. */
struct hl_term hl_values_word(const struct hl_values *values, const struct hl_places *places,
                              struct hl_term address);

static inline enum hl_value_kind hl_term_kind(const struct hl_values *values, struct hl_term term)
{
    return values->list.items[term.value].kind;
}

static inline struct hl_term hl_term_plus(struct hl_term term, uint64_t offset)
{
    return (struct hl_term){term.value, term.offset + offset};
}

static inline bool hl_same_term(struct hl_term left, struct hl_term right)
{
    return left.value == right.value && left.offset == right.offset;
}

static inline uint64_t hl_fingerprint_of(const struct hl_values *values, struct hl_term term)
{
    return values->list.items[term.value].fingerprint + term.offset;
}

/* Of base + index * scale, in an instruction's operand. */
uint64_t hl_fingerprint_of_sum(const struct hl_values *values, uint32_t instruction);

/* The same term without an alias. */
static inline struct hl_term hl_term_resolve(const struct hl_values *values, struct hl_term term)
{
    while (hl_term_kind(values, term) == HL_VALUE_ALIAS)
        term = hl_term_plus(values->list.items[term.value].left, term.offset);
    return term;
}
