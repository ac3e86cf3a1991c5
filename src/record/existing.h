/* The records that the kernel would have written, had the recording been on from the start. */
#pragma once

#include "event/encoder.h"
#include "machine/machine.h"
#include "perfdata/encode.h"

/* Set the first three members and zero the rest. A lack of memory shows in `out`. */
struct hl_survey {
    struct hl_machine *machine;
    struct hl_record_origin origin;
    struct hl_packer *out;

    struct hl_map files;     /* by device and inode */
    struct hl_map processes; /* whose mappings are written */
    struct hl_buffer text;
    size_t unreadable; /* processes whose mappings are not ours to see */
};

/* A thread's name and, once, its process's mappings. One that has ended adds nothing. */
void hl_survey_thread(struct hl_survey *survey, pid_t thread);
void hl_survey_all_threads(struct hl_survey *survey);
void hl_survey_free(struct hl_survey *survey);
