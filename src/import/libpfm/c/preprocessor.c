#include "import/libpfm/c/preprocessor.h"

#include "base/buffer.h"
#include "import/libpfm/c/expression.h"

enum { INCLUDE_DEPTH_LIMIT = 16 };

/* The #if groups that are open in one file. */
struct conditions {
    size_t skipped_depth;  /* 0 while text is taken; else the groups open since it stopped */
    bool branch_was_taken; /* of the group that stopped it */
};

static bool as_zero(const void *context, struct hl_span name, bool is_size, uint64_t *value)
{
    (void)context, (void)name, (void)is_size;
    *value = 0;
    return true;
}

static bool replace_defined(const struct hl_macros *macros, struct hl_tokens line,
                            struct hl_token_list *output, struct hl_error *error)
{
    while (hl_tokens_left(line)) {
        struct hl_token token = *line.next++;
        if (hl_token_is(&token, "defined")) {
            bool enclosed = hl_tokens_accept(&line, "(");
            bool is_defined = hl_tokens_left(line) && hl_macros_find(macros, line.next++->text);
            if (enclosed)
                hl_tokens_accept(&line, ")");
            token.kind = HL_TOKEN_NUMBER;
            token.text = hl_span_of(is_defined ? "1" : "0");
        }
        if (!hl_token_push(output, token, error))
            return false;
    }
    return true;
}

static bool test(struct hl_macros *macros, const struct hl_token *directive, struct hl_tokens line,
                 bool *holds, struct hl_error *error)
{
    if (hl_token_is(directive, "ifdef") || hl_token_is(directive, "ifndef")) {
        bool is_defined = hl_tokens_left(line) && hl_macros_find(macros, line.next->text);
        *holds = is_defined == hl_token_is(directive, "ifdef");
        return true;
    }
    struct hl_token_list plain = {0};
    struct hl_token_list expanded = {0};
    uint64_t value = hl_token_is(directive, "else");
    bool done =
        replace_defined(macros, line, &plain, error) &&
        hl_macros_expand(macros, hl_tokens_of(&plain), &expanded, error) &&
        (value || expanded.count == 0 ||
         hl_c_evaluate(hl_tokens_of(&expanded), (struct hl_c_names){as_zero, NULL}, &value, error));
    hl_array_free(&plain);
    hl_array_free(&expanded);
    *holds = value != 0;
    return done;
}

static bool follow_condition(struct hl_macros *macros, struct conditions *open,
                             const struct hl_token *directive, struct hl_tokens line,
                             struct hl_error *error)
{
    bool starts = directive->text.text[0] == 'i';
    if (hl_token_is(directive, "endif")) {
        open->skipped_depth -= open->skipped_depth > 0;
    } else if (starts && open->skipped_depth > 0) {
        open->skipped_depth++;
    } else if (!starts && open->skipped_depth == 0) {
        *open = (struct conditions){1, true};
    } else if (starts || (open->skipped_depth == 1 && !open->branch_was_taken)) {
        bool holds;
        if (!test(macros, directive, line, &holds, error))
            return false;
        *open = (struct conditions){!holds, false};
    }
    return true;
}

static bool include(struct hl_preprocessor *preprocessor, struct hl_tokens line,
                    struct hl_error *error)
{
    static const char *const folders[] = {"lib/", "lib/events/", "include/"};
    const struct hl_libpfm_sources *sources = preprocessor->sources;
    struct hl_buffer path = {0};
    uint32_t number = HL_NO_NAME;
    for (size_t i = 0; number == HL_NO_NAME && i < HL_COUNT(folders); i++) {
        path.size = 0;
        hl_buffer_add_text(&path, folders[i]);
        for (const struct hl_token *part = line.next; part < line.end; part++)
            if (!hl_token_is(part, "<") && !hl_token_is(part, ">"))
                hl_buffer_add(&path, part->text.text, part->text.length);
        number = hl_names_find(&sources->paths, hl_buffer_string(&path), path.size);
    }
    bool done = !path.failed || hl_fail_memory(error);
    hl_buffer_free(&path);
    if (!done || number == HL_NO_NAME)
        return done;
    if (preprocessor->depth == INCLUDE_DEPTH_LIMIT)
        return hl_fail_on_token(error, HL_ERROR_LIMIT, line.next,
                                "files can be included at most %d deep", INCLUDE_DEPTH_LIMIT);
    preprocessor->depth++;
    done = hl_preprocess(preprocessor, hl_names_text(&sources->paths, number),
                         sources->texts.items[number], error);
    preprocessor->depth--;
    return done;
}

static bool follow_directive(struct hl_preprocessor *preprocessor, struct conditions *open,
                             struct hl_tokens line, struct hl_error *error)
{
    static const char *const conditional[] = {"if", "ifdef", "ifndef", "elif", "else", "endif"};
    struct hl_macros *macros = &preprocessor->macros;
    for (size_t i = 0; i < HL_COUNT(conditional); i++)
        if (hl_tokens_accept(&line, conditional[i]))
            return follow_condition(macros, open, line.next - 1, line, error);
    if (open->skipped_depth > 0)
        return true;
    if (hl_tokens_accept(&line, "define"))
        return hl_macros_define(macros, line, error);
    if (hl_tokens_accept(&line, "include"))
        return include(preprocessor, line, error);
    struct hl_macro *macro = hl_tokens_accept(&line, "undef") && hl_tokens_left(line)
                                 ? hl_macros_find(macros, line.next->text)
                                 : NULL;
    if (macro)
        macro->is_defined = false;
    return true;
}

static bool starts_directive(const struct hl_token *token)
{
    return token->starts_line && hl_token_is(token, "#");
}

static bool follow(struct hl_preprocessor *preprocessor, struct hl_tokens rest,
                   struct hl_error *error)
{
    struct conditions open = {0};
    bool done = true;
    while (done && hl_tokens_left(rest)) {
        bool is_directive = starts_directive(rest.next);
        struct hl_tokens run = {rest.next + is_directive, NULL};
        do
            rest.next++;
        while (hl_tokens_left(rest) &&
               !(is_directive ? rest.next->starts_line : starts_directive(rest.next)));
        run.end = rest.next;
        if (is_directive)
            done = follow_directive(preprocessor, &open, run, error);
        else if (open.skipped_depth == 0)
            done = hl_macros_expand(&preprocessor->macros, run, &preprocessor->output, error);
    }
    return done;
}

bool hl_preprocess(struct hl_preprocessor *preprocessor, const char *path, struct hl_span text,
                   struct hl_error *error)
{
    if (!hl_array_push(&preprocessor->files, (struct hl_token_list){0}))
        return hl_fail_memory(error);
    struct hl_token_list *tokens = &preprocessor->files.items[preprocessor->files.count - 1];
    if (!hl_tokenize(path, text, tokens, error) ||
        !hl_c_spend(preprocessor->macros.work, text.length / 8 + tokens->count, error))
        return false;
    preprocessor->token_count += tokens->count;
    if (preprocessor->token_count > HL_TOKEN_LIMIT)
        return hl_fail(error, HL_ERROR_LIMIT,
                       "%s: a file and its headers can have at most %d tokens", path,
                       HL_TOKEN_LIMIT);
    return follow(preprocessor, hl_tokens_of(tokens), error);
}

void hl_preprocessor_free(struct hl_preprocessor *preprocessor)
{
    for (size_t i = 0; i < preprocessor->files.count; i++)
        hl_array_free(&preprocessor->files.items[i]);
    hl_array_free(&preprocessor->files);
    hl_array_free(&preprocessor->output);
    hl_macros_free(&preprocessor->macros);
}
