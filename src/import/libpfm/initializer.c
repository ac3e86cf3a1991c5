#include "import/libpfm/initializer.h"

#include <inttypes.h>

enum { TEXT_LIMIT = 1 << 14 };

void hl_initializer_open(struct hl_initializer *entry, const struct hl_c_unit *unit,
                         struct hl_tokens inside, struct hl_error *error)
{
    entry->unit = unit;
    entry->start = inside.next - 1;
    entry->count = entry->read = 0;
    entry->error = error;
    entry->failed =
        !hl_c_spend(unit->preprocessor.macros.work, (size_t)(inside.end - inside.next), error);
    for (struct hl_c_item item; !entry->failed && hl_c_next_item(&inside, &item);) {
        if (entry->count == HL_INITIALIZER_FIELD_LIMIT)
            hl_initializer_fail(entry, "an entry can have at most %d fields",
                                HL_INITIALIZER_FIELD_LIMIT);
        else
            entry->fields[entry->count++] = item;
    }
}

/* As in C, the last of several holds. */
static const struct hl_tokens *find(struct hl_initializer *entry, const char *field,
                                    const char *index)
{
    const struct hl_tokens *value = NULL;
    for (size_t i = 0; !entry->failed && i < entry->count; i++) {
        const struct hl_c_item *item = &entry->fields[i];
        if (item->field.length > 0 && hl_span_is(item->field, field) &&
            (!index || (hl_tokens_left(item->index) && hl_token_is(item->index.next, index)))) {
            entry->read |= UINT64_C(1) << i;
            value = &item->value;
        }
    }
    return value;
}

uint64_t hl_initializer_element(struct hl_initializer *entry, const char *field, const char *index)
{
    const struct hl_tokens *value = find(entry, field, index);
    uint64_t number = 0;
    entry->failed |= value && !hl_c_number(entry->unit, *value, &number, entry->error);
    return entry->failed ? 0 : number;
}

uint64_t hl_initializer_number(struct hl_initializer *entry, const char *field, uint64_t largest)
{
    uint64_t number = hl_initializer_element(entry, field, NULL);
    if (number > largest)
        hl_initializer_fail(entry, ".%s is %" PRIu64 ", and can be at most %" PRIu64, field, number,
                            largest);
    return entry->failed ? 0 : number;
}

uint32_t hl_initializer_text(struct hl_initializer *entry, const char *field,
                             struct hl_sections *sections)
{
    const struct hl_tokens *value = find(entry, field, NULL);
    struct hl_buffer text = {0};
    entry->failed |=
        value && !(hl_c_string(*value, &text, entry->error) &&
                   hl_c_spend(entry->unit->preprocessor.macros.work, text.size / 8, entry->error));
    if (text.size > TEXT_LIMIT)
        hl_initializer_fail(entry, ".%s can have at most %d bytes", field, TEXT_LIMIT);
    uint32_t offset = entry->failed ? 0 : hl_sections_substring(sections, text.data, text.size);
    hl_buffer_free(&text);
    return offset;
}

struct hl_span hl_initializer_symbol(struct hl_initializer *entry, const char *field,
                                     const char *index)
{
    const struct hl_tokens *value = find(entry, field, index);
    return value && !hl_token_is(value->end - 1, "NULL") ? value->end[-1].text : hl_span_of("");
}

const struct hl_c_variable *hl_initializer_array(struct hl_initializer *entry, const char *field)
{
    struct hl_span name = hl_initializer_symbol(entry, field, NULL);
    const struct hl_c_variable *array = hl_c_variable(entry->unit, name);
    if (name.length > 0 && !array)
        hl_initializer_fail(entry, "the table %.*s is missing", (int)HL_MIN(name.length, 80),
                            name.text);
    return array;
}

bool hl_initializer_close(struct hl_initializer *entry)
{
    for (size_t i = 0; i < entry->count; i++) {
        struct hl_span field = entry->fields[i].field;
        if (entry->read >> i & 1)
            continue;
        if (field.length == 0)
            hl_initializer_fail(entry, "a value lacks the name of its field");
        else
            hl_initializer_fail(entry, "the field .%.*s is new to hwlens",
                                (int)HL_MIN(field.length, 80), field.text);
    }
    return !entry->failed;
}
