#include "analysis/sharing/locks.h"

#include <inttypes.h>

#include "analysis/sharing/lock_names.h"
#include "analysis/sharing/naming.h"
#include "base/text.h"
#include "symbols/fields.h"

enum { MOST_CALLERS_NAMED = 4, MOST_DEPTH = 32 };

static const struct hl_member *member_at(const struct hl_type *type, uint64_t offset)
{
    for (size_t at = 0; at < type->member_count; at++) {
        if (offset >= type->members[at].offset &&
            offset - type->members[at].offset < type->members[at].size)
            return &type->members[at];
    }
    return NULL;
}

/* The outermost lock that holds a byte. `*offset` becomes that within the lock. */
static const struct hl_type *find_lock_type(const struct hl_type *type, uint64_t *offset)
{
    for (unsigned depth = 0; type && depth < MOST_DEPTH; depth++) {
        type = hl_type_innermost(type);
        *offset %= type->size && !type->open_ended ? type->size : UINT64_MAX;
        if (hl_is_lock_type(type))
            return type;
        const struct hl_member *member = member_at(type, *offset);
        *offset -= member ? member->offset : 0;
        type = member ? member->type : NULL;
    }
    return NULL;
}

/* "account.lock" for "account.lock.__data.__owner". */
static const char *name_by_type(struct hl_resolver *resolver, const struct hl_data_identity *data,
                                const char *field)
{
    uint64_t offset = data->offset;
    const struct hl_type *lock =
        offset != HL_NO_OFFSET ? find_lock_type(data->type, &offset) : NULL;
    if (!lock)
        return NULL;
    struct hl_buffer text = {0};
    hl_type_path(lock, offset, data->width, HL_ALL_INDEXES, &text);
    size_t length = strlen(field) - (hl_ends_with(field, hl_buffer_string(&text)) ? text.size : 0);
    text.size = 0;
    hl_buffer_format(&text, "%.*s", (int)length, field);
    return hl_label_take(&resolver->labeler, &text);
}

/* Without a type, a lock starts at the word that is updated atomically. */
static const struct hl_use *find_lock_word(const struct hl_line *line, const struct hl_use *use)
{
    const struct hl_use *word = use;
    for (size_t at = 0; at < line->use_count; at++) {
        const struct hl_use *other = line->uses[at];
        if (other->key.memory.position <= use->key.memory.position &&
            other->key.classes & HL_CLASS_BIT(LOCKED))
            word = other;
    }
    return word;
}

const char *hl_lock_of_use(struct hl_resolver *resolver, const struct hl_line *line,
                           const struct hl_use *use)
{
    const struct hl_access access = hl_use_access(resolver, use);
    const char *field = hl_use_field(resolver, line, use);
    const char *name = name_by_type(resolver, &access.identity, field);
    if (name)
        return name;
    const struct hl_use *word = find_lock_word(line, use);
    if (hl_is_lock_function(access.code.name))
        return hl_use_field(resolver, line, word);
    bool is_atomic = word->address == use->address && word->key.classes & HL_CLASS_BIT(LOCKED);
    return is_atomic && hl_is_lock_field(field) ? field : NULL;
}

void hl_join_lock_fields(struct hl_resolver *resolver, struct hl_line *line)
{
    if (!line->disjoint[0])
        return;
    const char *low = hl_lock_of_use(resolver, line, line->disjoint[0]),
               *high = hl_lock_of_use(resolver, line, line->disjoint[1]);
    if (!low || low != high)
        return;
    line->shared = line->shared ? line->shared : line->disjoint[0];
    line->disjoint[0] = line->disjoint[1] = NULL;
}

struct caller {
    const char *name;
    uint64_t samples;
};

static int compare_callers(const void *left, const void *right)
{
    const struct caller *one = left, *other = right;
    return one->samples != other->samples ? HL_COMPARE(other->samples, one->samples)
                                          : strcmp(one->name, other->name);
}

static void add_callers(struct hl_buffer *out, const struct hl_line_uses *found,
                        const struct hl_line *line)
{
    struct hl_memory_identity place = hl_line_memory(line);
    HL_ARRAY(struct caller) callers = {0};
    for (size_t at = 0; at < found->lock_callers.count; at++) {
        struct hl_lock_caller row;
        memcpy(&row, hl_map_key_at(&found->lock_callers, at), sizeof(row));
        if (row.line.owner == place.owner && row.line.position == place.position)
            out->failed |= !hl_array_push(&callers, (struct caller){row.function, row.samples});
    }
    hl_array_sort(&callers, compare_callers);
    for (size_t at = 0; at < HL_MIN(callers.count, MOST_CALLERS_NAMED); at++)
        hl_buffer_format(out, "%s%s", at == 0 ? ", in " : ", ", callers.items[at].name);
    hl_buffer_add_text(out, callers.count > MOST_CALLERS_NAMED ? " and more." : ".");
    if (callers.count == 0)
        hl_buffer_add_text(out, " For the functions, record with -g and see `report -s callers`.");
    hl_array_free(&callers);
}

/* The lock among the uses of one offset, if two threads write there. */
static const char *lock_at(struct hl_resolver *resolver, const struct hl_line *line, size_t start,
                           size_t end)
{
    const struct hl_use *first = NULL;
    for (size_t at = start; at < end; at++) {
        const struct hl_use *use = line->uses[at];
        if (!(use->key.classes & HL_CLASSES_WRITING))
            continue;
        if (first && first->key.tid != use->key.tid)
            return hl_lock_of_use(resolver, line, first);
        first = use;
    }
    return NULL;
}

bool hl_describe_shared_lock(struct hl_buffer *out, const struct hl_line_uses *found,
                             const struct hl_line *line)
{
    struct hl_resolver *resolver = found->collector.scan->resolver;
    const char *lock = hl_lock_of_use(resolver, line, line->shared);
    for (size_t start = 0, end; !lock && start < line->use_count; start = end) {
        end = hl_end_of_offset(line, start);
        lock = lock_at(resolver, line, start, end);
    }
    if (!lock)
        return false;

    HL_ARRAY(const struct hl_use *) takers = {0};
    for (size_t at = 0; at < line->use_count; at++) {
        if (hl_lock_of_use(resolver, line, line->uses[at]) == lock)
            out->failed |= !hl_array_push(&takers, line->uses[at]);
    }
    hl_buffer_format(out, "The lock %s is contended. It is taken by %s", lock,
                     hl_name_threads(resolver, takers.items, takers.count));
    hl_array_free(&takers);
    add_callers(out, found, line);
    return true;
}
