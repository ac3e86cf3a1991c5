#include "render/doctor.h"
#include "cli/cpu_options.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "doctor/examine.h"
#include "doctor/self_test.h"

static int test(const struct hl_presentation *presentation)
{
    struct hl_error error;
    struct hl_table *table = hl_self_test(&error);
    bool disagrees = table && hl_table_fact(table, "disagreements").number > 0;
    int status = hl_present(presentation, table, &error);
    if (disagrees)
        hl_say("some measurements are not what the workload must give; try again on an idle "
               "machine, and report it if they stay so");
    return disagrees ? HL_EXIT_FAILED : status;
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_cpu_choice choice = {0};
    struct hl_presentation presentation = {0};
    bool self_test = false;
    const struct hl_option options[] = {
        {0, "self-test", NULL, "run workloads of known behaviour, and show what agrees",
         .flag = &self_test},
        HL_CPU_OPTIONS(&choice),
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;
    if (self_test && (choice.model || choice.sysfs))
        return hl_say_usage(command,
                            "--self-test runs on this machine, so it takes no --model or --sysfs");
    if (self_test)
        return test(&presentation);

    struct hl_error error;
    struct hl_cpu cpu;
    if (!hl_cpu_open(&choice, &cpu, &error))
        return hl_say_error(&error);
    struct hl_table *table = hl_examine(&cpu, &error);
    hl_cpu_close(&cpu);
    presentation.render_text = hl_render_examination;
    return hl_present(&presentation, table, &error);
}

const struct hl_command hl_command_doctor = {
    .name = "doctor",
    .arguments = "[OPTIONS]",
    .summary = "show what this machine can measure, why not more, and the remedy",
    .details = "It changes no setting.\n",
    .group = HL_GROUP_SETUP,
    .run = run,
};
