#include "import/counts/json_repair.h"

/* perf escapes nothing in the name of a thread. */
static char *copy_from_string(struct hl_json_repair *repair, char character, char *out)
{
    bool is_escaped = repair->after_backslash;
    if (is_escaped && character && strchr("\"\\/bfnrtu", character))
        *out++ = '\\';
    repair->after_backslash = !is_escaped && character == '\\';
    repair->in_string = is_escaped || character != '"';
    if (!repair->after_backslash)
        *out++ = (char)((unsigned char)character < ' ' ? ' ' : character);
    return out;
}

static char *copy_from_outside(struct hl_json_repair *repair, char character, bool before_digit,
                               char *out)
{
    bool is_word = hl_is_digit(character) || hl_is_letter(character) || character == '.' ||
                   character == '-' || character == '+' ||
                   (character == ',' && repair->in_word && before_digit);
    bool starts_word = is_word && !repair->in_word;
    if (repair->in_word && !is_word)
        *out++ = '"';
    repair->in_word = is_word;
    if (!is_word && (character == ',' || hl_is_space(character)))
        return out;
    if (repair->after_value &&
        (starts_word || character == '"' || character == '{' || character == '['))
        *out++ = ',';
    if (starts_word)
        *out++ = '"';
    *out++ = character;
    repair->in_string = character == '"';
    repair->after_value = is_word || character == '"' || character == '}' || character == ']';
    return out;
}

void hl_repair_json(struct hl_json_repair *repair, struct hl_span text, struct hl_buffer *out)
{
    enum { MOST_PER_CHARACTER = 3 };
    char *next = hl_buffer_reserve(out, MOST_PER_CHARACTER * text.length);
    if (!next)
        return;
    for (size_t at = 0; at < text.length; at++) {
        bool before_digit = at + 1 < text.length && hl_is_digit(text.text[at + 1]);
        next = repair->in_string ? copy_from_string(repair, text.text[at], next)
                                 : copy_from_outside(repair, text.text[at], before_digit, next);
        repair->token_size = repair->in_string || repair->in_word ? repair->token_size + 1 : 0;
    }
    out->size = (size_t)(next - out->data);
}
