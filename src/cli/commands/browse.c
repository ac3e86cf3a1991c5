#include <stdio.h>

#include "cli/messages.h"
#include "cli/progress_bar.h"
#include "cli/recording_options.h"
#include "terminal/browser.h"
#include "terminal/keys.h"
#include "terminal/screen.h"

struct request {
    struct hl_recording_options recording;
    struct hl_browser_source source;
    struct hl_arena arena;
};

/* The options that keys can change start the scope. Others are repeated in the shown command. */
static bool keep_option(struct request *request, const char *name, const char *value,
                        struct hl_error *error)
{
    struct hl_scope *scope = &request->source.scope;
    bool is_event = strcmp(name, "event") == 0, is_time = strcmp(name, "time") == 0;
    if (is_event || is_time || strcmp(name, "tid") == 0) {
        char *text = is_event ? scope->event : is_time ? scope->time : scope->thread;
        if (*text || strlen(value) >= HL_TYPED_SIZE)
            return hl_fail(error, HL_ERROR_USAGE, "give --%s once, and with at most %d characters",
                           name, HL_TYPED_SIZE - 1);
        memcpy(text, value, strlen(value) + 1);
        return true;
    }
    if (strcmp(name, "input") == 0 || strcmp(name, "where") == 0)
        return true;
    struct hl_string_list *words = &request->source.input.options;
    const char *flag = hl_arena_format(&request->arena, "--%s", name);
    return (flag && hl_array_push(words, flag) && (!value || hl_array_push(words, value))) ||
           hl_fail_memory(error);
}

static int browse(struct request *request, const struct hl_option *options, size_t count)
{
    struct hl_browser_source *source = &request->source;
    struct hl_error error;
    for (const struct hl_option *option = options; option < options + count; option++) {
        for (size_t at = 0; at < option->list->count; at++) {
            if (!keep_option(request, option->name, option->list->items[at], &error))
                return hl_say_error(&error);
        }
    }
    if (!hl_screen_check(&error)) {
        hl_error_append(&error, "; `hwlens report` prints the same as plain text");
        return hl_say_error(&error);
    }
    if (!(source->session = hl_open_recording(&request->recording, NULL, &error)))
        return hl_say_error(&error);
    hl_progress_bar_erase();
    source->input.path = request->recording.session.path;
    source->name = source->input.path ? hl_base_name(source->input.path) : "perf.data";
    source->filter = &request->recording.filter;
    return hl_browse(source, &error) ? HL_EXIT_DONE : hl_say_error(&error);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct request request = {0};
    struct hl_option options[] = {HL_RECORDING_OPTIONS(&request.recording)};
    struct hl_string_list values[HL_COUNT(options)] = {0};
    for (size_t at = 0; at < HL_COUNT(options); at++)
        options[at].list = &values[at];
    struct hl_arguments arguments = {argc, argv};
    int status = hl_parse_options(command, options, HL_COUNT(options), &arguments)
                     ? browse(&request, options, HL_COUNT(options))
                     : arguments.exit_status;
    for (size_t at = 0; at < HL_COUNT(options); at++)
        hl_array_free(&values[at]);
    hl_array_free(&request.source.input.options);
    hl_arena_free(&request.arena);
    hl_recording_options_free(&request.recording);
    hl_screen_raise_caught_signal();
    return status;
}

const struct hl_command hl_command_browse = {
    .name = "browse",
    .arguments = "[OPTIONS]",
    .summary = "explore a recording in the terminal, from data to fields, lines and callers",
    .details = HL_BROWSER_KEYS_HELP,
    .group = HL_GROUP_PROFILE,
    .run = run,
};
