#include "metric/check.h"

#include <string.h>

#include "metric/compile.h"
#include "metric/event_key.h"
#include "metric/program.h"

struct checker {
    struct hl_metric_library library;
    struct hl_metric_context context; /* knows no literal, so every branch stays */
    struct hl_encoder *encoder;
    struct hl_event_list events;
    struct hl_arena arena;
};

static bool check_event(struct checker *checker, const struct hl_metric_definition *metric,
                        const char *event, struct hl_error *error)
{
    const char *pmu = metric->pmu && hl_is_core_type(metric->pmu) ? metric->pmu : NULL;
    hl_event_list_clear(&checker->events);
    if (hl_encode_on(checker->encoder, pmu, event, &checker->events, error))
        return true;
    if (!strstr(error->message, event))
        hl_error_prefix(error, "%s", event);
    return false;
}

static bool check_entry(struct checker *checker, uint32_t entry, struct hl_error *error)
{
    hl_arena_reset(&checker->arena);
    const struct hl_program *program =
        hl_program_compile(&checker->library, entry, &checker->context, 0, &checker->arena, error);
    if (!program)
        return false;
    const struct hl_metric_definition *metric = &checker->library.entries.items[entry].definition;
    for (size_t at = 0; at < program->event_count; at++) {
        if (check_event(checker, metric, program->events[at], error))
            continue;
        if (at >= program->needed_event_count)
            hl_error_prefix(error, "its threshold");
        return false;
    }
    return true;
}

bool hl_metric_check_model(const struct hl_model *model, hl_metric_fault *report, void *data,
                           size_t *checked, struct hl_error *error)
{
    struct checker checker = {
        .context = hl_metric_context_make(),
        .encoder = hl_encoder_open(model->catalog, model, NULL, error),
    };
    if (!checker.encoder)
        return false;
    hl_metric_context_use_encoder(&checker.context, checker.encoder);
    bool done = hl_metric_library_add_model(&checker.library, model, error);
    *checked = checker.library.entries.count;
    for (uint32_t entry = 0; done && entry < checker.library.entries.count; entry++) {
        if (check_entry(&checker, entry, error))
            continue;
        done = error->kind != HL_ERROR_MEMORY;
        if (done && !report(data, &checker.library.entries.items[entry].definition, error->message))
            break;
    }
    hl_event_list_free(&checker.events);
    hl_encoder_close(checker.encoder);
    hl_metric_library_free(&checker.library);
    hl_arena_free(&checker.arena);
    return done;
}
