#include "analysis/advice/rules/cxl.h"

#define GAIN 0.5

enum { MOST_NAMED = 3 };

struct far_object {
    const struct hl_suspect *suspect;
    double percent, per_byte; /* the latter is 0 without a size */
    uint64_t in_cxl, in_pmem;
};

static struct far_object measure(const struct hl_suspect *suspect)
{
    struct far_object object = {suspect};
    for (size_t at = 0; at < suspect->accesses.count; at++) {
        const struct hl_kept_access *access = suspect->accesses.items[at];
        enum hl_level level = hl_source_level(access->source);
        object.in_cxl += level == HL_LEVEL_CXL ? access->sample.weight : 0;
        object.in_pmem += level == HL_LEVEL_PMEM ? access->sample.weight : 0;
    }
    object.percent = hl_kept_percent(suspect, object.in_cxl + object.in_pmem);
    object.per_byte = suspect->bytes > 0 ? object.percent / (double)suspect->bytes : 0;
    return object;
}

static int compare_objects(const void *left_pointer, const void *right_pointer)
{
    const struct far_object *left = left_pointer, *right = right_pointer;
    int order = HL_COMPARE(right->per_byte, left->per_byte);
    return order != 0 ? order : HL_COMPARE(left->suspect, right->suspect);
}

static bool advise(const struct hl_advice_evidence *evidence, struct hl_advice_items *items,
                   const struct far_object *objects, size_t count)
{
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "%s memory serves %.0f%% of its cost",
                     objects->in_cxl >= objects->in_pmem ? "CXL" : "Persistent",
                     hl_percent(objects->in_cxl + objects->in_pmem, objects->suspect->kept_weight));
    hl_add_cost_per_size(&text, objects->suspect, objects->percent);
    hl_buffer_add_text(&text, ". Move it to local DRAM (mbind, numactl --membind).");
    for (size_t at = 1; at < HL_MIN(count, MOST_NAMED); at++) {
        hl_buffer_format(&text, "%s %s, with %.0f%%",
                         at == 1 ? " Next by cost for each byte:" : "; then",
                         objects[at].suspect->name, objects[at].percent);
        hl_add_cost_per_size(&text, objects[at].suspect, objects[at].percent);
    }
    hl_buffer_add_text(&text, count > 1 ? "." : "");
    return hl_propose(evidence, items,
                      hl_advice_on(objects->suspect, "placement", objects->percent, GAIN), &text);
}

bool hl_advise_cxl(const struct hl_advice_evidence *evidence, struct hl_advice_items *items)
{
    HL_ARRAY(struct far_object) objects = {0};
    bool done = true;
    for (size_t at = 0; done && evidence->is_measured && at < evidence->suspects.count; at++) {
        struct far_object object = measure(&evidence->suspects.items[at]);
        done = object.percent < HL_LEAST_ADVISED_PERCENT || hl_array_push(&objects, object);
    }
    hl_array_sort(&objects, compare_objects);
    done = done && (objects.count == 0 || advise(evidence, items, objects.items, objects.count));
    hl_array_free(&objects);
    return done;
}
