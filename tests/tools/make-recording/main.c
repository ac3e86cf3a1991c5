/*
 * make-recording OUTPUT < SCRIPT
 * Builds a recording through the writer. Tests write their scripts with tests/cli/recordings.py.
 */
#include <stdio.h>

#include "script.h"

static const struct verb *find_verb(const struct verb *verb, const char *name)
{
    while (verb->name && strcmp(verb->name, name) != 0)
        verb++;
    return verb->name ? verb : NULL;
}

static void start_data(struct script *script, const char *path)
{
    if (!script->writer)
        script->writer = hl_writer_open(path, &script->options, &script->features, &script->events,
                                        &script->error);
    if (!script->writer)
        die("%s", script->error.message);
}

static void run_line(struct script *script, struct line *line, const char *path)
{
    const struct verb *verb = script->writer ? NULL : find_verb(header_verbs, line->verb);
    if (!verb) {
        verb = find_verb(data_verbs, line->verb);
        start_data(script, path);
    }
    if (!verb)
        die("'%s' is not a verb, or comes too late", line->verb);
    if (!verb->run(script, line))
        die("%s failed: %s", line->verb,
            script->error.kind ? script->error.message : "it is too large");
    line_check_all_used(line);
}

int main(int argc, char **argv)
{
    if (argc != 2)
        die("usage: make-recording OUTPUT < SCRIPT");
    struct script script = {0};
    struct hl_arena arena = {0};
    char *text = NULL;
    size_t capacity = 0;
    while (getline(&text, &capacity, stdin) >= 0) {
        struct line line;
        if (line_parse(&line, text, &arena))
            run_line(&script, &line, argv[1]);
    }
    start_data(&script, argv[1]);
    if (!(script.unfinished ? hl_writer_flush : hl_writer_finish)(script.writer, &script.error))
        die("%s", script.error.message);

    hl_writer_free(script.writer);
    hl_events_free(&script.events);
    hl_features_free(&script.features);
    hl_arena_free(&arena);
    free(text);
    return 0;
}
