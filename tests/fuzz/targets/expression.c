/* Formulas, as -M and --metric-file take them, compiled and evaluated. */
#include "fuzz/target.h"

#include "import/metric_file.h"
#include "metric/evaluator.h"
#include "metric/selection.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const struct hl_counter counters[] = {
        {"a"}, {"cycles"}, {"cpu_core/b/"}, {"cpu_atom/b/"}};
    static const struct hl_reading readings[] = {{HL_READING_COUNTED, 6, .coverage = 1},
                                                 {HL_READING_COUNTED},
                                                 {HL_READING_COUNTED, 1e19, .coverage = 0.5},
                                                 {HL_READING_NOT_COUNTED}};
    struct hl_error error;
    struct hl_metric_library library = {0};
    struct hl_metric_set set = {.context = hl_metric_context_make()};
    struct hl_string_list names = {0};
    set.context.cpuid = "0x00000000410fd490";
    if (size % 2)
        hl_metric_file_read(fuzz_file(bytes, size), &library, NULL, &error);
    else
        hl_metric_selection_parse(&library, fuzz_text(bytes, size), &names, &error);
    hl_metric_set_add(&set, &library, NULL, NULL, &error);

    struct hl_evaluator *evaluator =
        hl_evaluator_new(&set, counters, HL_COUNT(counters), 0, &error);
    struct hl_occasion occasion = hl_occasion_make();
    struct hl_results results;
    if (evaluator)
        hl_evaluator_run(evaluator, readings, &occasion, &results, &error);
    hl_evaluator_free(evaluator);
    hl_array_free(&names);
    hl_metric_set_free(&set);
    hl_metric_library_free(&library);
    return 0;
}
