/*
 * Counts on a POWER10's real kernel driver, and prints what happened for test_power10.py to judge.
 * The arguments are metrics or groups of them.
 */
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "count/job.h"
#include "count/literals.h"
#include "count/open.h"
#include "guest.h"
#include "machine/identity.h"
#include "metric/model.h"
#include "metric/planner.h"

struct guest {
    struct hl_machine *machine;
    struct hl_model model;
    struct hl_encoder *encoder;
    struct hl_metric_library library;
    struct hl_metric_set metrics;
};

static struct hl_plan make_plan(struct guest *guest, const char *events, bool with_metrics)
{
    struct hl_plan plan;
    const char *faulty;
    struct hl_plan_request request = {guest->encoder, &guest->model, &events, events != NULL,
                                      with_metrics ? &guest->metrics : NULL};
    require(hl_plan_make(&plan, &request, &faulty, &error));
    return plan;
}

/* Asks the driver directly, since the counters would split a group that it refuses. */
static int try_group(struct guest *guest, const struct hl_plan *plan,
                     const struct hl_index_list *members)
{
    int descriptors[HL_MOST_GROUP_MEMBERS];
    size_t opened = 0;
    int refusal = 0;
    while (refusal == 0 && opened < members->count) {
        struct hl_perf_attr attr = hl_plan_unit(plan, members->items[opened], 0)->attr;
        attr.disabled = opened == 0;
        descriptors[opened] = hl_machine_open_event(
            guest->machine, &attr, (struct hl_attachment){0, -1}, opened > 0 ? descriptors[0] : -1);
        if (descriptors[opened] < 0)
            refusal = errno;
        else
            opened++;
    }
    while (opened > 0)
        hl_machine_close_event(guest->machine, descriptors[--opened]);
    return refusal;
}

static void try_planned_groups(struct guest *guest)
{
    struct hl_plan plan = make_plan(guest, NULL, true);
    for (size_t i = 0; i < plan.groups.count; i++) {
        const struct hl_index_list *members = &plan.groups.items[i].members;
        printf("group %d", try_group(guest, &plan, members));
        for (size_t j = 0; j < members->count; j++)
            printf(" %s", plan.events.items[members->items[j]].name);
        putchar('\n');
    }
    hl_plan_free(&plan);
}

static uint64_t next_random(uint64_t *seed)
{
    *seed = hl_hash_mix(*seed, 1);
    return *seed >> 8;
}

/* Any PMC and unit, now and then with a selector that a group must agree on. */
static void add_random_event(struct hl_buffer *text, uint64_t *seed, unsigned position)
{
    static const uint64_t selectors[] = {
        1 << 9, 1 << 20, 2 << 20, 1 << 8 | 1 << 24, 1 << 8 | 2 << 24, UINT64_C(1) << 40,
    };
    static const uint64_t units[] = {0x0, 0x4, 0x6, 0x8, 0xc};
    uint64_t code = 0x40 + 2 * position;
    code |= next_random(seed) % 2 ? 0 : (1 + next_random(seed) % 4) << 16;
    code |= units[next_random(seed) % HL_COUNT(units)] << 12;
    code |= next_random(seed) % 4 ? 0 : selectors[next_random(seed) % HL_COUNT(selectors)];
    if (position < 2 && next_random(seed) % 2)
        code = position == 0 ? 0x500fa : 0x600f4;
    hl_buffer_format(text, "%sr%" PRIx64, position > 0 ? "," : "", code);
}

/* The planner's verdict beside the driver's. */
static void try_random_groups(struct guest *guest)
{
    uint64_t seed = 10;
    for (int round = 0; round < 300; round++) {
        struct hl_buffer text = {0};
        for (unsigned i = 0, size = 2 + next_random(&seed) % 5; i < size; i++)
            add_random_event(&text, &seed, i);
        struct hl_plan plan = make_plan(guest, hl_buffer_string(&text), false);
        size_t all[] = {0, 1, 2, 3, 4, 5};
        printf("verdict %d %d %s\n", plan.groups.count == 1,
               try_group(guest, &plan, &(struct hl_index_list){all, plan.events.count}) == 0,
               text.data);
        hl_plan_free(&plan);
        hl_buffer_free(&text);
    }
}

static bool print_results(void *label, const struct hl_results *results,
                          const struct hl_occasion *occasion, struct hl_error *unused)
{
    (void)occasion;
    (void)unused;
    for (size_t i = 0; i < results->count; i++) {
        const struct hl_result *result = &results->items[i];
        printf("%s %s %s %d %.17g %g\n", (const char *)label, result->metric ? "metric" : "event",
               result->name, result->reading.state == HL_READING_COUNTED, result->reading.value,
               result->reading.coverage);
    }
    return true;
}

static bool end_interval(void *label, struct hl_error *unused)
{
    (void)label;
    (void)unused;
    return true;
}

static void count_region(struct guest *guest)
{
    struct hl_plan plan = make_plan(guest, "instructions:u,cycles:u", false);
    struct hl_target target = {0};
    struct hl_counters *counters = hl_counters_new(guest->machine, &plan, 0, &error);
    require(counters && hl_target_add_thread(&target, guest->machine, 0, &error) &&
            hl_counters_open(counters, &target, HL_EVERY_PASS, &error) &&
            hl_counters_start(counters, &error));
    spin();
    const struct hl_raw_counts *tallies = hl_counters_read(counters, &error);
    require(tallies);
    struct hl_reading readings[2];
    hl_counters_sum(counters, NULL, tallies->items, readings);
    printf("region %" PRIu64 " %" PRIu64 "\n", readings[0].whole, readings[1].whole);
    hl_counters_free(counters);
    hl_target_free(&target);
    hl_plan_free(&plan);
}

static void count_command_in_passes(struct guest *guest)
{
    static char program[] = "/program";
    static char label[] = "passes";
    struct hl_plan plan = make_plan(guest, NULL, true);
    struct hl_interrupts interrupts;
    struct hl_count_job job = {
        .machine = guest->machine,
        .plan = &plan,
        .metrics = &guest->metrics,
        .inherit = true,
        .command = (char *const[]){program, NULL},
        .interrupts = &interrupts,
        .runs = 1,
        .in_passes = true,
        .sink = {print_results, end_interval, label},
    };
    struct hl_count_outcome outcome = {0};
    fflush(stdout);
    require(hl_interrupts_begin(&interrupts, &error) && hl_count(&job, &outcome, &error));
    hl_interrupts_end(&interrupts);
    for (size_t i = 0; i < hl_warnings_count(&outcome.warnings); i++)
        printf("warning %s\n", hl_warnings_at(&outcome.warnings, i));
    hl_warnings_free(&outcome.warnings);
    hl_plan_free(&plan);
}

int main(int argc, char **argv)
{
    if (argc == 1) {
        spin();
        return 0;
    }
    struct guest guest = {.metrics = {.context = hl_metric_context_make()}};
    struct hl_catalog *catalog = hl_catalog_open_file(NULL, &error);
    guest.machine = hl_machine_open(NULL, &error);
    require(catalog && guest.machine);
    hl_model_of_cpu(catalog, hl_machine_identity(guest.machine)->cpuid, &guest.model);
    printf("model %s\n", guest.model.name);

    guest.encoder = hl_encoder_open(catalog, &guest.model, guest.machine, &error);
    require(guest.encoder && hl_metric_library_add_model(&guest.library, &guest.model, &error));
    hl_literals_from_machine(&guest.metrics.context, guest.machine, NULL);
    for (int i = 1; i < argc; i++)
        require(hl_metric_set_add(&guest.metrics, &guest.library, argv[i], NULL, &error));

    try_planned_groups(&guest);
    try_random_groups(&guest);
    count_region(&guest);
    count_command_in_passes(&guest);
    return 0;
}
