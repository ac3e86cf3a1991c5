#include "analysis/annotate/annotation.h"

#include "symbols/code.h"

static void warn_of_gaps(struct hl_annotation *annotation, const struct hl_listing *listing)
{
    const struct hl_sampled_function *function = listing->function;
    const struct hl_session *session = annotation->scan->session;
    const struct hl_measure *measure = &session->measures[function->event];
    const struct hl_code *code = function->binary ? hl_object_code(function->binary) : NULL;
    if (!code || !code->architecture->format)
        hl_warn(&annotation->warnings, "only sampled addresses are listed for %s: %s",
                function->dso,
                code ? "hwlens has no disassembler for its architecture"
                     : "its code is not here, or cannot be decoded");
    else if (listing->lines.count == 0)
        hl_warn(&annotation->warnings,
                "%s has no line information, so only instructions are listed; build it with -g",
                function->dso);
    if (!measure->source->ip_accuracy && measure->kind != HL_MEASURE_PAGE_FAULTS &&
        measure->ip_accuracy != HL_IP_EXACT)
        hl_warn(&annotation->warnings, "a sample of %s lies %s the instruction that caused it",
                hl_session_event_name(session, function->event),
                measure->ip_accuracy == HL_IP_NEXT ? "just after" : "some way after");
}

static int compare_listings(const void *left_pointer, const void *right_pointer)
{
    const struct hl_listing *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(left->function->event, right->function->event);
    order = order != 0 ? order : HL_COMPARE(right->cost.weight, left->cost.weight);
    return order != 0 ? order : HL_COMPARE(left->function, right->function);
}

static bool add_listings(struct hl_annotation *annotation, const struct hl_listing_context *context,
                         const struct hl_chosen_functions *chosen)
{
    if (!hl_array_reserve(&annotation->listings, chosen->count))
        return false;
    for (size_t at = 0; at < chosen->count; at++) {
        struct hl_listing *listing = &annotation->listings.items[annotation->listings.count++];
        if (!hl_listing_make(listing, context, chosen->items[at]))
            return false;
        warn_of_gaps(annotation, listing);
    }
    hl_array_sort(&annotation->listings, compare_listings);
    return !annotation->source_files.failed;
}

struct hl_annotation *hl_annotate(const struct hl_sampled_functions *functions,
                                  const struct hl_annotation_options *options,
                                  struct hl_error *error)
{
    struct hl_annotation *annotation = calloc(1, sizeof(*annotation));
    if (!annotation) {
        hl_error_set_memory(error);
        return NULL;
    }
    annotation->scan = functions->collector.scan;
    annotation->source_files =
        (struct hl_source_files){options->source_folders, &annotation->warnings};
    const struct hl_listing_context context = {
        functions, options->hides_source ? NULL : &annotation->source_files, &annotation->arena};
    struct hl_chosen_functions chosen = {0};
    bool done = options->function
                    ? hl_array_push(&chosen, (struct hl_chosen_function){options->function}) ||
                          hl_fail_memory(error)
                    : hl_choose_functions(functions, options->name, &chosen, error);
    done = done && (add_listings(annotation, &context, &chosen) || hl_fail_memory(error));
    hl_array_free(&chosen);
    if (done)
        return annotation;
    hl_annotation_free(annotation);
    return NULL;
}

void hl_annotation_free(struct hl_annotation *annotation)
{
    if (!annotation)
        return;
    for (size_t at = 0; at < annotation->listings.count; at++)
        hl_listing_free(&annotation->listings.items[at]);
    hl_array_free(&annotation->listings);
    hl_source_files_free(&annotation->source_files);
    hl_warnings_free(&annotation->warnings);
    hl_arena_free(&annotation->arena);
    free(annotation);
}

struct ranked {
    uint64_t weight;
    size_t index;
};

static int compare_ranked(const void *left_pointer, const void *right_pointer)
{
    const struct ranked *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->weight, left->weight);
    return order != 0 ? order : HL_COMPARE(left->index, right->index);
}

bool hl_mark_costliest(const struct hl_listing *listing, size_t top, bool *marks)
{
    HL_ARRAY(struct ranked) ranks = {0};
    if (!hl_array_reserve(&ranks, listing->instructions.count))
        return false;
    for (size_t at = 0; at < listing->instructions.count; at++)
        ranks.items[ranks.count++] =
            (struct ranked){listing->instructions.items[at].cost.weight, at};
    hl_array_sort(&ranks, compare_ranked);
    for (size_t at = 0; at < HL_MIN(top, ranks.count); at++)
        marks[ranks.items[at].index] = true;
    hl_array_free(&ranks);
    return true;
}
