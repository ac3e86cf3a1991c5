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

/* Nearly all characters are such, and change no state. */
static bool continues_token(const struct hl_json_repair *repair, char character)
{
    if (repair->in_string)
        return character != '"' && character != '\\' && (unsigned char)character >= ' ' &&
               !repair->after_backslash;
    return repair->in_word && hl_is_digit(character);
}

void hl_repair_json(struct hl_json_repair *repair, struct hl_span text, struct hl_buffer *out)
{
    enum { MOST_PER_CHARACTER = 3 };
    char *next = hl_buffer_reserve(out, MOST_PER_CHARACTER * text.length);
    if (!next)
        return;
    struct hl_json_repair state = *repair; /* a local stays in registers */
    for (const char *at = text.text, *end = hl_span_end(text); at < end;) {
        const char *start = at;
        while (at < end && continues_token(&state, *at))
            *next++ = *at++;
        state.token_size += (size_t)(at - start);
        if (at == end)
            break;
        next = state.in_string
                   ? copy_from_string(&state, *at, next)
                   : copy_from_outside(&state, *at, at + 1 < end && hl_is_digit(at[1]), next);
        at++;
        state.token_size = state.in_string || state.in_word ? state.token_size + 1 : 0;
    }
    *repair = state;
    out->size = (size_t)(next - out->data);
}
