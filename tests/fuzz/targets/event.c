/* Event strings, on a few CPUs. */
#include "fuzz/target.h"

#include "catalog/layers.h"
#include "event/request.h"
#include "event/rows.h"
#include "metric/plan.h"
#include "metric/planner.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *const models[] = {"sapphirerapids", "alderlake", "broadwellx",
                                         "amdzen5",        "power10",   "neoverse-n2"};
    struct hl_error error;
    struct hl_model model;
    struct hl_event_list list = {0};
    struct hl_plan plan;
    const char *text = fuzz_text(bytes, size), *faulty;
    struct hl_catalog *catalog = hl_catalog_open_file(NULL, &error);
    hl_model_find(catalog, text, &model, &error);
    hl_model_find(catalog, models[size % HL_COUNT(models)], &model, &error);
    struct hl_encoder *encoder = hl_encoder_open(catalog, &model, NULL, &error);

    struct hl_table *table = hl_encoding_table_new();
    if (hl_encode(encoder, text, &list, &error))
        hl_encoding_table_add(table, text, &list);
    else
        hl_encoding_table_add_failure(table, text, &error);
    fuzz_render(table);
    if (list.events.count > 0 && list.events.count < 40) {
        hl_plan_make(&plan, &(struct hl_plan_request){encoder, &model, &text, 1}, &faulty, &error);
        hl_plan_free(&plan);
    }
    hl_event_list_free(&list);
    hl_encoder_close(encoder);
    hl_catalog_close(catalog);
    return 0;
}
