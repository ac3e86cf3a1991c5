/* Runs a whole counting job against a fake kernel, and reads its rows. */
#pragma once

#include "count/job.h"
#include "metric/rows.h"
#include "support/fake_machine.h"

#define SECOND UINT64_C(1000000000)
#define UNCORE_FORMATS "format/event config:0-7; format/umask config:8-15"

enum {
    ATOM_TYPE = 10,
    FIRST_IMC_TYPE = 20,
    COLUMNS = HL_RESULT_TIME | HL_RESULT_SCOPE | HL_RESULT_SPREAD
};

struct trial {
    struct fake_machine *fake;
    const char *events;
    const char *formula; /* of the metric "m" */
    struct hl_count_job job;

    bool succeeded;
    struct hl_error error;
    struct hl_table *rows;
    struct hl_count_outcome outcome;
};

struct trial trial_on(int model, int sockets, int cores);

/* Sapphire Rapids: two sockets of four cores, and three memory controllers in each. */
struct trial server(const char *events);

/* The types are those of a Core i7-1260P. */
struct trial hybrid(const char *events);

void on_cpus(struct trial *trial, const char *cpus, enum hl_breakdown breakdown);
void on_thread(struct trial *trial, pid_t thread);
void run(struct trial *trial);
void finish(struct trial *trial);

/* Of the `nth` row with that name. */
struct hl_value cell(const struct trial *trial, const char *name, size_t nth, const char *key);

double number(const struct trial *trial, const char *name, size_t nth, const char *key);
void assert_near(double actual, double expected, int line);
const char *only_warning(const struct trial *trial);

#define assert_number(trial, name, nth, key, expected) \
    assert_near(number(&(trial), name, nth, key), expected, __LINE__)
