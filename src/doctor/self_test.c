/* Goes through the public functions, so it tests what a user's program would get. */
#include "doctor/self_test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "api/counter.h"
#include "base/file.h"
#include "doctor/examine.h"
#include "doctor/machine_copy.h"
#include "machine/identity.h"
#include "perfdata/extension.h"
#include "profile/sampler.h"
#include "sample/data_source_level.h"

enum { STEPS = 4000000, PAGES = 4096, SMALL_WORDS = 1 << 10, LARGE_WORDS = 1 << 26, NOPS = 32 };

#ifdef __s390__
#define NOP "bcr 0,0\n"
#else
#define NOP "nop\n"
#endif

struct trial {
    struct hl_table *table;
    uint32_t *small, *large; /* each word holds the place of the next */
    uint64_t disagreements;
    struct hl_bundle *bundle; /* may be NULL */
};

static struct hl_cpu_choice begin_step(const struct trial *trial, const char *step)
{
    if (!trial->bundle)
        return (struct hl_cpu_choice){0};
    trial->bundle->step = step;
    return (struct hl_cpu_choice){.observer = &trial->bundle->observer};
}

/* Volatile counters keep each step one turn of a loop, whatever the optimiser does. */
static void spin(const struct trial *trial)
{
    (void)trial;
    for (volatile unsigned step = 0; step < STEPS; step++)
        __asm__ volatile("");
}

static void spin_with_nops(const struct trial *trial)
{
    (void)trial;
    for (volatile unsigned step = 0; step < STEPS; step++)
        __asm__ volatile(".rept 32\n" NOP ".endr");
}

static void touch_pages(const struct trial *trial)
{
    (void)trial;
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return;
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t at = 0; at < PAGES; at++)
        memory[at * page] = 1;
    munmap((void *)memory, PAGES * page);
}

__attribute__((no_sanitize("address", "undefined", "thread"))) static void
chase(const volatile uint32_t *words)
{
    uint32_t place = 0;
    for (unsigned step = 0; step < STEPS; step++)
        place = words[place];
}

static void chase_small(const struct trial *trial)
{
    chase(trial->small);
}

static void chase_large(const struct trial *trial)
{
    chase(trial->large);
}

/* One cycle through all places, by a generator of full period. */
static uint32_t *make_cycle(uint32_t count)
{
    uint32_t *words = malloc(count * sizeof(*words));
    for (uint32_t at = 0; words && at < count; at++)
        words[at] = (at * 1664525 + 1013904223) % count;
    return words;
}

static void judge(struct trial *trial, const char *check, double measured, double least,
                  double most, const char *why_not)
{
    bool agrees = measured >= least && measured <= most;
    trial->disagreements += !isnan(measured) && !agrees;
    hl_table_add(trial->table,
                 hl_text(isnan(measured) ? "not available"
                         : agrees        ? "agrees"
                                         : "DISAGREES"),
                 hl_text(check), hl_real(measured), hl_real(least), hl_real(most),
                 hl_text(isnan(measured) ? why_not : NULL));
}

/* NaN, with the reason in the error's message, when it cannot be counted. */
static double count(const struct trial *trial, const char *event,
                    void (*work)(const struct trial *), struct hwlens_error *error)
{
    struct hl_cpu_choice cpu = begin_step(trial, event);
    struct hwlens_counter *counter = hl_api_counter_open(
        &(struct hwlens_counter_options){sizeof(struct hwlens_counter_options), event}, &cpu,
        error);
    if (!counter)
        return NAN;
    hwlens_region_begin(counter, "work", error);
    work(trial);
    hwlens_region_end(counter, "work", error);
    struct hwlens_table *results = hwlens_counter_results(counter, error);
    /* On a hybrid CPU the total comes last. */
    size_t row = hwlens_table_rows(results) - 1;
    double value = hwlens_table_number(results, row, "value");
    const char *note = hwlens_table_text(results, row, "note");
    if (results)
        snprintf(error->message, sizeof(error->message), "%s", note ? note : "");
    hwlens_table_free(results);
    hwlens_counter_close(counter);
    return value;
}

static void test_counting(struct trial *trial)
{
    struct hwlens_error error;
    judge(trial, "page faults for each new page",
          count(trial, "page-faults:u", touch_pages, &error) / PAGES, 1, 1.2, error.message);
    double plain = count(trial, "instructions:u", spin, &error);
    judge(trial, "instructions for each added nop",
          (count(trial, "instructions:u", spin_with_nops, &error) - plain) / STEPS / NOPS, 0.98,
          1.02, error.message);
    judge(trial, "branches for each turn of a loop",
          count(trial, "branches:u", spin, &error) / STEPS, 0.98, 1.02, error.message);
    judge(trial, "L1 misses for each load from 4 KiB",
          count(trial, "L1-dcache-load-misses:u", chase_small, &error) / STEPS, 0, 0.02,
          error.message);
    judge(trial, "L1 misses for each load from 256 MiB",
          count(trial, "L1-dcache-load-misses:u", chase_large, &error) / STEPS, 0.9, 5,
          error.message);
}

struct hits {
    const struct trial *trial;
    double weight, on_large, with_level, beyond_l2;
};

static int note_sample(const struct hwlens_sample *sample, void *context)
{
    struct hits *hits = context;
    hits->weight += (double)sample->weight;
    if (sample->address - (uintptr_t)hits->trial->large >= LARGE_WORDS * sizeof(uint32_t))
        return 0;
    hits->on_large += (double)sample->weight;
    enum hl_level level = hl_source_level(sample->data_source);
    hits->with_level += level != HL_LEVEL_UNKNOWN;
    hits->beyond_l2 += level != HL_LEVEL_UNKNOWN && level > HL_LEVEL_L2;
    return 0;
}

/* Unlike a plain chase, this leaves the timer a register that still holds the address. */
__attribute__((no_sanitize("address", "undefined", "thread"))) static void
gather_large(const struct trial *trial)
{
    const volatile uint32_t *words = trial->large;
    for (uint32_t step = 0, place = 0; step < 8 * STEPS; step++) {
        place = place * 1664525 + 1013904223;
        (void)words[place / (UINT32_MAX / LARGE_WORDS + 1)];
    }
}

/* Also one that cannot be read, which is the most telling. */
static void add_recording(struct hl_bundle *bundle, const char *source, const char *path)
{
    char name[64];
    struct hl_buffer bytes = {0};
    struct hl_error ignored;
    snprintf(name, sizeof(name), "%s.data", source);
    bundle->failed |= !hl_read_file(path, SIZE_MAX / 2, &bytes, &ignored);
    hl_bundle_add(bundle, name, bytes.data, bytes.size);
    hl_buffer_free(&bytes);
}

static struct hits sample(const struct trial *trial, const char *source, struct hwlens_error *error)
{
    struct hits hits = {trial};
    char path[sizeof("/proc/self/fd/2147483647")];
    int file = memfd_create("hwlens-self-test", MFD_CLOEXEC);
    snprintf(path, sizeof(path), "/proc/self/fd/%d", file);
    snprintf(error->message, sizeof(error->message), "no sample tells");
    struct hl_cpu_choice cpu = begin_step(trial, source);
    struct hwlens_sampler *sampler = hl_api_sampler_start(
        &(struct hwlens_sampler_options){sizeof(struct hwlens_sampler_options), path, source}, &cpu,
        true, error);
    if (sampler)
        gather_large(trial);
    struct hwlens_recording *recording = sampler && hwlens_sampler_stop(sampler, error) == HWLENS_OK
                                             ? hwlens_recording_open(path, NULL, error)
                                             : NULL;
    /* A source that opens and then gives nothing is wrong, not absent. */
    if (recording && hwlens_each_sample(recording, note_sample, &hits, error) == HWLENS_OK)
        hits.weight = fmax(hits.weight, 1);
    if (sampler && trial->bundle)
        add_recording(trial->bundle, source, path);
    hwlens_recording_close(recording);
    close(file);
    return hits;
}

static void test_sampling(struct trial *trial)
{
    struct hwlens_error error;
    struct hits hits = sample(trial, HL_SAMPLED_BY_HARDWARE, &error);
    judge(trial, "share of sampled cost on the array that is read", hits.on_large / hits.weight,
          0.7, 1, error.message);
    judge(trial, "share of its loads served beyond L2", hits.beyond_l2 / hits.with_level, 0.7, 1,
          error.message);
    hits = sample(trial, HL_SAMPLED_BY_TIMER, &error);
    judge(trial, "share of timer samples on that array", hits.on_large / hits.weight, 0.7, 1,
          error.message);
}

/* The notes are left out, since an error may name a folder. The log has their causes. */
static void add_summary(const struct trial *trial, struct hl_machine *machine)
{
    static const struct hl_column columns[] = {
        {"result"}, {"check"}, {"measured"}, {"least"}, {"most"}};
    struct hl_table *table = hl_table_new(columns, HL_COUNT(columns));
    for (size_t row = 0; row < trial->table->row_count; row++)
        hl_table_add_row(table, hl_table_row(trial->table, row), HL_COUNT(columns));
    const struct hl_identity *identity = hl_machine_identity(machine);
    const struct {
        const char *key;
        struct hl_value value;
    } facts[] = {
        {"bundle", hl_unsigned(HL_BUNDLE_VERSION)},
        {"hwlens", hl_text(HWLENS_VERSION)},
        {"kernel", hl_text(hl_machine_release(machine))},
        {"architecture", hl_text(identity->architecture)},
        {"cpuid", hl_text(identity->cpuid)},
        {"cpu", hl_text(identity->description)},
        {"hypervisor", hl_text(identity->hypervisor)},
        {"array_start", hl_hex((uintptr_t)trial->large)},
        {"array_bytes", hl_unsigned(LARGE_WORDS * sizeof(*trial->large))},
    };
    for (size_t at = 0; at < HL_COUNT(facts); at++)
        hl_table_add_fact(table, (struct hl_column){facts[at].key}, facts[at].value);
    hl_bundle_add_table(trial->bundle, "bundle.json", table);
    hl_table_free(table);
}

static bool fill_bundle(const struct trial *trial, struct hl_error *error)
{
    struct hl_cpu_choice choice = begin_step(trial, "doctor");
    struct hl_cpu cpu;
    if (!hl_cpu_load(&choice, &cpu, NULL, error))
        return false;
    struct hl_table *abilities = hl_try_events(&cpu, error);
    add_summary(trial, cpu.machine);
    hl_bundle_add_table(trial->bundle, "doctor.json", abilities);
    hl_bundle_add_machine(trial->bundle, cpu.machine);
    hl_table_free(abilities);
    hl_cpu_close(&cpu);
    return hl_bundle_finish(trial->bundle, error);
}

struct hl_table *hl_self_test(struct hl_bundle *bundle, struct hl_error *error)
{
    static const struct hl_column columns[] = {
        {"result", "Result"},     {"check", "Check"},
        {"measured", "Measured"}, {"least", "From"},
        {"most", "To"},           {"note", "Note", HL_COLUMN_OPTIONAL | HL_COLUMN_ELASTIC},
    };
    struct trial trial = {hl_table_new(columns, HL_COUNT(columns)), make_cycle(SMALL_WORDS),
                          make_cycle(LARGE_WORDS), .bundle = bundle};
    if (trial.small && trial.large) {
        test_counting(&trial);
        test_sampling(&trial);
    } else if (trial.table) {
        trial.table->failed = true;
    }
    hl_table_add_fact(trial.table, (struct hl_column){"disagreements", NULL, HL_COLUMN_DATA_ONLY},
                      hl_unsigned(trial.disagreements));
    trial.table = hl_table_finish(trial.table, error);
    if (trial.table && bundle && !fill_bundle(&trial, error)) {
        hl_table_free(trial.table);
        trial.table = NULL;
    }
    free(trial.small);
    free(trial.large);
    return trial.table;
}
