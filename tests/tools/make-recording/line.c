#include "line.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("make-recording: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    _Exit(1);
}

static uint64_t number_of(struct hl_span text, unsigned base)
{
    uint64_t value;
    if (!hl_parse_unsigned(text, base, &value))
        die("'%.*s' is not a number", HL_SPAN_ARGUMENTS(text));
    return value;
}

static void unescape(char *text)
{
    char *out = text;
    for (; *text; text++) {
        if (*text == '%' && text[1] && text[2]) {
            *out++ = (char)number_of((struct hl_span){text + 1, 2}, 16);
            text += 2;
        } else {
            *out++ = *text;
        }
    }
    *out = '\0';
}

bool line_parse(struct line *line, char *text, struct hl_arena *arena)
{
    char *rest;
    *line = (struct line){.verb = strtok_r(text, " \n", &rest), .arena = arena};
    for (char *word; line->verb && (word = strtok_r(NULL, " \n", &rest));) {
        char *value = strchr(word, '=');
        if (!value || line->count == HL_COUNT(line->words))
            die("%s: unexpected '%s'", line->verb, word);
        *value++ = '\0';
        unescape(value);
        line->words[line->count++] = (struct word){.name = word, .value = value};
    }
    return line->verb;
}

void line_check_all_used(const struct line *line)
{
    for (size_t index = 0; index < line->count; index++)
        if (!line->words[index].used)
            die("%s has no '%s'", line->verb, line->words[index].name);
}

static const char *find(struct line *line, const char *name)
{
    for (struct word *word = line->words; word < line->words + line->count; word++) {
        if (strcmp(word->name, name) == 0) {
            word->used = true;
            return word->value;
        }
    }
    return NULL;
}

static void *allocate(struct line *line, size_t count, size_t item_size)
{
    void *items = hl_arena_alloc(line->arena, count + 1, item_size);
    if (!items)
        die("out of memory");
    return items;
}

const char *line_text(struct line *line, const char *name, const char *otherwise)
{
    const char *value = find(line, name);
    return value ? memcpy(allocate(line, strlen(value), 1), value, strlen(value) + 1) : otherwise;
}

uint64_t line_number(struct line *line, const char *name, uint64_t otherwise)
{
    const char *value = find(line, name);
    return value ? number_of(hl_span_of(value), 0) : otherwise;
}

uint32_t line_u32(struct line *line, const char *name, uint32_t otherwise)
{
    return (uint32_t)line_number(line, name, otherwise);
}

struct hl_words line_words(struct line *line, const char *name)
{
    struct hl_span rest = hl_span_of(line_text(line, name, ""));
    if (rest.length == 0)
        return hl_words_of(NULL, 0);
    uint64_t *values = allocate(line, rest.length / 2, sizeof(*values));
    size_t count = 0;
    for (struct hl_span item; hl_span_split(&rest, ',', &item);)
        values[count++] = number_of(item, 0);
    return hl_words_of(values, count);
}

struct hl_bytes line_bytes(struct line *line, const char *name)
{
    const char *digits = line_text(line, name, "");
    size_t size = strlen(digits) / 2;
    uint8_t *bytes = size > 0 ? allocate(line, size, 1) : NULL;
    for (size_t index = 0; index < size; index++)
        bytes[index] = (uint8_t)number_of((struct hl_span){digits + 2 * index, 2}, 16);
    return (struct hl_bytes){bytes, size};
}

uint64_t line_bits(struct line *line, const char *name, const char *(*name_of)(unsigned bit))
{
    struct hl_span rest = hl_span_of(line_text(line, name, ""));
    uint64_t bits = 0;
    for (struct hl_span item; rest.length > 0 && hl_span_split(&rest, ',', &item);) {
        unsigned bit = 0;
        while (bit < 64 && !(name_of(bit) && hl_span_is(item, name_of(bit))))
            bit++;
        bits |= bit < 64 ? UINT64_C(1) << bit : number_of(item, 0);
    }
    return bits;
}
