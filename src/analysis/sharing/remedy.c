#include "analysis/sharing/remedy.h"

#include <inttypes.h>

#include "analysis/data/identify.h"
#include "analysis/sharing/lock_names.h"
#include "analysis/sharing/locks.h"
#include "analysis/sharing/naming.h"
#include "base/text.h"
#include "symbols/fields.h"

enum {
    ONLY_READ_SHARE = 10,
    NEGLIGIBLE_SHARE = 100,  /* one in so many of a line's samples */
    MOST_THREAD_SLOTS = 256, /* a longer array is more likely data that the threads divide */
    LEAST_OWN_WRITES = 4,
};

/* The two uses that are to be put on different lines. */
struct pair {
    struct hl_access first, second;
    const char *low, *high;
    unsigned line_size;
    bool is_one_block, in_array, is_cpp;
};

static bool threads_alternate(const struct hl_line *line)
{
    const uint32_t tids[] = {line->disjoint[0]->key.tid, line->disjoint[1]->key.tid};
    size_t changes = 0;
    const struct hl_use *last = NULL;
    for (size_t at = 0; !line->shared && at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        if ((use->key.tid != tids[0] && use->key.tid != tids[1]) ||
            use->samples * NEGLIGIBLE_SHARE < line->samples)
            continue;
        changes += last && last->key.tid != use->key.tid && last->address != use->address;
        last = use;
    }
    return changes > 1;
}

/* Whether the paths from one block to two of its bytes first differ in an index. */
static bool are_elements(const struct hl_access *one, const struct hl_access *other)
{
    const struct hl_type *type = one->identity.type;
    if (!type || type != other->identity.type)
        return false;
    if (one->address - one->identity.offset != other->address - other->identity.offset)
        return true;
    return hl_type_parts_at_array(type, one->identity.offset, other->identity.offset);
}

static const char *name_of(struct hl_resolver *resolver, const struct hl_line *line,
                           const struct hl_use *use)
{
    const char *lock = hl_lock_of_use(resolver, line, use);
    return lock ? lock : hl_use_field(resolver, line, use);
}

static struct pair pair_of(struct hl_resolver *resolver, const struct hl_line *line)
{
    struct pair pair = {hl_use_access(resolver, line->disjoint[0]),
                        hl_use_access(resolver, line->disjoint[1]),
                        name_of(resolver, line, line->disjoint[0]),
                        name_of(resolver, line, line->disjoint[1]), line->size};
    /* Two processes may have the line at different addresses. */
    uint64_t shift = (pair.second.address - hl_use_offset(line, line->disjoint[1])) -
                     (pair.first.address - hl_use_offset(line, line->disjoint[0]));
    pair.first.address += shift;
    pair.first.block.start += shift;
    bool is_block = hl_data_is_block(pair.second.identity.object);
    pair.is_one_block = is_block && pair.first.block.start == pair.second.block.start;
    pair.in_array = (pair.is_one_block || !is_block) && are_elements(&pair.first, &pair.second);
    return pair;
}

static bool is_on_heap(const struct hl_access *access)
{
    const struct hl_data_object *object = access->identity.object;
    return object->kind == HL_DATA_ALLOCATION && object->site->kind == HL_SITE_HEAP;
}

/* Whether the array that holds the two has elements of whole lines. */
static bool has_padded_elements(const struct pair *pair)
{
    const struct hl_type *element = hl_type_innermost(pair->second.identity.type);
    bool is_in_one_element = pair->second.block.size < 2 * element->size;
    return is_in_one_element ? element->alignment >= pair->line_size
                             : element->size % pair->line_size == 0;
}

/* The layout would keep the two apart, if only the block started on a line. */
static bool is_misaligned(const struct pair *pair)
{
    uint64_t start = pair->second.block.start, size = pair->line_size;
    return pair->is_one_block && start % size != 0 &&
           (pair->first.address - start) / size != (pair->second.address - start) / size &&
           (!pair->in_array || has_padded_elements(pair));
}

static void add_realignment(struct hl_buffer *out, const struct pair *pair)
{
    unsigned size = pair->line_size;
    hl_buffer_format(out,
                     "The block is not %u-byte aligned: it starts %" PRIu64
                     " bytes into a line, which puts %s on the line of %s. ",
                     size, pair->second.block.start % size, pair->high, pair->low);
    if (is_on_heap(&pair->second))
        hl_buffer_format(out, "Allocate it with aligned_alloc(%u, size).", size);
    else
        hl_buffer_format(out, "Declare it with alignas(%u).", size);
    const struct hl_type *type = pair->second.identity.type;
    if (is_on_heap(&pair->second) && pair->is_cpp && type && type->alignment < size)
        hl_buffer_format(
            out, " For new or a container, put alignas(%u) on the type instead (C++17).", size);
}

/* 0 unless the two are in a long array of elements that are smaller than a line. */
static uint64_t elements_per_line(const struct pair *pair)
{
    uint64_t size = pair->in_array ? hl_type_innermost(pair->second.identity.type)->size : 0;
    bool is_long =
        size > 0 && size < pair->line_size && pair->second.block.size / size > MOST_THREAD_SLOTS;
    /* So many fill a whole number of lines. */
    return is_long ? pair->line_size / (size & -size) : 0;
}

static void add_division(struct hl_buffer *out, const struct pair *pair)
{
    hl_buffer_format(
        out,
        "%s and %s belong to different threads. Divide the array in runs of a multiple "
        "of %" PRIu64 " elements, and align it to %u bytes, with %s. If each thread "
        "has only one element, pad the elements to %u bytes instead.",
        pair->low, pair->high, elements_per_line(pair), pair->line_size,
        is_on_heap(&pair->second) ? "aligned_alloc" : "alignas", pair->line_size);
}

static void add_c_layout(struct hl_buffer *out, struct hl_resolver *resolver,
                         const struct pair *pair)
{
    const struct hl_data_identity *data = &pair->second.identity;
    unsigned size = pair->line_size;
    if (is_misaligned(pair)) {
        add_realignment(out, pair);
        return;
    }
    if (data->object->kind == HL_DATA_ALLOCATION && !pair->is_one_block) {
        hl_buffer_format(out,
                         "Give each object (%s) a line of its own: allocate it with "
                         "aligned_alloc(%u, size), and round the size up to a multiple of %u.",
                         hl_data_label(&resolver->labeler, data->object), size, size);
        return;
    }
    bool is_other_variable = data->object->kind == HL_DATA_VARIABLE && !pair->is_one_block;
    if (!is_other_variable &&
        (data->offset == HL_NO_OFFSET || !data->type || hl_type_innermost(data->type)->size == 1)) {
        hl_buffer_format(out, "Move the data at %s to another line of %u bytes than that at %s.",
                         pair->high, size, pair->low);
        return;
    }
    if (elements_per_line(pair) > 0) {
        add_division(out, pair);
        return;
    }
    if (!pair->in_array)
        hl_buffer_format(
            out, "Align %s to %u bytes, with alignas(%u), so that it is not on the line of %s.",
            is_other_variable ? hl_data_label(&resolver->labeler, data->object) : pair->high, size,
            size, pair->low);
    else
        hl_buffer_format(out,
                         "Pad each element to %u bytes, by making it a struct with alignas(%u) on "
                         "its first member, so that %s and %s are on different lines.",
                         size, size, pair->low, pair->high);
    if (is_on_heap(&pair->second))
        hl_buffer_format(out,
                         " Allocate the block with aligned_alloc(%u, size) or C++17's new, since "
                         "malloc and calloc ignore alignas.",
                         size);
}

/* Empty when it is not known. */
static const char *source_file(const struct hl_resolver *resolver, const struct hl_access *access)
{
    const struct hl_mapping *mapping = access->code.mapping;
    struct hl_object *binary =
        mapping ? hl_session_object(resolver->session, mapping->backing) : NULL;
    uint64_t address;
    struct hl_source_line line;
    return binary && hl_object_address(binary, hl_access_code_position(access), &address) &&
                   hl_object_line(binary, address, &line)
               ? line.file
               : "";
}

static bool is_cpp_source(const char *file)
{
    return hl_ends_with(file, ".cc") || hl_ends_with(file, ".cpp") || hl_ends_with(file, ".cxx") ||
           hl_ends_with(file, ".hpp") || strstr(file, "/c++/");
}

static size_t count_writers(const struct hl_line *line)
{
    size_t count = 0;
    for (size_t at = 0; at < line->contenders.count; at++)
        count += line->contenders.items[at].rivals && line->contenders.items[at].writes;
    return count;
}

static void add_separation(struct hl_buffer *out, struct hl_resolver *resolver,
                           const struct hl_line *line)
{
    struct pair pair = pair_of(resolver, line);
    const char *file = source_file(resolver, &pair.second);
    pair.is_cpp = is_cpp_source(file);
    if (hl_ends_with(file, ".go"))
        hl_buffer_format(out, "Put padding, `_ [%u]byte`, between %s and %s.", line->size, pair.low,
                         pair.high);
    else if (hl_ends_with(file, ".rs"))
        hl_buffer_format(out,
                         "Wrap %s in a type with #[repr(align(%u))], so that it is not on the line "
                         "of %s.",
                         pair.high, line->size, pair.low);
    else
        add_c_layout(out, resolver, &pair);

    if (pair.in_array || is_misaligned(&pair))
        return;
    if (pair.is_one_block && threads_alternate(line))
        hl_buffer_add_text(out,
                           " The threads' fields alternate, so first put each one's together.");
    else if (!line->shared && count_writers(line) > 2)
        hl_buffer_add_text(out, " Do the same for the data of each other thread.");
}

/* The first use of the busiest bytes that no sample shows being written, if they matter. */
static const struct hl_use *find_only_read(const struct hl_line *line)
{
    const struct hl_use *busiest = NULL;
    uint64_t most = line->samples / ONLY_READ_SHARE;
    for (size_t start = 0, end; start < line->use_count; start = end) {
        uint64_t samples = 0;
        uint32_t classes = 0;
        end = hl_end_of_offset(line, start);
        for (size_t at = start; at < end; at++) {
            samples += line->uses[at]->samples;
            classes |= line->uses[at]->key.classes;
        }
        if (!(classes & HL_CLASSES_WRITING) && samples > most) {
            most = samples;
            busiest = line->uses[start];
        }
    }
    return busiest;
}

/* Stores are sampled too seldom to prove that there are none, so this is advice and no verdict. */
static void add_only_read(struct hl_buffer *out, struct hl_resolver *resolver,
                          const struct hl_line *line, const char *shared)
{
    const struct hl_use *use = line->classes & HL_CLASSES_WRITING ? find_only_read(line) : NULL;
    if (!use || !hl_use_access(resolver, use).identity.type)
        return;
    const char *field = hl_use_field(resolver, line, use);
    if (field != shared)
        hl_buffer_format(
            out, " No write to %s was seen: if there is none, move it to another line of %u bytes.",
            field, line->size);
}

/* The first write of the thread that makes at least two thirds of those at one offset, or NULL. */
static const struct hl_use *find_main_writer(const struct hl_line *line, size_t start, size_t end)
{
    uint64_t total = 0, own = 0, most = 0;
    const struct hl_use *first = NULL, *best = NULL;
    for (size_t at = start; at < end; at++) {
        const struct hl_use *use = line->uses[at];
        if (!(use->key.classes & HL_CLASSES_WRITING))
            continue;
        if (!first || first->key.tid != use->key.tid) {
            first = use;
            own = 0;
        }
        total += use->samples;
        own += use->samples;
        best = own > most ? first : best;
        most = HL_MAX(most, own);
    }
    return most >= LEAST_OWN_WRITES && 3 * most >= 2 * total ? best : NULL;
}

/* The two ends of a queue: each thread writes one field, and reads the other's. */
static bool add_queue_ends(struct hl_buffer *out, struct hl_resolver *resolver,
                           const struct hl_line *line)
{
    const struct hl_use *first = NULL;
    for (size_t start = 0, end; start < line->use_count; start = end) {
        end = hl_end_of_offset(line, start);
        if (line->uses[start]->key.tid == line->uses[end - 1]->key.tid)
            continue;
        const struct hl_use *writer = find_main_writer(line, start, end);
        first = first ? first : writer;
        if (!writer || writer->key.tid == first->key.tid)
            continue;
        hl_buffer_format(out,
                         "%s and %s are each written by one thread and read by another. Put them "
                         "on different lines of %u bytes, and let each reader keep a copy that it "
                         "refreshes only when it must.",
                         hl_use_field(resolver, line, first), hl_use_field(resolver, line, writer),
                         line->size);
        return true;
    }
    return false;
}

static void add_less_sharing(struct hl_buffer *out, const struct hl_line_uses *found,
                             const struct hl_line *line)
{
    struct hl_resolver *resolver = found->collector.scan->resolver;
    hl_buffer_add_text(out, line->disjoint[0] ? " " : "");
    if (hl_describe_shared_lock(out, found, line)) {
        hl_buffer_add_text(out, " Take it less often, by doing more work each time, or split the "
                                "data into parts that each have a lock and a line of their own.");
        return;
    }
    if (!line->disjoint[0] && add_queue_ends(out, resolver, line))
        return;
    const char *shared = hl_use_field(resolver, line, line->shared);
    if (hl_is_reference_count(shared)) {
        hl_buffer_format(out,
                         "The reference count %s is contended. Take one reference for each thread, "
                         "and pass that on without counting: in C++, as a const reference.",
                         shared);
        return;
    }
    hl_buffer_format(out,
                     "The threads %sshare %s itself, which padding cannot help: give each its own "
                     "copy, on its own line, and combine them later, or write it less often.",
                     line->disjoint[0] ? "also " : "", shared);
    if (!line->disjoint[0])
        add_only_read(out, resolver, line, shared);
}

const char *hl_line_remedy(const struct hl_line_uses *found, const struct hl_line *line)
{
    struct hl_resolver *resolver = found->collector.scan->resolver;
    struct hl_buffer text = {0};
    if (line->disjoint[0])
        add_separation(&text, resolver, line);
    if (line->shared)
        add_less_sharing(&text, found, line);
    return hl_label_take(&resolver->labeler, &text);
}
