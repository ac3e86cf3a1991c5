#include "analysis/data/identify.h"

#include "analysis/data/instruction.h"
#include "analysis/data/typing.h"
#include "symbols/allocation/allocator_code.h"

static const struct hl_data_object no_address = {HL_DATA_NO_ADDRESS}, unmapped = {HL_DATA_UNMAPPED},
                                   tracker = {HL_DATA_TRACKER}, allocator = {HL_DATA_ALLOCATOR},
                                   untracked = {HL_DATA_UNTRACKED};

/* `subject` and `number` tell the object from the others of its kind. */
static HL_ALWAYS_INLINE const struct hl_data_object *intern(struct hl_resolver *resolver,
                                                            const void *subject, uint64_t number,
                                                            struct hl_data_object object)
{
    struct hl_intern_key key = {{object.kind, (uintptr_t)subject, number}};
    const struct hl_data_object *known = hl_memo_find(&resolver->objects, key);
    if (HL_LIKELY(known))
        return known;
    struct hl_data_object whole = object;
    if (whole.kind == HL_DATA_VARIABLE &&
        !hl_object_variable(whole.binary, whole.symbol, &whole.variable))
        whole.variable = (struct hl_variable){0};
    known =
        hl_intern(resolver->session->data_objects, &resolver->objects, key, &whole, sizeof(whole));
    resolver->labeler.failed |= !known;
    return known ? known : &unmapped;
}

static const struct hl_data_object *stack_of(struct hl_resolver *resolver, uint32_t tid)
{
    return intern(resolver, NULL, tid, (struct hl_data_object){HL_DATA_STACK, .tid = tid});
}

static const struct hl_data_object *mapped_object(struct hl_resolver *resolver,
                                                  const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->data.mapping;
    if (!mapping)
        return &unmapped;
    const struct hl_backing *backing = mapping->backing;
    if (backing->kind == HL_BACKING_STACK)
        return stack_of(resolver, access->pid);
    if (backing->kind != HL_BACKING_ANONYMOUS || backing->path[0] != '/') {
        const char *name = resolver->session->backing_labels[backing->index];
        return intern(resolver, name, 0,
                      (struct hl_data_object){HL_DATA_MAPPING, .mapping_name = name});
    }
    struct hl_object *binary = access->image.object;
    if (binary)
        return intern(resolver, binary, 0, (struct hl_data_object){HL_DATA_BSS, .binary = binary});
    return intern(resolver, NULL, mapping->start,
                  (struct hl_data_object){HL_DATA_ANONYMOUS, .start = mapping->start});
}

/* `address` is the access's, as the binary's symbols have it. */
static void find_variable(struct hl_resolver *resolver, struct hl_access *access,
                          struct hl_data_object variable, uint64_t address)
{
    const struct hl_data_object *object = intern(resolver, variable.symbol, 0, variable);
    access->identity.object = object;
    access->block = (struct hl_block){access->address - (address - variable.symbol->address),
                                      variable.symbol->size, object->variable.type};
}

static void find_thread_local(struct hl_resolver *resolver, struct hl_access *access,
                              const struct hl_source_site *site, uint64_t offset)
{
    const struct hl_symbol *symbol =
        site->module ? hl_object_thread_local(site->module, offset) : NULL;
    if (symbol)
        find_variable(resolver, access,
                      (struct hl_data_object){HL_DATA_VARIABLE, .binary = site->module,
                                              .symbol = symbol, .is_thread_local = true},
                      offset);
    else
        access->identity.object =
            intern(resolver, site, 0, (struct hl_data_object){HL_DATA_THREAD_BLOCK, .site = site});
}

static struct hl_block block_of(const struct hl_session *session,
                                const struct hl_heap_object *allocation, uint64_t address)
{
    struct hl_site_type elements = hl_site_type(session, allocation->site, allocation->size);
    if (address - allocation->start < elements.header)
        elements = (struct hl_site_type){0};
    return (struct hl_block){allocation->start + elements.header,
                             allocation->size - elements.header, elements.type};
}

static void find_tracked(struct hl_resolver *resolver, struct hl_access *access,
                         const struct hl_heap_object *allocation)
{
    const struct hl_session *session = resolver->session;
    const struct hl_site *recorded = &session->heap.sites.items[allocation->site];
    if (recorded->kind == HL_SITE_STACK) {
        access->identity.object = stack_of(resolver, recorded->tid);
        return;
    }
    if (recorded->kind == HL_SITE_FREED || recorded->kind == HL_SITE_UNTRACKED) {
        access->identity.object = recorded->kind == HL_SITE_FREED ? &allocator : &untracked;
        return;
    }
    const struct hl_source_site *site = hl_source_site(session, allocation->site);
    if (!site) {
        resolver->labeler.failed = true;
        access->identity.object = &unmapped;
    } else if (site->kind == HL_SITE_THREAD_LOCAL) {
        find_thread_local(resolver, access, site, access->address - allocation->start);
    } else if (site->kind == HL_SITE_ALLOCATOR) {
        access->identity.object = intern(
            resolver, site, 0, (struct hl_data_object){HL_DATA_ALLOCATOR_HEAP, .site = site});
    } else {
        access->identity.object =
            intern(resolver, site, 0, (struct hl_data_object){HL_DATA_ALLOCATION, .site = site});
        access->block = block_of(session, allocation, access->address);
    }
}

static bool is_in_allocator(struct hl_resolver *resolver, const struct hl_access *access)
{
    if (!access->code.mapping || access->mode != HL_MODE_USER)
        return false;
    struct hl_known_instruction *known = hl_resolve_instruction(resolver, access);
    if (HL_UNLIKELY(!known->is_classified)) {
        struct hl_object *binary =
            hl_session_object(resolver->session, access->code.mapping->backing);
        uint64_t address;
        known->is_classified = true;
        known->is_allocator = binary && hl_object_address(binary, known->position, &address) &&
                              hl_is_allocator_code(binary, address);
    }
    return known->is_allocator;
}

static bool may_be_heap(const struct hl_access *access, const struct hl_heap *heap,
                        const struct hl_heap_object *allocation)
{
    if (allocation) {
        enum hl_site_kind kind = heap->sites.items[allocation->site].kind;
        return kind != HL_SITE_STACK && kind != HL_SITE_THREAD_LOCAL;
    }
    const struct hl_mapping *mapping = access->data.mapping;
    return mapping && !access->image.object &&
           (mapping->backing->kind == HL_BACKING_HEAP ||
            mapping->backing->kind == HL_BACKING_ANONYMOUS);
}

/* Without the tracker, a thread's own data is anonymous memory like the allocator's. */
static bool is_thread_local(struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_access_type *instruction = hl_instruction_type(resolver, access);
    return instruction && instruction->is_thread_local;
}

static void find_outside_variables(struct hl_resolver *resolver, struct hl_access *access)
{
    const struct hl_heap *heap = &resolver->session->heap;
    const struct hl_heap_object *allocation =
        heap->sites.count ? hl_heap_find(heap, access->pid, access->address, access->time) : NULL;
    if (may_be_heap(access, heap, allocation) && is_in_allocator(resolver, access) &&
        !is_thread_local(resolver, access))
        access->identity.object = &allocator;
    else if (allocation)
        find_tracked(resolver, access, allocation);
    else
        access->identity.object = mapped_object(resolver, access);
}

static void find_object(struct hl_resolver *resolver, struct hl_access *access)
{
    struct hl_object *binary = access->image.object;
    const struct hl_symbol *symbol = access->data.symbol;
    if (access->flags & HL_ACCESS_IN_TRACKER)
        access->identity.object = &tracker;
    else if (access->address == 0)
        access->identity.object = &no_address;
    else if (binary && (!symbol || symbol->stretched) &&
             hl_object_is_got(binary, access->image.address))
        access->identity.object =
            intern(resolver, binary, 0, (struct hl_data_object){HL_DATA_GOT, .binary = binary});
    else if (symbol)
        find_variable(resolver, access,
                      (struct hl_data_object){HL_DATA_VARIABLE, .binary = binary, .symbol = symbol},
                      access->image.address);
    else
        find_outside_variables(resolver, access);
}

/*
 * When a load overwrote its index, the timer puts the loaded value in its place. A small one leads
 * to the start of an arena, whichever part was read.
 */
static bool may_be_another_part(const struct hl_access *access, const struct hl_space *names,
                                const struct hl_mapping *range)
{
    enum { NEAR_START = 64 << 10 };
    const struct hl_block *block = &access->block;
    if (access->timer_outcome != HL_TIMER_OBJECT_ONLY)
        return false;
    if (block->size > 0)
        return access->address - block->start < NEAR_START &&
               range->last < block->start + block->size - 1;
    /* Without the heap's blocks, an arena shows as ranges that touch. */
    return access->address - range->start < NEAR_START &&
           hl_space_find(names, range->last + 1, access->moment).mapping &&
           !hl_space_find(names, range->start - 1, access->moment).mapping;
}

/* The name replaces the object, but the type that the object or the instruction gave remains. */
static void apply_name(struct hl_resolver *resolver, struct hl_access *access)
{
    /* The kernel reads and writes a program's memory too. */
    const struct hl_space *space =
        access->mode == HL_MODE_KERNEL
            ? hl_resolve_space(resolver, access->pid, access->tid, access->moment, HL_MODE_USER)
            : access->space;
    if (HL_LIKELY(!space || !space->names))
        return;
    const struct hl_mapping *range =
        hl_space_find(space->names, access->address, access->moment).mapping;
    if (!range || access->address == 0 || access->identity.object == &tracker ||
        may_be_another_part(access, space->names, range))
        return;
    const char *name = range->backing->path;
    access->identity.object =
        intern(resolver, name, 0, (struct hl_data_object){HL_DATA_NAMED, .mapping_name = name});
    if (access->block.type && access->identity.type)
        return;
    access->block = (struct hl_block){range->start, range->last - range->start + 1};
    if (!access->identity.type)
        access->identity.offset = hl_access_block_offset(access);
}

void hl_identify_data(struct hl_resolver *resolver, struct hl_access *accesses, size_t count)
{
    for (struct hl_access *access = accesses; access < accesses + count; access++) {
        access->block = (struct hl_block){0};
        find_object(resolver, access);
    }
    hl_type_accesses(resolver, accesses, count);
    for (struct hl_access *access = accesses; access < accesses + count; access++)
        apply_name(resolver, access);
}

void hl_identify_alone(struct hl_resolver *resolver, struct hl_access *access)
{
    hl_resolve_code(resolver, access, 1);
    hl_resolve_data(resolver, access, 1, true);
    hl_identify_data(resolver, access, 1);
}

static void describe_object(struct hl_buffer *out, const void *object, uint64_t number)
{
    (void)number;
    hl_data_add_name(out, object);
}

const char *hl_data_label(struct hl_labeler *labeler, const struct hl_data_object *object)
{
    return hl_label(labeler, describe_object, object, 0);
}
