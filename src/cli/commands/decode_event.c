#include "base/text.h"
#include "cli/cpu_options.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "event/decode.h"
#include "sample/pasted.h"

/* perf writes a raw event as r1d1. */
static bool parse_config(const char *text, uint64_t *config, struct hl_error *error)
{
    return hl_parse_pasted_hex(hl_span_of(text + (text[0] == 'r' && text[1])), config, error);
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_cpu_choice cpu_options = {0};
    struct hl_presentation presentation = {0};
    struct hl_raw_event raw = {0};
    const struct hl_option options[] = {
        {0, "pmu", "PMU", "look on this PMU alone, such as uncore_imc", .text = &raw.pmu},
        HL_CPU_OPTIONS(&cpu_options),
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv, .fewest_operands = 1, .most_operands = 2};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;

    struct hl_error error;
    struct hl_cpu cpu;
    raw.has_config1 = arguments.count > 1;
    if (!parse_config(arguments.values[0], &raw.config, &error) ||
        (raw.has_config1 && !parse_config(arguments.values[1], &raw.config1, &error)) ||
        !hl_cpu_open(&cpu_options, &cpu, &error))
        return hl_say_error(&error);
    struct hl_table *table = hl_decode_event(cpu.encoder, raw, &error);
    int status = hl_present(&presentation, hl_cpu_check(&cpu, table, &error), &error);
    hl_cpu_close(&cpu);
    return status;
}

const struct hl_command hl_command_decode_event = {
    .name = "decode event",
    .arguments = "[OPTIONS] CONFIG [CONFIG1]",
    .summary = "name a raw event code",
    .details = "Numbers are hex, with or without 0x or perf's r.\n"
               "\n"
               "  hwlens decode event --model spr 0x1d1\n"
               "  hwlens decode event --model spr 0x12a 0x10001\n",
    .group = HL_GROUP_EVENTS,
    .run = run,
};
