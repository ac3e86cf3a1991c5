#include "render/shell.h"

#include "print/escape.h"

static bool is_shown_as_it_is(const char *word)
{
    struct hl_buffer shown = {0};
    hl_escape_terminal(&shown, word);
    bool is_same = shown.size == strlen(word);
    hl_buffer_free(&shown);
    return is_same;
}

static void add_word(struct hl_buffer *out, const char *word)
{
    if (*word && *word != '=' && !word[strspn(word, HL_NEEDS_NO_QUOTES)]) {
        hl_buffer_add_text(out, word);
        return;
    }
    bool is_plain = is_shown_as_it_is(word);
    hl_buffer_add_text(out, is_plain ? "'" : "$'");
    for (; *word; word++) {
        /* Octal, since a shell may take any number of hexadecimal digits. */
        if (!is_plain && (*word < ' ' || *word > '~' || *word == '\\' || *word == '\''))
            hl_buffer_format(out, "\\%03o", (uint8_t)*word);
        else if (*word == '\'')
            hl_buffer_add_text(out, "'\\''");
        else
            hl_buffer_add_char(out, *word);
    }
    hl_buffer_add_char(out, '\'');
}

void hl_add_shell_command(struct hl_buffer *out, const struct hl_string_list *words)
{
    for (size_t at = 0; at < words->count; at++) {
        hl_buffer_add_text(out, at > 0 ? " " : "");
        add_word(out, words->items[at]);
    }
}
