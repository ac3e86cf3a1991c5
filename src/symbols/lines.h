/* Cuts a text file of symbols into lines and words, in place. */
#pragma once

#include "base/encoding.h"
#include "base/text.h"

struct hl_symbol_lines {
    char *next;
    char *end;
};

static inline struct hl_symbol_lines hl_symbol_lines_of(struct hl_buffer *text)
{
    struct hl_error ignored; /* what is not text has no line that names a symbol */
    if (text->size == 0 || !hl_decode_text(text, "", &ignored))
        return (struct hl_symbol_lines){0};
    return (struct hl_symbol_lines){text->data, text->data + text->size};
}

/* The next line, terminated and without trailing blanks, or NULL. */
static inline char *hl_symbol_lines_next(struct hl_symbol_lines *lines)
{
    char *line = lines->next;
    if (line == lines->end)
        return NULL;
    char *stop = memchr(line, '\n', (size_t)(lines->end - line));
    lines->next = stop ? stop + 1 : lines->end;
    stop = stop ? stop : lines->end;
    while (stop > line && hl_is_space(stop[-1]))
        stop--;
    *stop = '\0';
    return line;
}

/* Takes a word off the front of a line and terminates it. It is empty at the end of the line. */
static inline struct hl_span hl_take_line_word(char **line)
{
    char *word = *line + strspn(*line, " \t");
    size_t length = strcspn(word, " \t");
    *line = word + length + (word[length] != '\0');
    word[length] = '\0';
    return (struct hl_span){word, length};
}

static inline bool hl_take_hex(char **line, uint64_t *value)
{
    return hl_parse_unsigned(hl_take_line_word(line), 16, value);
}
