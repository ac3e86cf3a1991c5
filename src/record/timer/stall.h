/* Samples a loop whose one load misses every cache, to see where this core stops for the timer. */
#pragma once

#include "machine/machine.h"
#include "sample/timer_stop.h"

/* A few quick instructions follow the load, and only later ones use what it loaded. */
struct hl_stalling_loop {
    void (*evict)(const void *line);  /* from every cache */
    void (*follow)(const void *link); /* each link holds the address of the next, or NULL */
    const char *start, *load, *skid_end, *end; /* in the code of `follow` */
};

/* NULL on an architecture that needs none. */
const struct hl_stalling_loop *hl_host_stalling_loop(void);

/* Runs it on this thread for a few milliseconds. All counts are 0 if it cannot be sampled. */
struct hl_stop_counts hl_sample_stalls(struct hl_machine *machine,
                                       const struct hl_stalling_loop *loop);

enum hl_timer_stop hl_judge_stalls(struct hl_stop_counts counts);
