/* The functions behind the keys of keys.c. */
#pragma once

#include "analysis/keys.h"

typedef struct hl_key_value hl_key_function(struct hl_resolver *resolver,
                                            const struct hl_access *access);

#define HL_DEFINE_FILLER(filler, key_function, has_number)                                    \
    void filler(struct hl_resolver *resolver, const struct hl_access *accesses, size_t count, \
                uint64_t *restrict words, size_t stride)                                      \
    {                                                                                         \
        for (size_t i = 0; i < count; i++, words += stride) {                                 \
            struct hl_key_value value = key_function(resolver, &accesses[i]);                 \
            memcpy(words, &value, (has_number) ? sizeof(value) : sizeof(value.label));        \
        }                                                                                     \
    }

hl_key_filler hl_fill_symbol, hl_fill_dso, hl_fill_mem, hl_fill_level;

/* What stands for a name when the address lies in no mapping, or when there is no address. */
#define HL_UNMAPPED_NAME "[unknown]"
#define HL_NO_ADDRESS_NAME "[no address]"
#define HL_NO_CALLERS_NAME "[no callers]"

/* keys_task.c */
hl_key_function hl_key_comm, hl_key_pid, hl_key_tid, hl_key_cpu, hl_key_node;

/* keys_code.c */
hl_key_function hl_key_symbol, hl_key_function_name, hl_key_dso, hl_key_source_line, hl_key_callers;

/* The function, or else the binary in brackets. */
const char *hl_frame_label(struct hl_resolver *resolver, const struct hl_place *place);

/* keys_data.c */
hl_key_function hl_key_data_symbol, hl_key_data_dso, hl_key_cache_line, hl_key_physical_address,
    hl_key_page_size, hl_key_data_node;

/* keys_datum.c. Lasting names hold no thread ID or address, so they match from run to run. */
hl_key_function hl_key_data, hl_key_lasting_data, hl_key_type, hl_key_field;

/* keys_source.c */
hl_key_function hl_key_op, hl_key_mem, hl_key_snoop, hl_key_tlb, hl_key_locked, hl_key_blocked,
    hl_key_region, hl_key_level, hl_key_locality, hl_key_latency;

/* The value of a `dso` key. */
static inline struct hl_key_value hl_mapping_label(struct hl_resolver *resolver,
                                                   const struct hl_mapping *mapping)
{
    return hl_key_label(mapping ? resolver->session->backing_labels[mapping->backing->index]
                                : hl_label_text(&resolver->labeler, HL_UNMAPPED_NAME));
}

/* Overloads, and the statics of different files, share a name but not a row. */
static inline struct hl_key_value hl_key_of_place(const struct hl_place *place)
{
    return (struct hl_key_value){(uintptr_t)place->name,
                                 place->symbol ? place->symbol->address : 0};
}
