#include "analysis/scan/conditions.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/keys/keys.h"
#include "analysis/keys/value.h"
#include "analysis/scan/times.h"

static char *unescape(const char *text, struct hl_arena *arena)
{
    char *bytes = hl_arena_string(arena, text), *next = bytes;
    for (uint64_t byte; bytes && *text; next++) {
        bool is_escape = hl_starts_with(text, "\\x") && strnlen(text, 4) == 4 &&
                         hl_parse_unsigned((struct hl_span){text + 2, 2}, 16, &byte);
        *next = (char)(is_escape ? (char)byte : *text);
        text += is_escape ? 4 : 1;
    }
    if (bytes)
        *next = '\0';
    return bytes;
}

/* What is not known is shown as - in text, as null in JSON, and as nothing in CSV. */
static bool parse_number(const struct hl_key *key, struct hl_span text, uint64_t *number)
{
    *number = HL_NO_NUMBER;
    if (text.length == 0 || hl_span_is(text, "-") || hl_span_is(text, "null"))
        return true;
    return key->form == HL_KEY_TIME ? hl_parse_seconds(text, number)
                                    : hl_parse_unsigned(text, 0, number);
}

static bool parse_symbol(struct hl_key_condition *condition, struct hl_arena *arena)
{
    const char *text = condition->unescaped, *mark = strrchr(text, '@');
    if (condition->is_part || condition->key->form != HL_KEY_LABEL_OR_ADDRESS || !mark ||
        !hl_parse_unsigned(hl_span_of(mark + 1), 0, &condition->symbol_address))
        return true;
    condition->symbol = hl_arena_substring(arena, text, (size_t)(mark - text));
    return condition->symbol != NULL;
}

static void note_alternatives(struct hl_conditions *conditions)
{
    size_t last = conditions->count - 1;
    struct hl_key_condition *added = &conditions->items[last];
    for (size_t at = 0; at <= last; at++) {
        struct hl_key_condition *other = &conditions->items[at];
        if (at == last || (other->key == added->key && !other->is_part && !added->is_part)) {
            other->alternatives |= UINT64_C(1) << last;
            added->alternatives |= UINT64_C(1) << at;
        }
    }
}

bool hl_conditions_add(struct hl_conditions *conditions, const char *text, struct hl_arena *arena,
                       struct hl_error *error)
{
    size_t key_length = strcspn(text, "=~");
    if (!text[key_length])
        return hl_fail(error, HL_ERROR_USAGE, "'%.200s' is neither KEY=VALUE nor KEY~TEXT", text);
    if (conditions->count == HL_MOST_CONDITIONS)
        return hl_fail(error, HL_ERROR_USAGE, "at most %d conditions can be used at once",
                       HL_MOST_CONDITIONS);
    struct hl_key_condition condition = {hl_arena_string(arena, text),
                                         hl_key_find((struct hl_span){text, key_length}, error),
                                         text[key_length] == '~'};
    if (!condition.key)
        return false;
    if (!condition.written)
        return hl_fail_memory(error);
    condition.text = condition.written + key_length + 1;
    /* In "KEY = VALUE" the blanks are no part of the value. */
    if (key_length > 0 && text[key_length - 1] == ' ')
        condition.text += strspn(condition.text, " ");
    condition.unescaped = unescape(condition.text, arena);
    condition.is_number =
        parse_number(condition.key, hl_span_trim(hl_span_of(condition.text)), &condition.number);
    if (!condition.is_part && !condition.is_number && condition.key->form > HL_KEY_LABEL_OR_ADDRESS)
        return hl_fail(error, HL_ERROR_USAGE, "%s is a number, and '%.200s' is not",
                       condition.key->name, condition.text);
    if (!condition.unescaped || !parse_symbol(&condition, arena) ||
        !hl_array_push(conditions, condition))
        return hl_fail_memory(error);
    note_alternatives(conditions);
    return true;
}

unsigned hl_conditions_needs(const struct hl_conditions *conditions)
{
    unsigned needs = 0;
    for (size_t at = 0; at < conditions->count; at++)
        needs |= conditions->items[at].key->needs;
    return needs;
}

static bool is_part_of_number(const struct hl_key_condition *condition,
                              struct hl_resolver *resolver, struct hl_key_value value)
{
    struct hl_key_room room;
    struct hl_value shown = hl_key_show(resolver, condition->key, value, &room);
    if (shown.kind == HL_VALUE_NULL)
        return false;
    if (shown.kind != HL_VALUE_TEXT)
        snprintf(room.text, sizeof(room.text),
                 shown.kind == HL_VALUE_HEX ? "0x%" PRIx64 : "%" PRIu64, shown.number);
    return strstr(room.text, condition->text) != NULL;
}

static bool meets(const struct hl_key_condition *condition, struct hl_resolver *resolver,
                  const struct hl_access *access)
{
    struct hl_key_value value = condition->key->value_of(resolver, access);
    if (condition->is_exact)
        return value.name == condition->value.name && value.number == condition->value.number;
    const char *label = hl_key_label(resolver, condition->key, value);
    if (label && condition->symbol && value.number == condition->symbol_address &&
        strcmp(label, condition->symbol) == 0)
        return true;
    if (label && condition->is_part)
        return strstr(label, condition->text) || strstr(label, condition->unescaped);
    if (label)
        return strcmp(label, condition->text) == 0 || strcmp(label, condition->unescaped) == 0;
    if (condition->is_part)
        return is_part_of_number(condition, resolver, value);
    return condition->is_number && value.number == condition->number;
}

static bool meets_all(const struct hl_conditions *conditions, struct hl_resolver *resolver,
                      const struct hl_access *access, uint64_t *matches)
{
    uint64_t met = 0;
    for (size_t at = 0; at < conditions->count; at++) {
        if (meets(&conditions->items[at], resolver, access)) {
            met |= conditions->items[at].alternatives;
            matches[at]++;
        }
    }
    return met == UINT64_MAX >> (HL_MOST_CONDITIONS - conditions->count);
}

size_t hl_conditions_partition(const struct hl_conditions *conditions, struct hl_resolver *resolver,
                               struct hl_access *accesses, size_t count, uint64_t *matches)
{
    if (conditions->count == 0)
        return count;
    size_t matched = 0;
    for (size_t at = 0; at < count; at++) {
        if (!meets_all(conditions, resolver, &accesses[at], matches))
            continue;
        struct hl_access access = accesses[at];
        accesses[at] = accesses[matched];
        accesses[matched++] = access;
    }
    return matched;
}
