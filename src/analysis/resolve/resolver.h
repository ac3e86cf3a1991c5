/*
 * From IDs and addresses to threads, mappings and symbols. A resolver belongs to one thread, and
 * keeps each answer for as long as the history says that it holds.
 */
#pragma once

#include "analysis/access.h"
#include "analysis/session/session.h"

/* What a resolver has learnt of one position in a backing. */
struct hl_known_instruction {
    uint64_t position;
    const struct hl_symbol *symbol;
    const char *name;
    uint32_t backing; /* its index plus one */

    /* For analysis/data to fill in. Zeroed at first. */
    uint8_t type_accuracy;  /* enum hl_ip_accuracy, that `type` was found with */
    uint8_t type_direction; /* from `type`, which is seldom in the cache */
    bool is_classified, is_allocator;
    const struct hl_access_type *type;
};

struct hl_resolver {
    const struct hl_session *session;
    struct hl_resolver_caches *caches;
    struct hl_map steps_back;      /* see HL_ACCESS_IP_FOLLOWS */
    struct hl_labeler labeler;     /* its `failed` stands for the whole resolver */
    struct hl_memo objects, parts; /* of the session's `data_objects` and `data_parts` */
};

/* NULL when memory runs out. */
struct hl_resolver *hl_resolver_new(const struct hl_session *session);
void hl_resolver_free(struct hl_resolver *resolver);

/* For a batch at most. They set `comm` and `space`; `access_ip` and `code`; `data` and `image`. */
void hl_resolve_threads(struct hl_resolver *resolver, struct hl_access *accesses, size_t count);
void hl_resolve_code(struct hl_resolver *resolver, struct hl_access *accesses, size_t count);
void hl_resolve_data(struct hl_resolver *resolver, struct hl_access *accesses, size_t count,
                     bool with_symbols);

/* The address space that a thread uses in a mode. NULL for a guest or hypervisor. */
const struct hl_space *hl_resolve_space(struct hl_resolver *resolver, uint32_t pid, uint32_t tid,
                                        enum hl_cpu_mode mode, uint32_t moment);

/* Of any code address, such as a caller's. `space` and the result may be NULL. */
const struct hl_mapping *hl_resolve_code_mapping(struct hl_resolver *resolver,
                                                 const struct hl_space *space, uint64_t address,
                                                 uint32_t moment);

/* The symbol at a position in a backing. The result has no mapping. */
struct hl_place hl_resolve_position(struct hl_resolver *resolver, const struct hl_backing *backing,
                                    uint64_t position);

/* For an access whose code has a mapping. Valid until the resolver is asked about other code. */
struct hl_known_instruction *hl_resolve_instruction(struct hl_resolver *resolver,
                                                    const struct hl_access *access);

/* Its demangled name, or NULL for no symbol. */
const char *hl_symbol_label(struct hl_resolver *resolver, const struct hl_symbol *symbol);
