#include "analysis/resolve/resolver.h"

#include "analysis/resolve/image.h"
#include "base/pages.h"
#include "symbols/demangle.h"

enum {
    THREAD_BITS = 12,
    REGION_BITS = 10,
    CODE_REGION_BITS = 12,
    SYMBOL_BITS = 16,
    SYMBOL_WAYS = 8,
    CODE_SHIFT = 16,
    /* A large region of data is found under its 64 MiB block, and small neighbours under their
       pages. */
    BLOCK_SHIFT = 26,
    PAGE_SHIFT = 12,
};

struct known_thread {
    uint32_t pid, tid;
    struct hl_validity validity;
    const char *comm;
    const struct hl_space *space;
};

struct known_region {
    const struct hl_space *space;
    struct hl_region region;
    struct hl_loaded_image image;
    bool has_image; /* it has been looked for */
};

struct known_code {
    const struct hl_space *space;
    struct hl_region region;
};

/* From a sample to its access. */
struct step_back {
    uint64_t distance;
    bool is_exact;
};

/* Each is indexed by a hash, and a newcomer takes the place of what was there. */
struct hl_resolver_caches {
    const struct hl_space *kernel;
    struct known_thread threads[1 << THREAD_BITS];
    struct known_region blocks[1 << REGION_BITS];
    struct known_region pages[1 << REGION_BITS];
    struct known_code code[1 << CODE_REGION_BITS];
    _Alignas(HL_CACHE_LINE) struct hl_known_instruction symbols[(1 << SYMBOL_BITS) + SYMBOL_WAYS];
};

static size_t slot_of(uint64_t first, uint64_t second, unsigned bits)
{
    return hl_hash_slot(first << 24 ^ second, bits);
}

struct hl_resolver *hl_resolver_new(const struct hl_session *session)
{
    struct hl_resolver *resolver = calloc(1, sizeof(*resolver));
    if (resolver)
        resolver->caches = hl_allocate_table(1, sizeof(*resolver->caches));
    if (!resolver || !resolver->caches) {
        free(resolver);
        return NULL;
    }
    resolver->session = session;
    resolver->steps_back = hl_map_make(4, sizeof(struct step_back));
    hl_memo_init(&resolver->objects);
    hl_memo_init(&resolver->parts);
    resolver->caches->kernel = hl_history_kernel(session->history);
    hl_labeler_init(&resolver->labeler, session->labels);
    return resolver;
}

void hl_resolver_free(struct hl_resolver *resolver)
{
    if (!resolver)
        return;
    hl_labeler_free(&resolver->labeler);
    hl_map_free(&resolver->steps_back);
    hl_memo_free(&resolver->objects);
    hl_memo_free(&resolver->parts);
    free(resolver->caches);
    free(resolver);
}

static void describe_nameless_thread(struct hl_buffer *out, const void *subject, uint64_t tid)
{
    (void)subject;
    hl_buffer_format(out, ":%d", (int)(int32_t)tid);
}

static void learn_thread(struct hl_resolver *resolver, uint32_t pid, uint32_t tid, uint32_t moment,
                         struct known_thread *known)
{
    struct hl_thread thread = hl_history_thread(resolver->session->history, pid, tid, moment);
    const char *comm = thread.name
                           ? hl_label_text(&resolver->labeler, thread.name)
                           : hl_label(&resolver->labeler, describe_nameless_thread, NULL, tid);
    *known = (struct known_thread){pid, tid, thread.validity, comm, thread.space};
}

static HL_ALWAYS_INLINE const struct known_thread *
find_thread(struct hl_resolver *resolver, uint32_t pid, uint32_t tid, uint32_t moment)
{
    struct known_thread *known = &resolver->caches->threads[slot_of(0, tid, THREAD_BITS)];
    if (HL_UNLIKELY(known->tid != tid || known->pid != pid ||
                    !hl_valid_at(known->validity, moment)))
        learn_thread(resolver, pid, tid, moment, known);
    return known;
}

static HL_ALWAYS_INLINE const struct hl_space *
space_in_mode(const struct hl_resolver *resolver, const struct known_thread *thread, unsigned mode)
{
    if (mode == HL_MODE_USER)
        return thread->space;
    return mode == HL_MODE_KERNEL ? resolver->caches->kernel : NULL;
}

const struct hl_space *hl_resolve_space(struct hl_resolver *resolver, uint32_t pid, uint32_t tid,
                                        enum hl_cpu_mode mode, uint32_t moment)
{
    return space_in_mode(resolver, find_thread(resolver, pid, tid, moment), mode);
}

void hl_resolve_threads(struct hl_resolver *resolver, struct hl_access *accesses, size_t count)
{
    for (struct hl_access *access = accesses; access < accesses + count; access++) {
        const struct known_thread *thread =
            find_thread(resolver, access->pid, access->tid, access->moment);
        access->comm = thread->comm;
        access->space = space_in_mode(resolver, thread, access->mode);
    }
}

static HL_ALWAYS_INLINE bool region_answers(const struct known_region *known,
                                            const struct hl_space *space, uint64_t address,
                                            uint32_t moment)
{
    return known->space == space && hl_region_holds(&known->region, address, moment);
}

/* A block goes to the largest region in it that is still current. */
static struct known_region *learn_region(struct known_region *block, struct known_region *page,
                                         const struct hl_space *space, uint64_t address,
                                         uint32_t moment)
{
    struct hl_region region = hl_space_find(space, address, moment);
    bool takes_block = !hl_valid_at(block->region.validity, moment) ||
                       region.last - region.start > block->region.last - block->region.start;
    struct known_region *known = takes_block ? block : page;
    *known = (struct known_region){.space = space, .region = region};
    return known;
}

static HL_ALWAYS_INLINE struct known_region *find_region(struct hl_resolver_caches *caches,
                                                         const struct hl_space *space,
                                                         uint64_t address, uint32_t moment)
{
    struct known_region *block =
        &caches->blocks[slot_of(space->index, address >> BLOCK_SHIFT, REGION_BITS)];
    if (HL_LIKELY(region_answers(block, space, address, moment)))
        return block;
    struct known_region *page =
        &caches->pages[slot_of(space->index, address >> PAGE_SHIFT, REGION_BITS)];
    if (HL_LIKELY(region_answers(page, space, address, moment)))
        return page;
    return learn_region(block, page, space, address, moment);
}

static void describe_symbol(struct hl_buffer *out, const void *subject, uint64_t number)
{
    (void)number;
    const struct hl_symbol *symbol = subject;
    struct hl_arena scratch = {0};
    hl_buffer_add_text(out, hl_demangle(symbol->name, &scratch));
    hl_arena_free(&scratch);
}

const char *hl_symbol_label(struct hl_resolver *resolver, const struct hl_symbol *symbol)
{
    return symbol ? hl_label(&resolver->labeler, describe_symbol, symbol, 0) : NULL;
}

static void learn_symbol(struct hl_resolver *resolver, const struct hl_backing *backing,
                         uint64_t position, struct hl_known_instruction *known)
{
    struct hl_object *object = hl_session_object(resolver->session, backing);
    const struct hl_symbol *symbol = object ? hl_object_symbol_at(object, position) : NULL;
    *known = (struct hl_known_instruction){position, symbol, hl_symbol_label(resolver, symbol),
                                           backing->index + 1};
    if (backing->kind == HL_BACKING_KERNEL_CODE)
        known->name = resolver->session->backing_labels[backing->index];
}

static HL_ALWAYS_INLINE const struct hl_mapping *find_code(struct hl_resolver_caches *caches,
                                                           const struct hl_space *space,
                                                           uint64_t address, uint32_t moment)
{
    struct known_code *known =
        &caches->code[hl_hash_slot((uintptr_t)space ^ address >> CODE_SHIFT, CODE_REGION_BITS)];
    if (HL_UNLIKELY(known->space != space || !hl_region_holds(&known->region, address, moment)))
        *known = (struct known_code){space, hl_space_find(space, address, moment)};
    return known->region.mapping;
}

/* Tries the next few slots. When they are all taken, the last is given up. */
static struct hl_known_instruction *search_symbol(struct hl_resolver *resolver,
                                                  const struct hl_backing *backing,
                                                  uint64_t position,
                                                  struct hl_known_instruction *known)
{
    for (struct hl_known_instruction *last = known + SYMBOL_WAYS - 1;
         known->backing && known < last;) {
        known++;
        if (known->position == position && known->backing == backing->index + 1)
            return known;
    }
    learn_symbol(resolver, backing, position, known);
    return known;
}

struct symbol_question {
    const struct hl_backing *backing; /* NULL outside any mapping */
    uint64_t position;
    struct hl_known_instruction *slot;
};

static HL_ALWAYS_INLINE struct symbol_question
ask_position(struct hl_resolver_caches *caches, const struct hl_backing *backing, uint64_t position)
{
    struct hl_known_instruction *slot =
        &caches->symbols[slot_of(backing->index, position, SYMBOL_BITS)];
    __builtin_prefetch(slot);
    __builtin_prefetch(&slot->type);
    return (struct symbol_question){backing, position, slot};
}

static HL_ALWAYS_INLINE struct symbol_question
ask_symbol(struct hl_resolver_caches *caches, const struct hl_mapping *mapping, uint64_t address)
{
    if (HL_UNLIKELY(!mapping))
        return (struct symbol_question){0};
    return ask_position(caches, mapping->backing, hl_mapping_position(mapping, address));
}

static HL_ALWAYS_INLINE struct hl_known_instruction *answer(struct hl_resolver *resolver,
                                                            struct symbol_question question)
{
    if (HL_LIKELY(question.slot->position == question.position &&
                  question.slot->backing == question.backing->index + 1))
        return question.slot;
    return search_symbol(resolver, question.backing, question.position, question.slot);
}

struct hl_known_instruction *hl_resolve_instruction(struct hl_resolver *resolver,
                                                    const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->code.mapping;
    return answer(resolver, ask_position(resolver->caches, mapping->backing,
                                         hl_mapping_position(mapping, access->access_ip)));
}

static HL_ALWAYS_INLINE void answer_symbol(struct hl_resolver *resolver,
                                           struct symbol_question question, struct hl_place *place)
{
    static const struct hl_known_instruction none;
    const struct hl_known_instruction *known =
        HL_LIKELY(question.slot) ? answer(resolver, question) : &none;
    place->symbol = known->symbol;
    place->name = known->name;
}

const struct hl_mapping *hl_resolve_code_mapping(struct hl_resolver *resolver,
                                                 const struct hl_space *space, uint64_t address,
                                                 uint32_t moment)
{
    return space ? find_code(resolver->caches, space, address, moment) : NULL;
}

struct hl_place hl_resolve_position(struct hl_resolver *resolver, const struct hl_backing *backing,
                                    uint64_t position)
{
    struct hl_place place = {0};
    answer_symbol(resolver, ask_position(resolver->caches, backing, position), &place);
    return place;
}

static struct step_back learn_step_back(const struct hl_session *session, struct hl_object *binary,
                                        uint64_t position, const struct hl_access *access)
{
    uint64_t address, found;
    if (!binary || !hl_object_address(binary, position, &address))
        return (struct step_back){0};
    if (session->measures[access->event].source->find_access(binary, address, access, &found))
        return (struct step_back){address - found, true};
    /* The last byte of the instruction before has its function and its line. */
    return (struct step_back){1};
}

static void step_back_to_access(struct hl_resolver *resolver, const struct hl_mapping *mapping,
                                struct hl_access *access)
{
    struct hl_object *binary = hl_session_object(resolver->session, mapping->backing);
    uint64_t position = hl_mapping_position(mapping, access->ip);
    const uint64_t key[] = {(uintptr_t)binary, position, access->source,
                            (uint64_t)access->event << 16 | access->timer_flags << 8 |
                                access->size};
    bool is_new;
    struct step_back *step = hl_map_insert(&resolver->steps_back, key, &is_new);
    resolver->labeler.failed |= !step;
    if (!step)
        return;
    if (is_new)
        *step = learn_step_back(resolver->session, binary, position, access);
    access->access_ip = access->ip - step->distance;
    if (step->is_exact)
        access->flags &= (uint16_t)~HL_ACCESS_IP_FOLLOWS;
}

static void flag_tracker_code(const struct hl_session *session, struct hl_access *accesses,
                              size_t count)
{
    for (struct hl_access *access = accesses; access < accesses + count; access++) {
        const struct hl_mapping *mapping = access->code.mapping;
        if (mapping && session->backing_labels[mapping->backing->index] == session->tracker_label)
            access->flags |= HL_ACCESS_IN_TRACKER;
    }
}

void hl_resolve_code(struct hl_resolver *resolver, struct hl_access *accesses, size_t count)
{
    /* Two rounds, so that the symbols are on their way while the mappings are found. */
    struct hl_resolver_caches *caches = resolver->caches;
    struct symbol_question questions[HL_BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        struct hl_access *access = &accesses[i];
        const struct hl_mapping *mapping = NULL;
        if (HL_LIKELY(access->space && !(access->flags & HL_ACCESS_NO_IP)))
            mapping = find_code(caches, access->space, access->access_ip, access->moment);
        if (HL_UNLIKELY(access->flags & HL_ACCESS_IP_FOLLOWS) && mapping)
            step_back_to_access(resolver, mapping, access);
        questions[i] = ask_symbol(caches, mapping, access->access_ip);
        access->code.mapping = mapping;
    }
    for (size_t i = 0; i < count; i++)
        answer_symbol(resolver, questions[i], &accesses[i].code);
    if (resolver->session->tracker_label)
        flag_tracker_code(resolver->session, accesses, count);
}

static struct hl_image_address image_address(struct hl_resolver *resolver,
                                             struct known_region *known,
                                             const struct hl_access *access)
{
    const struct hl_mapping *mapping = known->region.mapping;
    struct hl_image_address found = {0};
    if (access->mode == HL_MODE_KERNEL) {
        found.object = mapping ? hl_session_object(resolver->session, mapping->backing) : NULL;
        if (found.object && !hl_object_address(found.object, access->address, &found.address))
            found.object = NULL;
        return found;
    }
    if (!known->has_image) {
        known->image =
            hl_image_of_region(resolver->session, access->space, access->moment, &known->region);
        known->has_image = true;
    }
    const struct hl_image *extent = &known->image.extent;
    if (access->address - extent->start < extent->end - extent->start)
        found = (struct hl_image_address){known->image.object, access->address - extent->bias};
    return found;
}

void hl_resolve_data(struct hl_resolver *resolver, struct hl_access *accesses, size_t count,
                     bool with_symbols)
{
    for (struct hl_access *access = accesses; access < accesses + count; access++) {
        access->data = (struct hl_place){0};
        access->image = (struct hl_image_address){0};
        if (!access->space || access->address == 0)
            continue;
        struct known_region *known =
            find_region(resolver->caches, access->space, access->address, access->moment);
        access->data.mapping = known->region.mapping;
        if (with_symbols)
            access->image = image_address(resolver, known, access);
        if (access->image.object) {
            access->data.symbol = hl_object_symbol(access->image.object, access->image.address);
            access->data.name = hl_symbol_label(resolver, access->data.symbol);
        }
    }
}
