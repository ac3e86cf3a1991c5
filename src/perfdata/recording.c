#include "perfdata/recording.h"

#include <unistd.h>

#include "perfdata/header.h"
#include "perfdata/input.h"
#include "perfdata/metadata.h"
#include "perfdata/spe/trace.h"

struct hl_recording *hl_recording_open(const char *path, struct hl_error *error)
{
    struct hl_recording *recording = calloc(1, sizeof(*recording));
    if (!recording || !(recording->reader = calloc(1, sizeof(*recording->reader)))) {
        free(recording);
        hl_error_set_memory(error);
        return NULL;
    }
    if (!hl_input_open(recording, path, error) || !hl_header_read(recording, error)) {
        hl_recording_close(recording);
        return NULL;
    }
    hl_metadata_apply(recording);
    return recording;
}

void hl_recording_close(struct hl_recording *recording)
{
    if (!recording)
        return;
    struct hl_reader *reader = recording->reader;
    for (size_t index = 0; index < reader->sources.count; index++)
        if (reader->sources.items[index].descriptor >= 0)
            close(reader->sources.items[index].descriptor);
    hl_array_free(&reader->sources);
    hl_array_free(&reader->event_names);
    hl_array_free(&reader->groups);
    hl_arena_free(&reader->arena);
    free(reader);

    hl_spe_trace_free(recording->spe);
    hl_features_free(&recording->features);
    hl_events_free(&recording->events);
    hl_array_free(&recording->chunks);
    hl_warnings_free(&recording->warnings);
    free(recording);
}
