#include "support/count_trial.h"

#include <math.h>

#include "count/literals.h"
#include "metric/planner.h"
#include "support/test.h"

static bool add_rows(void *table, const struct hl_results *results,
                     const struct hl_occasion *occasion, struct hl_error *error)
{
    (void)error;
    hl_result_table_add(table, COLUMNS, results, occasion);
    return true;
}

static bool end_interval(void *table, struct hl_error *error)
{
    (void)table;
    (void)error;
    return true;
}

/* Every event counts 1000 in each second of the fake's clock. */
static void count_steadily(struct fake_machine *fake, struct fake_event *event)
{
    event->count = fake->now / SECOND * 1000;
    event->time_enabled = event->time_running = fake->now;
}

struct trial trial_on(int model, int sockets, int cores)
{
    struct trial trial = {.fake = fake_machine_new(), .job = {.runs = 1, .time_limit = SECOND}};
    trial.fake->before_read = count_steadily;
    fake_x86(trial.fake, "GenuineIntel", 6, model, 3, false);
    fake_cpus(trial.fake, sockets, cores, 2);
    return trial;
}

struct trial server(const char *events)
{
    struct trial trial = trial_on(0x8f, 2, 4);
    trial.events = events;
    fake_pmu(trial.fake, "cpu", 4,
             FAKE_INTEL_FORMATS "; events/slots event=0x00,umask=0x4; "
                                "events/topdown-retiring event=0x00,umask=0x80");
    const char *const units[] = {"uncore_imc_0", "uncore_imc_1", "uncore_imc_2"};
    for (uint32_t i = 0; i < HL_COUNT(units); i++)
        fake_pmu(trial.fake, units[i], FIRST_IMC_TYPE + i,
                 UNCORE_FORMATS "; cpumask 0,4; events/cas_count_read event=0x05,umask=0xcf; "
                                "events/cas_count_read.scale 0.5; events/cas_count_read.unit MiB");
    return trial;
}

struct trial hybrid(const char *events)
{
    struct trial trial = trial_on(0x9a, 1, 8);
    trial.events = events;
    fake_pmu(trial.fake, "cpu_core", 4, FAKE_INTEL_FORMATS "; cpus 0-5");
    fake_pmu(trial.fake, "cpu_atom", ATOM_TYPE, FAKE_INTEL_FORMATS "; cpus 6-15");
    return trial;
}

void on_cpus(struct trial *trial, const char *cpus, enum hl_breakdown breakdown)
{
    assert_true(hl_cpu_list_parse(&trial->job.cpus, hl_span_of(cpus), &trial->error));
    trial->job.breakdown = breakdown;
}

void on_thread(struct trial *trial, pid_t thread)
{
    fake_file(trial->fake, "State:\tR", "proc/%d/status", (int)thread);
    assert_true(hl_array_push(&trial->job.threads, thread));
}

void run(struct trial *trial)
{
    struct hl_error error;
    struct hl_machine *machine = trial->fake->machine;
    struct hl_catalog *catalog = hl_catalog_open_file(NULL, &error);
    struct hl_encoder *encoder = hl_encoder_open(catalog, NULL, machine, &error);
    assert_succeeds(encoder, error);

    struct hl_metric_library library = {0};
    struct hl_metric_set metrics = {.context = hl_metric_context_make()};
    hl_literals_from_machine(&metrics.context, machine,
                             trial->job.cpus.count > 0 ? &trial->job.cpus : NULL);
    struct hl_metric_definition definition = {"m", trial->formula, .from_user = true};
    if (trial->formula)
        assert_succeeds(hl_metric_library_add(&library, &definition, &error) &&
                            hl_metric_set_add(&metrics, &library, "m", NULL, &error),
                        error);

    struct hl_plan plan;
    const char *faulty;
    struct hl_plan_request request = {encoder, hl_encoder_model(encoder), &trial->events,
                                      trial->events != NULL, &metrics};
    assert_succeeds(hl_plan_make(&plan, &request, &faulty, &error), error);

    struct hl_interrupts interrupts;
    trial->rows = hl_result_table_new(COLUMNS);
    struct hl_count_job job = trial->job;
    job.machine = machine;
    job.plan = &plan;
    job.metrics = &metrics;
    job.interrupts = &interrupts;
    job.sink = (struct hl_result_sink){add_rows, end_interval, trial->rows};
    assert_succeeds(hl_interrupts_begin(&interrupts, &error), error);
    trial->succeeded = hl_count(&job, &trial->outcome, &trial->error);
    hl_interrupts_end(&interrupts);

    hl_plan_free(&plan);
    hl_metric_set_free(&metrics);
    hl_metric_library_free(&library);
    hl_encoder_close(encoder);
    hl_catalog_close(catalog);
}

void finish(struct trial *trial)
{
    hl_table_free(trial->rows);
    hl_warnings_free(&trial->outcome.warnings);
    hl_array_free(&trial->job.cpus);
    hl_array_free(&trial->job.threads);
    fake_machine_free(trial->fake);
}

struct hl_value cell(const struct trial *trial, const char *name, size_t nth, const char *key)
{
    assert_succeeds(trial->succeeded, trial->error);
    for (size_t row = 0; row < trial->rows->row_count; row++) {
        if (strcmp(hl_table_get(trial->rows, row, "name").text, name) == 0 && nth-- == 0)
            return hl_table_get(trial->rows, row, key);
    }
    fail_msg("no such row of %s", name);
    return HL_NULL;
}

double number(const struct trial *trial, const char *name, size_t nth, const char *key)
{
    struct hl_value value = cell(trial, name, nth, key);
    return value.kind == HL_VALUE_NULL   ? NAN
           : value.kind == HL_VALUE_REAL ? value.real
                                         : (double)value.number;
}

void assert_near(double actual, double expected, int line)
{
    if (!(fabs(actual - expected) <= 1e-9 * fabs(expected)))
        fail_msg("line %d: %.17g is not %.17g", line, actual, expected);
}

const char *only_warning(const struct trial *trial)
{
    assert_int_equal(hl_warnings_count(&trial->outcome.warnings), 1);
    return hl_warnings_at(&trial->outcome.warnings, 0);
}
