#include "analysis/sharing/instructions.h"

#include "analysis/keys/code.h"
#include "analysis/sharing/naming.h"
#include "base/text.h"
#include "symbols/source.h"

/* More are kept than named, since several may be on one line of source. */
enum { MOST_NAMED = 3, MOST_KEPT = 16 };

struct rows HL_ARRAY_OF(struct hl_code_row); /* the busiest first */

static bool is_busier(const struct hl_code_row *one, const struct hl_code_row *other)
{
    if (one->samples != other->samples)
        return one->samples > other->samples;
    return one->backing != other->backing ? one->backing < other->backing
                                          : one->code_position < other->code_position;
}

static bool consider(struct rows *rows, const struct hl_code_row *row)
{
    if (rows->count == MOST_KEPT && !is_busier(row, &rows->items[MOST_KEPT - 1]))
        return true;
    if (rows->count < MOST_KEPT && !hl_array_push(rows, *row))
        return false;
    size_t at = rows->count - 1;
    for (; at > 0 && is_busier(row, &rows->items[at - 1]); at--)
        rows->items[at] = rows->items[at - 1];
    rows->items[at] = *row;
    return true;
}

/* Inferred accesses join the tally only now that the misattributed ones are gone. */
static bool add_line(struct hl_busiest_code *code, struct hl_resolver *resolver,
                     const struct hl_line *line, struct hl_tally *inferred)
{
    for (size_t at = 0; at < line->use_count; at++) {
        const struct hl_use *use = line->uses[at];
        if (!hl_map_insert(&code->by_memory, &use->key.memory.owner, NULL))
            return false;
        if (!use->key.ip)
            continue;
        struct hl_code_row row = hl_code_row_of(resolver, hl_use_thread(resolver, use).space, use);
        uint64_t words[sizeof(row) / sizeof(uint64_t)];
        if (!hl_tally_add(inferred, memcpy(words, &row, sizeof(row)), 1))
            return false;
    }
    return true;
}

bool hl_find_busiest_code(struct hl_busiest_code *code, struct hl_line_uses *found,
                          const struct hl_line *lines, size_t line_count)
{
    code->by_memory = hl_map_make(2, sizeof(struct rows));
    struct hl_tally inferred = {found->code.key_words, found->code.row_words};
    bool done = true;
    for (size_t at = 0; done && at < line_count; at++)
        done = add_line(code, found->collector.scan->resolver, &lines[at], &inferred);
    done = done && hl_tally_merge(&found->code, &inferred, 1);
    for (struct hl_tally_walk walk = {&found->code}; done && hl_tally_next(&walk);) {
        struct hl_code_row row;
        memcpy(&row, walk.row, sizeof(row));
        struct rows *rows =
            hl_map_find(&code->by_memory, (uint64_t[]){row.owner - 1, row.position});
        done = !rows || consider(rows, &row);
    }
    hl_tally_free(&inferred);
    hl_tally_free(&found->code);
    return done;
}

void hl_busiest_code_free(struct hl_busiest_code *code)
{
    for (size_t at = 0; at < code->by_memory.count; at++)
        hl_array_free((struct rows *)hl_map_value_at(&code->by_memory, at));
    hl_map_free(&code->by_memory);
}

/* Where a library was inlined, as for std::atomic, the program's own line says more. */
static bool find_own_frame(struct hl_object *binary, uint64_t position, struct hl_source_frame *own)
{
    uint64_t address;
    struct hl_source_line innermost;
    if (!binary || !hl_object_address(binary, position, &address) ||
        !hl_object_line(binary, address, &innermost))
        return false;
    *own = hl_object_own_frame(binary, address);
    return own->function && own->where.file && strcmp(own->where.file, innermost.file) != 0;
}

static const char *code_label(struct hl_resolver *resolver, const struct hl_code_row *row)
{
    const struct hl_session *session = resolver->session;
    const struct hl_backing *backing =
        row->backing ? hl_history_backing(session->history, row->backing - 1) : NULL;
    struct hl_source_frame own;
    struct hl_buffer text = {0};
    if (backing && find_own_frame(hl_session_object(session, backing), row->code_position, &own)) {
        hl_buffer_format(&text, "%s (%s:%u)", own.function, hl_base_name(own.where.file),
                         own.where.line);
    } else {
        const char *function =
            backing ? hl_resolve_position(resolver, backing, row->code_position).name : NULL;
        const char *otherwise =
            backing || row->code_position ? HL_NO_SYMBOL_NAME : HL_NO_ADDRESS_NAME;
        hl_buffer_format(&text, "%s (%s)", function ? function : otherwise,
                         hl_source_line_label(resolver, backing, row->code_position));
    }
    return hl_label_take(&resolver->labeler, &text);
}

const char *hl_name_busiest_code(const struct hl_busiest_code *code, struct hl_resolver *resolver,
                                 const struct hl_use *use)
{
    const struct rows *rows = hl_map_find(&code->by_memory, &use->key.memory.owner);
    const char *named[MOST_NAMED];
    size_t count = 0;
    struct hl_buffer text = {0};
    for (size_t at = 0; at < rows->count && count < MOST_NAMED; at++) {
        const char *label = named[count] = code_label(resolver, &rows->items[at]);
        size_t known = 0;
        while (named[known] != label)
            known++;
        if (known == count)
            hl_buffer_format(&text, "%s%s", count++ > 0 ? ", " : "", label);
    }
    return hl_label_take(&resolver->labeler, &text);
}
