#include "analysis/callers/frames.h"

#include "symbols/code.h"
#include "symbols/source.h"

enum { MOST_FRAMES_AT_AN_ADDRESS = 64 };

/* What runs at one address: the innermost first, and last the function that holds the code. */
struct known_frames {
    uint32_t count;
    uint32_t step_back;      /* from the recorded address into the instruction */
    struct hl_frame items[]; /* without `address` and the mapping */
};

void hl_frame_reader_init(struct hl_frame_reader *reader, struct hl_resolver *resolver)
{
    reader->resolver = resolver;
    hl_memo_init(&reader->known);
    hl_recorded_unwinder_init(&reader->unwinder, resolver);
}

void hl_frame_reader_free(struct hl_frame_reader *reader)
{
    hl_recorded_unwinder_free(&reader->unwinder);
    hl_array_free(&reader->chain.callers);
    hl_memo_free(&reader->known);
    hl_arena_free(&reader->arena);
    hl_array_free(&reader->frames);
}

static bool follows_a_call(struct hl_object *object, uint64_t address)
{
    const struct hl_function *function = hl_object_function_at(object, address - 1);
    struct hl_instruction last;
    for (uint64_t length = 1; function && length <= HL_LONGEST_INSTRUCTION; length++) {
        if (hl_function_decode(function, address - length, &last))
            return last.outline.length == length && last.outline.flow == HL_FLOW_CALL;
    }
    return false;
}

/*
 * A return address is just past its call, which may be in another line, inlined function or even
 * symbol. But signal handlers and new threads "return" to the start of a function.
 */
static uint32_t step_back_from_return(struct hl_object *object, uint64_t position)
{
    uint64_t address;
    if (!object || !hl_object_address(object, position, &address))
        return 0;
    const struct hl_symbol *symbol = hl_object_symbol(object, address);
    if (symbol && symbol->address != address)
        return 1;
    if (hl_object_code(object))
        return follows_a_call(object, address);
    return !symbol && hl_object_symbol(object, address - 1);
}

/* NULL when memory runs out. */
static const struct known_frames *learn_frames(struct hl_frame_reader *reader,
                                               const struct hl_backing *backing, uint64_t position,
                                               bool is_return_address)
{
    struct hl_resolver *resolver = reader->resolver;
    struct hl_object *object = hl_session_object(resolver->session, backing);
    uint32_t step_back = is_return_address ? step_back_from_return(object, position) : 0;
    struct hl_source_frame found[MOST_FRAMES_AT_AN_ADDRESS] = {0};
    size_t count = 0;
    uint64_t address;
    if (object && !resolver->session->hides_inlined &&
        hl_object_address(object, position - step_back, &address))
        count = hl_object_frames(object, address, found, HL_COUNT(found));

    size_t inlined = count > 0 ? count - 1 : 0;
    struct known_frames *known =
        hl_arena_alloc(&reader->arena, 1, sizeof(*known) + (inlined + 1) * sizeof(struct hl_frame));
    if (!known)
        return NULL;
    known->step_back = step_back;
    for (size_t i = 0; i < inlined; i++) {
        if (found[i].function)
            known->items[known->count++] = (struct hl_frame){
                .place.name = hl_label_text(&resolver->labeler, found[i].function),
                .line = found[i].where,
                .is_inlined = true,
                .is_library = hl_is_library(&found[i]),
            };
    }
    known->items[known->count++] =
        (struct hl_frame){.place = hl_resolve_position(resolver, backing, position - step_back),
                          .line = found[inlined].where};
    return known;
}

static bool add_frames(struct hl_frame_reader *reader, const struct hl_mapping *mapping,
                       uint64_t address, bool is_return_address)
{
    if (!mapping)
        return hl_array_push(&reader->frames, (struct hl_frame){address});
    uint64_t position = hl_mapping_position(mapping, address);
    struct hl_intern_key key = {{(uintptr_t)mapping->backing, is_return_address, position}};
    const struct known_frames *known = hl_memo_find(&reader->known, key);
    if (!known && (!(known = learn_frames(reader, mapping->backing, position, is_return_address)) ||
                   !hl_memo_store(&reader->known, key, known)))
        return false;
    if (!hl_array_reserve(&reader->frames, known->count))
        return false;
    for (uint32_t i = 0; i < known->count; i++) {
        struct hl_frame *frame = &reader->frames.items[reader->frames.count++];
        *frame = known->items[i];
        frame->address = address - known->step_back;
        frame->place.mapping = mapping;
    }
    return true;
}

static bool is_in_sampled_function(struct hl_resolver *resolver, const struct hl_access *access,
                                   const struct hl_caller *caller)
{
    const struct hl_mapping *mapping =
        hl_resolve_code_mapping(resolver, caller->space, caller->address, access->moment);
    if (!mapping || !access->code.mapping)
        return mapping == access->code.mapping && caller->space == access->space;
    uint64_t position = hl_mapping_position(mapping, caller->address) - caller->is_return_address;
    return mapping->backing == access->code.mapping->backing &&
           hl_resolve_position(resolver, mapping->backing, position).symbol == access->code.symbol;
}

/*
 * By the time of the interrupt, the program is still in the sampled function, has called another
 * from it, or has returned. Only in the last case does the chain start with a caller.
 */
static size_t first_true_caller(struct hl_resolver *resolver, const struct hl_access *access,
                                const struct hl_chain *chain)
{
    for (size_t i = 0; chain->starts_late && i < HL_MIN(chain->callers.count, 2); i++) {
        if ((i == 0 || access->code.symbol) &&
            is_in_sampled_function(resolver, access, &chain->callers.items[i]))
            return i + 1;
    }
    return 0;
}

static bool add_callers(struct hl_frame_reader *reader, const struct hl_access *access,
                        const struct hl_stack_record *record)
{
    struct hl_resolver *resolver = reader->resolver;
    struct hl_chain *chain = &reader->chain;
    struct hl_sample sample;
    hl_sample_parse(record->layout, &record->record, &sample);
    if (!hl_read_chain(chain, &reader->unwinder, access, record->layout, &sample))
        return false;
    for (size_t i = first_true_caller(resolver, access, chain); i < chain->callers.count; i++) {
        const struct hl_caller *caller = &chain->callers.items[i];
        const struct hl_mapping *mapping =
            hl_resolve_code_mapping(resolver, caller->space, caller->address, access->moment);
        if (!add_frames(reader, mapping, caller->address, caller->is_return_address))
            return false;
    }
    reader->stacks++;
    if (!chain->is_cut_short)
        return true;
    reader->cut_short++;
    const char *mark = hl_label_text(&resolver->labeler, HL_CUT_SHORT_NAME);
    return hl_array_push(&reader->frames, (struct hl_frame){.place.name = mark});
}

static bool add_stack(struct hl_frame_reader *reader, struct hl_access *access,
                      const struct hl_stack_record *record)
{
    size_t first = reader->frames.count;
    /* A recording without callers has no use for the inlined frames, which take DWARF to find. */
    if (record->layout
            ? !add_frames(reader, access->code.mapping, access->access_ip, false)
            : !hl_array_push(&reader->frames, (struct hl_frame){access->access_ip, access->code}))
        return false;
    access->own_frames = (uint32_t)(reader->frames.count - first);
    if (record->layout && !add_callers(reader, access, record))
        return false;
    access->frame_count = (uint32_t)(reader->frames.count - first);
    return true;
}

bool hl_read_frames(struct hl_frame_reader *reader, struct hl_access *accesses,
                    const struct hl_stack_record *records, size_t count)
{
    reader->frames.count = 0;
    for (size_t i = 0; i < count; i++) {
        if (!add_stack(reader, &accesses[i], &records[i]))
            return false;
    }
    /* Only now have the frames stopped moving. */
    const struct hl_frame *next = reader->frames.items;
    for (size_t i = 0; i < count; next += accesses[i++].frame_count)
        accesses[i].frames = next;
    return true;
}
