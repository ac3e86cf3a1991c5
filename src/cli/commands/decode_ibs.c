#include <string.h>

#include "cli/messages.h"
#include "cli/present.h"
#include "sample/describe.h"
#include "sample/pasted.h"

#define SEPARATORS " \t\r\n:="

static struct hl_span take_word(const char **text)
{
    const char *start = *text + strspn(*text, SEPARATORS);
    size_t length = strcspn(start, SEPARATORS);
    *text = start + length;
    return (struct hl_span){start, length};
}

/* A register and its value are two operands, or one: a line of a dump, or NAME=VALUE. */
static bool read_registers(char **operands, struct hl_ibs_sample *sample, struct hl_error *error)
{
    while (*operands) {
        const char *text = *operands++;
        struct hl_span name = take_word(&text);
        struct hl_span value = take_word(&text);
        if (value.length == 0 && *operands)
            value = hl_span_of(*operands++);

        enum hl_ibs_register which;
        if (!hl_ibs_parse_register(name, &which, error))
            return false;
        if (value.length == 0 || sample->present & 1U << which)
            return hl_fail(error, HL_ERROR_USAGE, "give one value for %.*s",
                           HL_SPAN_ARGUMENTS(name));
        if (!hl_parse_pasted_hex(value, &sample->registers[which], error))
            return false;
        sample->present |= 1U << which;
    }
    return true;
}

static void render_lines(struct hl_output *output, const struct hl_table *table, size_t top)
{
    (void)top;
    hl_buffer_add_text(&output->text, hl_table_fact(table, "text").text);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    const char *model = NULL;
    const char *capabilities = NULL;
    struct hl_presentation presentation = {.render_text = render_lines};
    const struct hl_option options[] = {
        {0, "model", "CPU", "where the values come from: zen1 to zen6, or a CPUID", .text = &model},
        {0, "caps", "NAMES", "the files in ibs_op's caps/, instead of the model's usual ones",
         .text = &capabilities},
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .fewest_operands = 1, .most_operands = argc};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;

    struct hl_error error;
    struct hl_ibs_cpu cpu = {0};
    struct hl_ibs_sample sample = {0};
    if ((model && !hl_ibs_parse_model(model, &cpu, &error)) ||
        (capabilities && !hl_ibs_parse_capabilities(capabilities, &cpu.capabilities, &error)) ||
        !read_registers(arguments.values, &sample, &error))
        return hl_say_error(&error);
    return hl_present(&presentation, hl_describe_ibs(&cpu, &sample, &error), &error);
}

const struct hl_command hl_command_decode_ibs = {
    .name = "decode ibs",
    .arguments = "[OPTIONS] REGISTER VALUE...",
    .summary = "name the fields of an AMD IBS register",
    .details = "Values are hex, with or without 0x. JSON and CSV say what each field means.\n"
               "\n"
               "  hwlens decode ibs --model zen4 ibs_op_data3 000001dc14d700a1\n"
               "  hwlens decode ibs --caps zen4_ibs_extensions,rmtsocket op_data2 0x213\n",
    .group = HL_GROUP_EVENTS,
    .run = run,
};
