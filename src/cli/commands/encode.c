#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "cli/cpu_options.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "event/rows.h"
#include "import/lines.h"

#define LONGEST_LINE ((size_t)16 << 20) /* well beyond what the encoder refuses */
#define MOST_MESSAGES 10

struct job {
    struct hl_encoder *encoder;
    struct hl_event_list list;
    struct hl_table *table;
    size_t failures;
};

static void encode(struct job *job, const char *text)
{
    struct hl_error error;
    hl_event_list_clear(&job->list);
    if (hl_encode(job->encoder, text, &job->list, &error)) {
        hl_encoding_table_add(job->table, text, &job->list);
        return;
    }
    hl_encoding_table_add_failure(job->table, text, &error);
    if (++job->failures <= MOST_MESSAGES)
        hl_say_event_error(text, &error);
}

static bool encode_standard_input(struct job *job, struct hl_error *error)
{
    struct hl_lines lines;
    if (!hl_lines_open(&lines, "-", error))
        return false;
    lines.longest = LONGEST_LINE;
    struct hl_buffer text = {0};
    struct hl_span line;
    bool done;
    while ((done = hl_lines_next(&lines, &line, error)) && line.text) {
        line = hl_span_trim(line);
        if (line.length == 0 || line.text[0] == '#')
            continue;
        text.size = 0;
        hl_buffer_add(&text, line.text, line.length);
        done =
            memchr(line.text, '\0', line.length)
                ? hl_fail(error, HL_ERROR_INPUT, "standard input holds NUL bytes; save it as UTF-8")
                : !text.failed || hl_fail_memory(error);
        if (!done)
            break;
        encode(job, hl_buffer_string(&text));
    }
    hl_buffer_free(&text);
    hl_lines_close(&lines);
    return done;
}

static struct hl_table *encode_all(struct job *job, const struct hl_arguments *arguments,
                                   struct hl_error *error)
{
    job->table = hl_encoding_table_new();
    for (int i = 0; i < arguments->count; i++) {
        if (strcmp(arguments->values[i], "-") != 0) {
            encode(job, arguments->values[i]);
        } else if (!encode_standard_input(job, error)) {
            hl_table_free(job->table);
            return NULL;
        }
    }
    if (job->failures > MOST_MESSAGES)
        hl_say("%zu more events failed; --format json or csv has every reason",
               job->failures - MOST_MESSAGES);
    return hl_table_finish(job->table, error);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_cpu_choice cpu_options = {0};
    struct hl_presentation presentation = {0};
    const struct hl_option options[] = {
        HL_CPU_OPTIONS(&cpu_options),
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .fewest_operands = 1, .most_operands = argc};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;

    struct hl_error error;
    struct hl_cpu cpu;
    if (!hl_cpu_open(&cpu_options, &cpu, &error))
        return hl_say_error(&error);
    struct job job = {.encoder = cpu.encoder};
    struct hl_table *table = encode_all(&job, &arguments, &error);
    int status = hl_present(&presentation, hl_cpu_check(&cpu, table, &error), &error);
    hl_event_list_free(&job.list);
    hl_cpu_close(&cpu);
    return job.failures > 0 ? HL_EXIT_FAILED : status;
}

const struct hl_command hl_command_encode = {
    .name = "encode",
    .arguments = "[OPTIONS] EVENT...",
    .summary = "turn event strings into perf_event_attr values",
    .details = "Events are in perf's syntax or libpfm4's. With -, they are read one to a line.\n"
               "\n"
               "  hwlens encode spr::MEM_LOAD_RETIRED:L1_HIT:u\n"
               "  hwlens encode --model amdzen4 cpu/event=0x1c7/ '{cycles,instructions}:u'\n",
    .group = HL_GROUP_EVENTS,
    .run = run,
};
