/* What was not tracked, and why, for the notices of the recording. A zeroed one is empty. */
#pragma once

#include "base/warnings.h"
#include "record/heap/launch/obstacle.h"

/* The kernel's name for a task. */
enum { HL_TASK_NAME_SIZE = 16 };

/* Reasons that the recorder finds by itself. They continue enum hl_obstacle. */
enum {
    HL_OMITTED_PARENT = HL_OBSTACLE_COUNT,
    HL_OMITTED_BYPASS,
    HL_OMITTED_NOT_FOUND,
    HL_OMITTED_OWN_ALLOCATOR,
    HL_OMITTED_TOO_MANY_STACKS,
    HL_OMITTED_COUNT,
};

struct hl_omissions {
    struct hl_map obstacles; /* by the name of the program that met it last */
    struct hl_names lines;
    uint64_t unlogged; /* an estimate of the allocations that floods hid */
};

/* Before the program starts. `name` is padded with zeros. */
void hl_omissions_expect(struct hl_omissions *omissions, const char name[HL_TASK_NAME_SIZE],
                         uint64_t obstacle);

/* The obstacle that was expected for that name, or else `otherwise`. */
unsigned hl_omissions_reason(const struct hl_omissions *omissions,
                             const char name[HL_TASK_NAME_SIZE], unsigned otherwise);

/* For a program in which samples fell. */
void hl_omissions_add(struct hl_omissions *omissions, const char *name, unsigned reason);

void hl_omissions_tell(const struct hl_omissions *omissions, struct hl_warnings *notices);
void hl_omissions_free(struct hl_omissions *omissions);
