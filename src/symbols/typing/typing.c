#include "symbols/typing/typing.h"

#include "symbols/code.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/typing/inference.h"

struct ranges HL_ARRAY_OF(struct hl_code_range);

static bool read_parts(Dwarf_Die *function, struct ranges *parts)
{
    Dwarf_Addr base, start, end;
    for (ptrdiff_t next = 0; (next = dwarf_ranges(function, next, &base, &start, &end)) > 0;) {
        if (start < end && !hl_array_push(parts, (struct hl_code_range){start, end - start}))
            return false;
    }
    return parts->count > 0;
}

static bool build_graph(struct hl_typing_subject *subject)
{
    struct ranges parts = {0};
    struct hl_error error;
    bool done = read_parts(&subject->function, &parts);
    struct hl_graph_request request = {subject->code, parts.items, parts.count,
                                       hl_callee_never_returns, &subject->callees};
    done = done && hl_flow_graph_build(&subject->graph, &request, &subject->arena, &error);

    /* Compilers list the part with the entry first. */
    const struct hl_instruction *entry =
        done ? hl_flow_graph_find(&subject->graph, parts.items[0].start) : NULL;
    hl_array_free(&parts);
    return entry &&
           hl_block_order_build(&subject->order, &subject->graph,
                                hl_flow_graph_block_of(&subject->graph, entry), &subject->arena);
}

static struct hl_typed_function analyse(struct hl_debug_info *info, const struct hl_code *code,
                                        Dwarf_Die *function)
{
    struct hl_typing_subject subject = {.info = info, .code = code, .function = *function};
    Dwarf_Die unit;
    subject.language = dwarf_diecu(function, &unit, NULL, NULL) ? dwarf_srclang(&unit) : 0;
    struct hl_access_types accesses = {0};
    struct hl_typed_function result = {.otherwise = HL_UNTYPED_NO_CODE};
    if (code && hl_callees_read(&subject.callees, info, function) && build_graph(&subject) &&
        hl_infer_types(&subject, &accesses)) {
        result.otherwise = HL_UNTYPED_NO_ACCESS;
        if (accesses.count > 0)
            result.accesses = hl_arena_copy(&info->object->arena, accesses.items,
                                            accesses.count * sizeof(*accesses.items));
        result.count = result.accesses ? accesses.count : 0;
        if (result.count < accesses.count)
            hl_debug_info_out_of_memory(info);
    }
    hl_array_free(&accesses);
    hl_callees_free(&subject.callees);
    hl_arena_free(&subject.arena);
    return result;
}

struct hl_typed_function hl_object_typed_function(struct hl_object *object, uint64_t address)
{
    struct hl_typed_function result = {.otherwise = HL_UNTYPED_NO_DWARF};
    struct hl_debug_info *info = hl_debug_info_lock(object);
    if (!info)
        return result;
    struct hl_scopes scopes;
    if (hl_scopes_find(info, address, &scopes)) {
        if (info->typed_functions.key_words == 0)
            info->typed_functions = hl_map_make(1, sizeof(result));
        bool is_new;
        struct hl_typed_function *known = hl_map_insert(
            &info->typed_functions, &(uint64_t){hl_entry_key(&scopes.entries[0])}, &is_new);
        if (!known)
            hl_debug_info_out_of_memory(info);
        else if (is_new)
            result = *known = analyse(info, hl_object_code(object), &scopes.entries[0]);
        else
            result = *known;
    }
    hl_debug_info_unlock(info);
    return result;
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
