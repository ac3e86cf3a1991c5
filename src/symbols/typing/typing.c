#include "symbols/typing/typing.h"

#include "symbols/code.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/typing/inference.h"

static struct hl_typed_function keep(struct hl_debug_info *info,
                                     const struct hl_inference *inference)
{
    struct hl_arena *arena = &info->object->arena;
    struct hl_typed_function kept = {.count = inference->accesses.count,
                                     .otherwise = HL_UNTYPED_NO_ACCESS,
                                     .passed_count = inference->passed.count,
                                     .lent_count = inference->lent.count};
    if (kept.count > 0)
        kept.accesses =
            hl_arena_copy(arena, inference->accesses.items, kept.count * sizeof(*kept.accesses));
    if (kept.passed_count > 0)
        kept.passed =
            hl_arena_copy(arena, inference->passed.items, kept.passed_count * sizeof(*kept.passed));
    if (kept.lent_count > 0)
        kept.lent =
            hl_arena_copy(arena, inference->lent.items, kept.lent_count * sizeof(*kept.lent));
    if ((kept.accesses || kept.count == 0) && (kept.passed || kept.passed_count == 0) &&
        (kept.lent || kept.lent_count == 0))
        return kept;
    hl_debug_info_out_of_memory(info);
    return (struct hl_typed_function){.otherwise = HL_UNTYPED_NO_ACCESS};
}

static struct hl_typed_function analyse(struct hl_debug_info *info, const struct hl_code *code,
                                        Dwarf_Die *function)
{
    struct hl_typing_subject subject = {.info = info, .code = code, .function = *function};
    Dwarf_Die unit;
    subject.language = dwarf_diecu(function, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
    struct hl_inference inference = {0};
    struct hl_typed_function result = {.otherwise = HL_UNTYPED_NO_CODE};
    if (code && hl_callees_read(&subject.callees, info, function) &&
        hl_infer_types(&subject, &inference))
        result = keep(info, &inference);
    hl_array_free(&inference.accesses);
    hl_array_free(&inference.passed);
    hl_array_free(&inference.lent);
    hl_callees_free(&subject.callees);
    hl_arena_free(&subject.arena);
    return result;
}

/* Another thread may analyse the same function meanwhile. The first result is the one kept. */
static struct hl_typed_function typed_function(struct hl_debug_info *info, Dwarf_Die *function)
{
    const uint64_t key = hl_entry_key(function);
    struct hl_typed_function *known = hl_map_find(&info->typed_functions, &key);
    if (known)
        return *known;
    struct hl_typed_function result = analyse(info, hl_object_code(info->object), function);
    bool is_new;
    known = hl_map_insert(&info->typed_functions, &key, &is_new);
    if (!known)
        hl_debug_info_out_of_memory(info);
    else if (is_new)
        *known = result;
    return known ? *known : result;
}

struct hl_typed_function hl_object_typed_function(struct hl_object *object, uint64_t address)
{
    struct hl_typed_function result = {.otherwise = HL_UNTYPED_NO_DWARF};
    struct hl_debug_info *info = hl_debug_info_lock(object);
    if (!info)
        return result;
    if (info->typed_functions.key_words == 0)
        info->typed_functions = hl_map_make(1, sizeof(result));
    Dwarf_Die function;
    if (hl_scopes_function(info, address, &function))
        result = typed_function(info, &function);
    hl_debug_info_unlock(info);
    return result;
}

const struct hl_access_type *hl_object_lent_type(struct hl_object *object, uint64_t return_address,
                                                 unsigned argument)
{
    struct hl_typed_function caller = hl_object_typed_function(object, return_address - 1);
    for (size_t at = 0; at < caller.lent_count; at++) {
        if (caller.lent[at].address == return_address && caller.lent[at].argument == argument)
            return &caller.lent[at];
    }
    return NULL;
}

const struct hl_access_type *hl_object_access_type(struct hl_object *object, uint64_t address)
{
    static const struct hl_access_type others[] = {
        [HL_UNTYPED_NO_DWARF] = {.outcome = HL_UNTYPED_NO_DWARF},
        [HL_UNTYPED_NO_CODE] = {.outcome = HL_UNTYPED_NO_CODE},
        [HL_UNTYPED_NO_ACCESS] = {.outcome = HL_UNTYPED_NO_ACCESS},
    };
    struct hl_typed_function function = hl_object_typed_function(object, address);
    size_t found = hl_partition_point(at, function.count, function.accesses[at].address < address);
    if (found < function.count && function.accesses[found].address == address)
        return &function.accesses[found];
    return &others[function.otherwise];
}
