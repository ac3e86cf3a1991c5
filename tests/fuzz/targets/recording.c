/* perf.data, through everything that reads it. The input's last byte chooses the command. */
#include "fuzz/target.h"

#include "analysis/diff.h"
#include "analysis/info.h"
#include "analysis/overview.h"
#include "analysis/panels/panels.h"
#include "analysis/report.h"
#include "analysis/sharing/sharing.h"
#include "render/dump/dump.h"
#include "render/export/export.h"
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

static void show(struct hl_table *table,
                 void (*render)(struct hl_output *, const struct hl_table *, size_t),
                 struct hl_output *output)
{
    if (table)
        render(output, table, 0);
    fuzz_render(table);
}

static void analyse(const struct hl_session *session, unsigned choice, struct hl_output *output)
{
    static hl_exporter *const exporters[] = {hl_export_csv, hl_export_jsonl, hl_export_folded,
                                             hl_export_pprof};
    struct hl_error error;
    struct hl_warnings warnings = {0};
    struct hl_report_options report = {.inclusive = true};
    hl_keys_parse(
        &report.keys,
        "mem,locality,srcline,callers,data,field,dcacheline,data_node,data_page_size,node,comm",
        &error);
    if (choice < 3)
        show(hl_overview(session, NULL, 10, &error), hl_render_overview, output);
    else if (choice < 6)
        show(hl_sharing(session, &(struct hl_sharing_options){.double_lines = choice == 3}, &error),
             hl_render_sharing, output);
    else if (choice < 9)
        show(hl_report(session, &report, &error), hl_render_report, output);
    else if (choice == 9)
        show(hl_panels(session, NULL, &error), hl_render_page, output);
    else if (choice == 10)
        fuzz_render(hl_diff(session, session, &(struct hl_diff_options){0}, &error));
    else
        exporters[choice % HL_COUNT(exporters)](
            &(struct hl_export){session, NULL, output, &warnings}, &error);
    hl_warnings_free(&warnings);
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
