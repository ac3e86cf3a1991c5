/* Saved counts in every form, through to their metrics. */
#include "fuzz/target.h"

#include "import/counts/job.h"
#include "metric/rows.h"
#include "render/counts.h"

static bool show(void *context, const struct hl_results *results,
                 const struct hl_occasion *occasion, struct hl_error *error)
{
    const unsigned columns =
        HL_RESULT_TIME | HL_RESULT_SCOPE | HL_RESULT_CGROUP | HL_RESULT_RUN | HL_RESULT_SPREAD;
    struct hl_table *table = hl_result_table_new(columns);
    hl_result_table_add(table, columns, results, occasion);
    if (!hl_table_finish(table, error))
        return false;
    hl_text_counts(context, columns, results, occasion);
    hl_table_free(table);
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct hl_error error;
    struct hl_output output = {.descriptor = -1};
    struct hl_metric_library library = {0};
    struct hl_catalog *catalog = hl_catalog_open_file(NULL, &error);
    struct hl_saved_job job = {fuzz_file(bytes, size), catalog, .library = &library,
                               .sink = {.add = show, .context = &output}};
    hl_saved_job_run(&job, &error);
    hl_saved_job_free(&job);
    hl_metric_library_free(&library);
    hl_catalog_close(catalog);
    hl_buffer_free(&output.text);
    return 0;
}
