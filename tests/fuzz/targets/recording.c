/* perf.data, through everything that reads it. The input's last byte chooses the command. */
#include "fuzz/target.h"

#include "analysis/annotate/table.h"
#include "analysis/diff/diff.h"
#include "analysis/keys/keys.h"
#include "analysis/open.h"
#include "analysis/results/info.h"
#include "analysis/sharing/table.h"
#include "dump/dump.h"
#include "export/export.h"
#include "render/annotation.h"
#include "render/diff.h"
#include "render/html/page.h"
#include "render/report.h"
#include "render/sharing.h"

static void dump(const char *path, bool json, struct hl_output *output)
{
    struct hl_error error;
    struct hl_warnings warnings = {0};
    struct hl_recording *recording = hl_recording_open(path, &error);
    if (!recording)
        return;
    if (hl_recording_scan(recording, &(struct hl_scan_options){.workers = 1}, &error))
        hl_dump(output, recording, &(struct hl_dump_options){.json = json, .workers = 1}, &warnings,
                &error);
    hl_warnings_free(&warnings);
    hl_recording_close(recording);
}

static void show_overview(struct hl_scan *scan, struct hl_output *output)
{
    struct hl_error error;
    const struct hl_overview *overview = hl_collect_overview(scan, 10);
    if (!hl_scan_run(scan, &error))
        return;
    hl_render_overview(output, overview);
    fuzz_render(hl_overview_table(overview, &error));
}

static void show_sharing(struct hl_scan *scan, bool double_lines, struct hl_output *output)
{
    struct hl_error error;
    const struct hl_sharing *sharing =
        hl_collect_sharing(scan, &(struct hl_sharing_options){.double_lines = double_lines});
    if (!hl_scan_run(scan, &error))
        return;
    hl_render_sharing(output, sharing);
    fuzz_render(hl_sharing_table(sharing, &error));
}

static void show_report(struct hl_scan *scan, struct hl_output *output)
{
    struct hl_error error;
    struct hl_report_options options = {.inclusive = true};
    hl_keys_parse(&options.keys,
                  "mem,locality,srcline,symoff,callers,data,field,dcacheline,data_node,"
                  "data_page_size,node,socket,time,comm",
                  &error);
    const struct hl_report *report = hl_collect_report(scan, &options);
    struct hl_table *table = hl_scan_run(scan, &error) ? hl_report_table(report, &error) : NULL;
    if (table)
        hl_render_report(output, report, table);
    fuzz_render(table);
}

static void show_page(struct hl_scan *scan, struct hl_output *output)
{
    struct hl_error error;
    const struct hl_page *page = hl_collect_page(scan, &(struct hl_page_options){0});
    struct hl_table *table = hl_scan_run(scan, &error) ? hl_page_table(page, &error) : NULL;
    if (table)
        hl_render_page(output, page, table);
    fuzz_render(table);
}

static void show_diff(const struct hl_session *session, struct hl_output *output)
{
    struct hl_error error;
    struct hl_diff diff = {0};
    struct hl_table *table =
        hl_compare_recordings(&diff, session, session, &(struct hl_diff_options){0}, &error);
    if (table)
        hl_render_diff(output, &diff, 0);
    fuzz_render(table);
    hl_diff_free(&diff);
}

static void show_annotation(struct hl_scan *scan, struct hl_output *output)
{
    struct hl_error error;
    const struct hl_sampled_functions *functions = hl_collect_sampled_functions(scan, 1);
    struct hl_annotation *annotation =
        hl_scan_run(scan, &error)
            ? hl_annotate(functions, &(struct hl_annotation_options){0}, &error)
            : NULL;
    if (annotation) {
        hl_render_annotation(output, annotation, 1);
        fuzz_render(hl_annotation_table(annotation, 0, &error));
    }
    hl_annotation_free(annotation);
}

static void analyse(const struct hl_session *session, unsigned choice, struct hl_output *output)
{
    static hl_exporter *const exporters[] = {hl_export_csv, hl_export_jsonl, hl_export_folded,
                                             hl_export_pprof};
    struct hl_error error;
    struct hl_scan *scan = hl_scan_new(session, NULL);
    if (choice < 3)
        show_overview(scan, output);
    else if (choice < 6)
        show_sharing(scan, choice == 3, output);
    else if (choice < 8)
        show_report(scan, output);
    else if (choice == 8)
        show_annotation(scan, output);
    else if (choice == 9)
        show_page(scan, output);
    else if (choice == 10)
        show_diff(session, output);
    else
        exporters[choice % HL_COUNT(exporters)](scan, output, &error);
    hl_scan_free(scan);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size == 0)
        return 0;
    struct hl_error error;
    struct hl_output output = {.descriptor = -1};
    const char *path = fuzz_file(bytes, size - 1);
    unsigned choice = bytes[size - 1] % 20;
    if (choice == 19) {
        fuzz_render(hl_recording_info(path, 1, NULL, &error));
    } else if (choice >= 15) {
        dump(path, choice % 2, &output);
    } else {
        /* No binary is under this folder, so the input's paths lead nowhere. */
        struct hl_session *session = hl_session_open(
            &(struct hl_session_options){path, "/proc/self/fdinfo", .workers = 1}, &error);
        if (session)
            analyse(session, choice, &output);
        hl_session_close(session);
    }
    hl_buffer_free(&output.text);
    return 0;
}
