#include "render/doctor.h"

#include <string.h>

#include "cli/cpu_options.h"
#include "cli/messages.h"
#include "cli/present.h"
#include "doctor/examine.h"
#include "doctor/self_test.h"

static bool write_bundle(const struct hl_bundle *bundle, const char *path, struct hl_error *error)
{
    struct hl_output output;
    if (!hl_output_open(&output, path, -1, error))
        return false;
    hl_output_write(&output, bundle->bytes.data, bundle->bytes.size);
    if (!hl_output_close(&output, error))
        return false;
    hl_say("wrote %s (%zu KiB); it names no host or user, and has nothing of other processes", path,
           (bundle->bytes.size + 1023) / 1024);
    return true;
}

static int test(const struct hl_presentation *presentation, const char *bundle_path)
{
    struct hl_error error;
    struct hl_bundle bundle = {0};
    if (bundle_path)
        hl_bundle_start(&bundle);
    struct hl_table *table = hl_self_test(bundle_path ? &bundle : NULL, &error);
    bool has_bundle = table && bundle_path;
    bool disagrees = table && hl_table_fact(table, "disagreements").number > 0;
    int status = hl_present(presentation, table, &error);
    if (has_bundle && !write_bundle(&bundle, bundle_path, &error))
        status = hl_say_error(&error);
    hl_bundle_free(&bundle);
    if (disagrees)
        hl_say("some measurements are not what the workload must give; try again on an idle "
               "machine, and if they stay so, send us the file that --bundle FILE writes");
    return disagrees ? HL_EXIT_FAILED : status;
}

static int run(const struct hl_command *command, int argc, char **argv)
{
    struct hl_cpu_choice choice = {0};
    struct hl_presentation presentation = {0};
    bool self_test = false;
    const char *bundle_path = NULL;
    const struct hl_option options[] = {
        {0, "self-test", NULL, "run workloads of known behaviour, and show what agrees",
         .flag = &self_test},
        {0, "bundle", "FILE", "run the self-test, and keep what it met in a .tar.gz to send",
         .text = &bundle_path},
        HL_CPU_OPTIONS(&choice),
        HL_TABLE_OPTIONS(&presentation),
    };
    struct hl_arguments arguments = {argc, argv};
    if (!hl_parse_options(command, options, HL_COUNT(options), &arguments))
        return arguments.exit_status;
    if (bundle_path && strcmp(bundle_path, presentation.path ? presentation.path : "-") == 0)
        return hl_say_usage(command, "the bundle and the results need a file each");
    self_test |= bundle_path != NULL;
    if (self_test && (choice.model || choice.sysfs))
        return hl_say_usage(command,
                            "--self-test runs on this machine, so it takes no --model or --sysfs");
    if (self_test)
        return test(&presentation, bundle_path);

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
