#include "analysis/callers/unwinder.h"

#include "code/architectures.h"
#include "symbols/code.h"
#include "unwind/table.h"

/* libelf and libdw cache as they read, so each thread has its own handles. */
struct binary {
    struct hl_elf elf;
    struct hl_unwind_table *table; /* NULL if the file is not here */
};

void hl_recorded_unwinder_init(struct hl_recorded_unwinder *unwinder, struct hl_resolver *resolver)
{
    unwinder->resolver = resolver;
    unwinder->binaries = hl_map_make(1, sizeof(struct binary *));
    hl_memo_init(&unwinder->rules);
}

void hl_recorded_unwinder_free(struct hl_recorded_unwinder *unwinder)
{
    for (size_t i = 0; i < unwinder->binaries.count; i++) {
        struct binary *binary = *(struct binary **)hl_map_value_at(&unwinder->binaries, i);
        if (binary) {
            hl_unwind_table_free(binary->table);
            hl_elf_close(&binary->elf);
        }
        free(binary);
    }
    hl_map_free(&unwinder->binaries);
    hl_memo_free(&unwinder->rules);
}

const struct hl_architecture *hl_unwound_architecture(const struct hl_session *session)
{
    const struct hl_architecture *architecture =
        hl_architecture_of(session->recording->features.elf_machine);
    return architecture && architecture->sampled ? architecture : NULL;
}

/* NULL without the binary. */
static struct hl_unwind_table *table_of(struct hl_recorded_unwinder *unwinder,
                                        struct hl_object *object)
{
    struct binary **known =
        hl_map_insert(&unwinder->binaries, &(uint64_t){(uintptr_t)object}, NULL);
    if (known && !*known && (*known = calloc(1, sizeof(**known))) &&
        hl_object_open_binary(object, &(*known)->elf))
        (*known)->table = hl_unwind_table_new(&(*known)->elf);
    unwinder->resolver->labeler.failed |= !known || !*known;
    return known && *known ? (*known)->table : NULL;
}

static const struct hl_unwind_rule *learn_rule(struct hl_recorded_unwinder *unwinder,
                                               const struct hl_backing *backing, uint64_t position)
{
    if (!hl_backing_has_offsets(backing->kind))
        return &hl_frame_pointer_rule;
    struct hl_object *object = hl_session_object(unwinder->resolver->session, backing);
    struct hl_unwind_table *table = object ? table_of(unwinder, object) : NULL;
    return table ? hl_unwind_table_rule(table, position) : &hl_unknown_rule;
}

static const struct hl_unwind_rule *rule_at(void *context, uint64_t address)
{
    struct hl_recorded_unwinder *unwinder = context;
    const struct hl_mapping *mapping =
        hl_resolve_code_mapping(unwinder->resolver, unwinder->space, address, unwinder->moment);
    if (!mapping || !mapping->executable)
        return NULL;
    uint64_t position = hl_mapping_position(mapping, address);
    struct hl_intern_key key = {{(uintptr_t)mapping->backing, 0, position}};
    const struct hl_unwind_rule *rule = hl_memo_find(&unwinder->rules, key);
    if (!rule) {
        rule = learn_rule(unwinder, mapping->backing, position);
        unwinder->resolver->labeler.failed |= !hl_memo_store(&unwinder->rules, key, rule);
    }
    return rule;
}

const struct hl_unwound_stack *hl_unwind_recorded(struct hl_recorded_unwinder *unwinder,
                                                  const struct hl_access *access,
                                                  const struct hl_sample *sample,
                                                  struct hl_words kernels_chain)
{
    struct hl_unwind_code code = {hl_unwound_architecture(unwinder->resolver->session), unwinder,
                                  rule_at};
    unwinder->moment = access->moment;
    unwinder->space = hl_resolve_space(unwinder->resolver, access->pid, access->tid, HL_MODE_USER,
                                       access->moment);
    return code.architecture && hl_unwind(&code, sample, kernels_chain, &unwinder->stack)
               ? &unwinder->stack
               : NULL;
}
