/* A key is something that samples can be grouped or selected by: a function from an access. */
#pragma once

#include "analysis/data/object.h"
#include "analysis/resolve/resolver.h"

/* Two accesses are in the same row when the members that the key's form uses are equal. */
struct hl_key_value {
    uint64_t name; /* a pointer, as a word */
    uint64_t number;
};

enum hl_key_form {
    HL_KEY_LABEL,            /* `name` is a label */
    HL_KEY_DESCRIBED,        /* `name` is interned, and `describe` labels it when it is shown */
    HL_KEY_LABEL_OR_ADDRESS, /* with a label, `number` tells symbols of one name apart */
    HL_KEY_OWNED_ADDRESS,    /* `name` is any number that tells equal addresses apart */
    HL_KEY_NUMBER,           /* `number`, or HL_NO_NUMBER */
    HL_KEY_ADDRESS,          /* likewise, in hex */
    HL_KEY_TIME,             /* likewise, in nanoseconds and shown in seconds */
};

#define HL_NO_NUMBER UINT64_MAX

/* Writes the name of each access, and its number if the key has one, into every `stride` words. */
typedef void hl_key_filler(struct hl_resolver *resolver, const struct hl_access *accesses,
                           size_t count, uint64_t *words, size_t stride);

struct hl_key {
    const char *name;
    const char *heading;
    enum hl_key_form form;
    unsigned needs; /* enum hl_need */
    struct hl_key_value (*value_of)(struct hl_resolver *resolver, const struct hl_access *access);
    const char *missing; /* why there may be no number */
    hl_describer *describe;
    bool reads_only_instruction; /* its backing, position and symbol, and whether there is one */
    bool reads_only_identity;    /* only a few keys may, since one row holds them all */
    bool takes_folded;           /* it reads only what analysis/decode/fold.h keeps */
    hl_key_filler *fill; /* for the commonest keys, where a call for each access would show */
    const char *help;    /* for a key that users can name */
};

#define HL_DEFINE_FILLER(filler, value_of, has_number)                                 \
    static void filler(struct hl_resolver *resolver, const struct hl_access *accesses, \
                       size_t count, uint64_t *restrict words, size_t stride)          \
    {                                                                                  \
        for (size_t i = 0; i < count; i++, words += stride) {                          \
            struct hl_key_value value = value_of(resolver, &accesses[i]);              \
            memcpy(words, &value, (has_number) ? sizeof(value) : sizeof(value.name));  \
        }                                                                              \
    }

enum { HL_MOST_KEYS = 16 };

struct hl_key_list {
    const struct hl_key *items[HL_MOST_KEYS];
    size_t count;
};

#define HL_KEYS(...) \
    ((struct hl_key_list){{__VA_ARGS__}, HL_COUNT(((const struct hl_key *[]){__VA_ARGS__}))})

/* The count of the keys when it is not among them. */
static inline size_t hl_key_index(const struct hl_key_list *keys, const struct hl_key *key)
{
    size_t at = 0;
    while (at < keys->count && keys->items[at] != key)
        at++;
    return at;
}

static inline bool hl_key_has_name(enum hl_key_form form)
{
    return form <= HL_KEY_OWNED_ADDRESS;
}

static inline bool hl_key_has_number(enum hl_key_form form)
{
    return form >= HL_KEY_LABEL_OR_ADDRESS;
}

static inline struct hl_key_value hl_key_name(const void *name)
{
    return (struct hl_key_value){.name = (uintptr_t)name};
}

static inline struct hl_key_value hl_key_number(uint64_t number)
{
    return (struct hl_key_value){.number = number};
}

/* For a text that never moves, such as a literal. */
static inline struct hl_key_value hl_key_text(struct hl_resolver *resolver, const char *text)
{
    return hl_key_name(hl_label_text(&resolver->labeler, text));
}

/* The value of a key that names a mapping. */
static inline struct hl_key_value hl_key_of_mapping(struct hl_resolver *resolver,
                                                    const struct hl_mapping *mapping)
{
    return mapping ? hl_key_name(resolver->session->backing_labels[mapping->backing->index])
                   : hl_key_text(resolver, HL_UNMAPPED_NAME);
}

/*
 * Overloads, and the statics of different files, share a name but not a row. Which samples have a
 * symbol cannot be predicted, so this has no branch.
 */
static inline struct hl_key_value hl_key_of_place(const struct hl_place *place, uint64_t otherwise)
{
    static const struct hl_symbol none;
    const struct hl_symbol *const symbols[] = {&none, place->symbol};
    return (struct hl_key_value){(uintptr_t)place->name, symbols[place->symbol != NULL]->address |
                                                             (otherwise & -(uint64_t)!place->name)};
}

/* NULL for a value that is a number. */
static inline const char *hl_key_label(struct hl_resolver *resolver, const struct hl_key *key,
                                       struct hl_key_value value)
{
    if (key->form == HL_KEY_DESCRIBED)
        return hl_label(&resolver->labeler, key->describe, hl_pointer_in(value.name), 0);
    return key->form <= HL_KEY_LABEL_OR_ADDRESS ? hl_pointer_in(value.name) : NULL;
}

static inline const char *hl_access_label(struct hl_resolver *resolver, const struct hl_key *key,
                                          const struct hl_access *access)
{
    return hl_key_label(resolver, key, key->value_of(resolver, access));
}
