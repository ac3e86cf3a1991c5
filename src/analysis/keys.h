/*
 * The things that samples can be grouped by. A key is one function from an access to a value, and
 * one row in the table of keys.c.
 */
#pragma once

#include "analysis/resolver.h"
#include "base/table.h"

/* Two accesses are in the same row when the members that the key's form uses are equal. */
struct hl_key_value {
    uint64_t label; /* a pointer: see hl_key_label */
    uint64_t number;
};

enum hl_key_form {
    HL_KEY_LABEL,            /* `label` */
    HL_KEY_NUMBER,           /* `number`, or HL_NO_NUMBER */
    HL_KEY_ADDRESS,          /* likewise, in hex */
    HL_KEY_LABEL_OR_ADDRESS, /* with a label, `number` tells symbols of one name apart */
    HL_KEY_OWNED_ADDRESS,    /* `label` is any number that tells equal addresses apart */
};

#define HL_NO_NUMBER UINT64_MAX

/* Writes the label of each access, and its number if the key has one, into every `stride` words. */
typedef void hl_key_filler(struct hl_resolver *resolver, const struct hl_access *accesses,
                           size_t count, uint64_t *words, size_t stride);

struct hl_key {
    const char *name;
    const char *heading;
    enum hl_key_form form;
    unsigned needs; /* enum hl_need */
    struct hl_key_value (*value_of)(struct hl_resolver *resolver, const struct hl_access *access);
    const char *missing; /* why there may be no number */
    hl_key_filler *fill; /* for the commonest keys, where a call for each access would show */
};

static inline struct hl_key_value hl_key_label(const char *label)
{
    return (struct hl_key_value){.label = (uintptr_t)label};
}

static inline struct hl_key_value hl_key_number(uint64_t number)
{
    return (struct hl_key_value){.number = number};
}

static inline const char *hl_key_text(struct hl_key_value value)
{
    return (const char *)(uintptr_t)value.label; // NOLINT(performance-no-int-to-ptr)
}

static inline const char *hl_label_at(uint64_t word)
{
    return hl_key_text((struct hl_key_value){.label = word});
}

enum { HL_MOST_KEYS = 16 };

struct hl_key_list {
    const struct hl_key *items[HL_MOST_KEYS];
    size_t count;
};

/* Like `sym`, but code without a symbol is one row instead of one for each address. */
extern const struct hl_key hl_function_key;

/* NULL if there is none. */
const struct hl_key *hl_key_named(const char *name);

/* Adds "mem,sym,dso" to a list. A key that is there already is not repeated. */
bool hl_keys_parse(struct hl_key_list *keys, const char *text, struct hl_error *error);

/* An order that depends only on what the values say. */
int hl_key_compare(const struct hl_key *key, struct hl_key_value left, struct hl_key_value right);

struct hl_column hl_key_column(const struct hl_key *key);

/* The result may point into `room`. */
struct hl_key_room {
    char text[sizeof("0x0123456789abcdef")];
};
struct hl_value hl_key_show(const struct hl_key *key, struct hl_key_value value,
                            struct hl_key_room *room);
