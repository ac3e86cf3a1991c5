#include "analysis/sharing/remedy.h"

#include "analysis/data/identify.h"
#include "analysis/sharing/naming.h"
#include "symbols/fields.h"

enum { ONLY_READ_SHARE = 10 };

static bool threads_alternate(const struct hl_line *line)
{
    const uint32_t tids[] = {line->apart[0]->key.tid, line->apart[1]->key.tid};
    size_t changes = 0;
    const struct hl_use *last = NULL;
    for (size_t at = 0; !line->shared && at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        if (use->key.tid != tids[0] && use->key.tid != tids[1])
            continue;
        changes += last && last->key.tid != use->key.tid && last->address != use->address;
        last = use;
    }
    return changes > 1;
}

/* Whether the ways from one block to two of its bytes part at an array. */
static bool are_elements(const struct hl_access *one, const struct hl_access *other)
{
    const struct hl_type *type = one->identity.type;
    if (!type || type != other->identity.type)
        return false;
    if (one->address - one->identity.offset != other->address - other->identity.offset)
        return true;
    return hl_type_parts_at_array(type, one->identity.offset, other->identity.offset);
}

static void add_separation(struct hl_buffer *out, struct hl_resolver *resolver,
                           const struct hl_line *line)
{
    const struct hl_access first = hl_use_access(resolver, line->apart[0]),
                           second = hl_use_access(resolver, line->apart[1]);
    const struct hl_data_identity *data = &second.identity;
    const char *low = hl_use_field(resolver, line, line->apart[0]),
               *high = hl_use_field(resolver, line, line->apart[1]);
    bool is_one_block = hl_data_is_block(data->object) && first.block.start == second.block.start;
    bool in_array =
        (is_one_block || !hl_data_is_block(data->object)) && are_elements(&first, &second);
    if (data->object->kind == HL_DATA_ALLOCATION && !is_one_block)
        hl_buffer_format(out,
                         "Give each object (%s) a line of its own: align and pad it to %u bytes, "
                         "with aligned_alloc or alignas(%u).",
                         hl_data_label(&resolver->labeler, data->object), line->size, line->size);
    else if (data->offset == HL_NO_OFFSET ||
             (data->type && hl_type_innermost(data->type)->size == 1))
        hl_buffer_format(out, "Move the data at %s to another line of %u bytes than that at %s.",
                         high, line->size, low);
    else if (in_array)
        hl_buffer_format(out,
                         "Pad each element to %u bytes, with alignas(%u) on its type, so that %s "
                         "and %s are on different lines.",
                         line->size, line->size, low, high);
    else
        hl_buffer_format(
            out, "Align %s to %u bytes, with alignas(%u), so that it is not on the line of %s.",
            high, line->size, line->size, low);
    if (is_one_block && !in_array && threads_alternate(line))
        hl_buffer_add_text(out,
                           " The threads' fields alternate, so first put each one's together.");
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

const char *hl_line_remedy(struct hl_resolver *resolver, const struct hl_line *line)
{
    struct hl_buffer text = {0};
    if (line->apart[0])
        add_separation(&text, resolver, line);
    if (line->shared) {
        const char *shared = hl_use_field(resolver, line, line->shared);
        hl_buffer_format(&text,
                         "%s %s itself, which padding cannot help: give each its own copy and "
                         "combine them later, or write it less often.",
                         line->apart[0] ? " The threads also share" : "The threads share", shared);
        if (!line->apart[0])
            add_only_read(&text, resolver, line, shared);
    }
    return hl_label_take(&resolver->labeler, &text);
}
