/* Cuts a string of libpfm4's syntax into its words. This is inline because it is hot. */
#pragma once

#include "base/compiler.h"
#include "base/octets.h"
#include "base/text.h"

/* NAME or NAME=VALUE */
struct hl_attribute {
    struct hl_span text;
    struct hl_span name;
    struct hl_span value; /* its text is NULL when there is none */
};

/* The length up to the first colon, dot or `other`. */
static HL_ALWAYS_INLINE size_t hl_word_length(struct hl_span text, char other)
{
    size_t length = 0;
    for (; length + 16 <= text.length; length += 16) {
        hl_sixteen bytes = hl_load_sixteen(text.text + length);
        size_t end =
            hl_first_match((hl_sixteen)((bytes == ':') | (bytes == '.') | (bytes == other)));
        if (end < 16)
            return length + end;
    }
    while (length < text.length && text.text[length] != ':' && text.text[length] != '.' &&
           text.text[length] != other)
        length++;
    return length;
}

static inline struct hl_span hl_take_bytes(struct hl_span *rest, size_t length)
{
    struct hl_span word = {rest->text, length};
    *rest = length == rest->length
                ? (struct hl_span){0}
                : (struct hl_span){word.text + length + 1, rest->length - length - 1};
    return word;
}

/* Takes the text before the next colon or dot. After the last, the text of `rest` is NULL. */
static inline struct hl_span hl_take_word(struct hl_span *rest)
{
    return hl_take_bytes(rest, hl_word_length(*rest, ':'));
}

static HL_ALWAYS_INLINE struct hl_attribute hl_take_attribute(struct hl_span *rest)
{
    struct hl_span name = hl_take_bytes(rest, hl_word_length(*rest, '='));
    if (!rest->text || rest->text[-1] != '=')
        return (struct hl_attribute){.text = name, .name = name};
    struct hl_span value = hl_take_word(rest);
    return (struct hl_attribute){{name.text, name.length + 1 + value.length}, name, value};
}
