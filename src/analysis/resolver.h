/*
 * From IDs and addresses to threads, mappings and symbols. A resolver belongs to one thread, and
 * keeps each answer for as long as the history says that it holds.
 */
#pragma once

#include "analysis/access.h"
#include "analysis/session.h"
#include "symbols/types.h"

/* Both names are labels. */
struct hl_known_variable {
    struct hl_variable variable;
    const char *shown; /* with its address, if another has the same name */
};

struct hl_resolver {
    const struct hl_session *session;
    struct hl_labeler labeler;
    struct hl_resolver_caches *caches;
    struct hl_map variables; /* from a symbol to a struct hl_known_variable */
    struct hl_map paths;     /* from a prefix and the hash of a path to a label */
};

struct hl_resolver *hl_resolver_new(const struct hl_session *session, struct hl_error *error);
void hl_resolver_free(struct hl_resolver *resolver);

/* Each fills in members of up to a batch of accesses: `comm` and `space`; `code`; `data` and
 * `image`. */
void hl_resolve_threads(struct hl_resolver *resolver, struct hl_access *accesses, size_t count);
void hl_resolve_code(struct hl_resolver *resolver, struct hl_access *accesses, size_t count);
void hl_resolve_data(struct hl_resolver *resolver, struct hl_access *accesses, size_t count,
                     bool with_symbols);

/* The address space that a thread uses in a mode. NULL for a guest or hypervisor. */
const struct hl_space *hl_resolve_space(struct hl_resolver *resolver, uint32_t pid, uint32_t tid,
                                        enum hl_cpu_mode mode, uint32_t moment);

/* Any code address, such as a caller's. `space` may be NULL. */
struct hl_place hl_resolve_code_address(struct hl_resolver *resolver, const struct hl_space *space,
                                        uint64_t address, uint32_t moment);

/* Its demangled name, or NULL for no symbol. */
const char *hl_symbol_label(struct hl_resolver *resolver, const struct hl_symbol *symbol);
