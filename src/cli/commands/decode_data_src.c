#include <string.h>

#include "cli/messages.h"
#include "cli/present.h"
#include "print/text.h"
#include "sample/describe.h"
#include "sample/pasted.h"

#define KEY_WIDTH 10

/* perf script follows the word with "|OP LOAD|...". */
static bool read_words(const struct hl_arguments *arguments, uint64_t *words,
                       struct hl_error *error)
{
    for (int i = 0; i < arguments->count; i++) {
        const char *text = arguments->values[i];
        if (!hl_parse_pasted_hex((struct hl_span){text, strcspn(text, "|")}, &words[i], error))
            return false;
    }
    return true;
}

/* A row is too wide for a terminal, so each key gets a line. */
static void render_blocks(struct hl_output *output, const struct hl_table *table, size_t top)
{
    for (size_t row = 0; row < table->row_count && (top == 0 || row < top); row++) {
        if (row > 0)
            hl_buffer_add_char(&output->text, '\n');
        for (size_t column = 0; column < table->columns.count; column++) {
            hl_buffer_format(&output->text, "%-*s", KEY_WIDTH, table->columns.items[column].key);
            hl_text_value(&output->text, hl_table_row(table, row)[column], 0);
            hl_buffer_add_char(&output->text, '\n');
        }
    }
}

static struct hl_table *describe(const struct hl_arguments *arguments, bool from_ibs,
                                 struct hl_error *error)
{
    size_t count = (size_t)arguments->count;
    uint64_t *words = calloc(count, sizeof(*words));
    struct hl_table *table = NULL;
    if (!words)
        hl_error_set_memory(error);
    else if (read_words(arguments, words, error))
        table = hl_describe_data_sources(words, count, from_ibs, error);
    free(words);
    return table;
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    const char *model = NULL;
    struct hl_presentation presentation = {.render_text = render_blocks};
    const struct hl_option options[] = {
        {0, "model", "CPU", "where the words come from; it matters only for AMD", .text = &model},
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .fewest_operands = 1, .most_operands = argc};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;

    struct hl_error error;
    struct hl_ibs_cpu cpu;
    bool from_ibs = model && hl_ibs_parse_model(model, &cpu, &error);
    return hl_present(&presentation, describe(&arguments, from_ibs, &error), &error);
}

const struct hl_command hl_command_decode_data_src = {
    .name = "decode data-src",
    .arguments = "[OPTIONS] WORD...",
    .summary = "say where a sample's data came from",
    .details = "Words are hex, with or without 0x, as perf script prints them.\n"
               "\n"
               "  hwlens decode data-src 1a29081042\n",
    .group = HL_GROUP_EVENTS,
    .run = run,
};
