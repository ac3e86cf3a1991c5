#include "statement.h"

#include "base/file.h"
#include "base/text.h"

#define VERSION_LINE "hwlens-data 1"
#define LARGEST_FILE (16 << 20)
#define MOST_WORDS 32

const char *hl_join_text(struct hl_arena *arena, const char *first, const char *second)
{
    return first && *first ? hl_arena_format(arena, "%s %s", first, second) : second;
}

static const char *copy_trimmed(struct hl_arena *arena, const char *text)
{
    struct hl_span span = hl_span_trim(hl_span_of(text));
    return hl_arena_substring(arena, span.text, span.length);
}

/* These take the rest of their line as it stands, since formulas hold bars and equals signs. */
static bool takes_text(const char *keyword)
{
    return strcmp(keyword, "formula") == 0 || strcmp(keyword, "threshold") == 0 ||
           strcmp(keyword, "details") == 0 || strcmp(keyword, "note") == 0;
}

static bool read_word(const char **next, struct hl_arena *arena, struct hl_word *word,
                      struct hl_error *error)
{
    size_t length = strcspn(*next, " \t=");
    *word = (struct hl_word){hl_arena_substring(arena, *next, length), NULL};
    *next += length;
    if (**next != '=')
        return word->key || hl_fail_memory(error);

    bool quoted = *++*next == '"';
    *next += quoted;
    length = strcspn(*next, quoted ? "\"" : " \t");
    if (quoted && (*next)[length] != '"')
        return hl_fail(error, HL_ERROR_INPUT, "the closing quotation mark is missing");
    word->value = hl_arena_substring(arena, *next, length);
    *next += length + quoted;
    return (word->key && word->value) || hl_fail_memory(error);
}

static bool read_words(struct hl_statement *statement, struct hl_arena *arena,
                       struct hl_error *error)
{
    struct hl_word words[MOST_WORDS];
    const char *next = statement->rest;
    while (*(next += strspn(next, " \t")) && *next != '|') {
        if (statement->word_count == MOST_WORDS)
            return hl_fail(error, HL_ERROR_LIMIT, "more than %d words", MOST_WORDS);
        if (!read_word(&next, arena, &words[statement->word_count++], error))
            return false;
    }
    if (statement->word_count == 0 || words[0].value)
        return hl_fail(error, HL_ERROR_INPUT, "'%s' needs a name", statement->keyword);
    statement->description = *next ? copy_trimmed(arena, next + 1) : "";
    statement->words = hl_arena_copy(arena, words, statement->word_count * sizeof(*words));
    return (statement->description && statement->words) || hl_fail_memory(error);
}

static bool read_line(const char *text, struct hl_statement statement, struct hl_arena *arena,
                      struct hl_statement *previous, struct hl_statements *statements,
                      struct hl_error *error)
{
    if (*text == '|') {
        if (!previous || !previous->description)
            return hl_fail(error, HL_ERROR_INPUT, "there is no description to continue");
        const char *more = copy_trimmed(arena, text + 1);
        previous->description = more ? hl_join_text(arena, previous->description, more) : NULL;
        return previous->description || hl_fail_memory(error);
    }
    size_t length = strcspn(text, " \t");
    statement.keyword = hl_arena_substring(arena, text, length);
    statement.rest = copy_trimmed(arena, text + length);
    if (!statement.keyword || !statement.rest)
        return hl_fail_memory(error);
    if (!takes_text(statement.keyword) && !read_words(&statement, arena, error))
        return false;
    return hl_array_push(statements, statement) || hl_fail_memory(error);
}

static bool read_lines(const char *path, struct hl_span rest, struct hl_arena *arena,
                       struct hl_statements *statements, struct hl_error *error)
{
    struct hl_span line;
    if (!hl_span_split(&rest, '\n', &line) || !hl_span_is(hl_span_trim(line), VERSION_LINE))
        return hl_fail(error, HL_ERROR_INPUT, "%s:1: the first line must be '" VERSION_LINE "'",
                       path);

    size_t first = statements->count;
    for (size_t number = 2; hl_span_split(&rest, '\n', &line); number++) {
        line = hl_span_trim(line);
        if (line.length == 0 || line.text[0] == '#')
            continue;
        const char *text = hl_arena_substring(arena, line.text, line.length);
        if (!text)
            return hl_fail_memory(error);
        struct hl_statement *previous =
            statements->count > first ? &statements->items[statements->count - 1] : NULL;
        struct hl_statement statement = {.path = path, .line = number};
        if (!read_line(text, statement, arena, previous, statements, error)) {
            hl_error_prefix(error, "%s:%zu", path, number);
            return false;
        }
    }
    return true;
}

bool hl_read_statements(const char *path, struct hl_arena *arena, struct hl_statements *statements,
                        struct hl_error *error)
{
    struct hl_buffer contents = {0};
    bool done = hl_read_file(path, LARGEST_FILE, &contents, error);
    if (done) {
        const char *text = hl_buffer_string(&contents);
        text += hl_starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
        done = read_lines(path, hl_span_of(text), arena, statements, error);
    }
    hl_buffer_free(&contents);
    return done;
}
