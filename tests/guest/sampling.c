/* Samples on a POWER10's real kernel driver, and prints what happened for test_power10.py. */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <unistd.h>

#include "catalog/catalog.h"
#include "code/architectures.h"
#include "guest.h"
#include "record/streams.h"
#include "record/timer/timer.h"

enum { PERIOD = 100000 };

/* The timer's decoder does not know POWER, and needs libraries that the guest lacks. */
bool hl_timer_available(struct hl_error *cause)
{
    return hl_fail(cause, HL_ERROR_UNSUPPORTED, "no timer");
}

bool hl_timer_sees_faults(void)
{
    return true;
}

uint64_t hl_timer_register_mask(void)
{
    return 0;
}

const struct hl_architecture *hl_host_architecture(void)
{
    return NULL;
}

static size_t samples_in(struct hl_ring *ring)
{
    struct hl_buffer records = {0};
    hl_ring_look(ring);
    hl_ring_take(ring, &records);
    size_t samples = 0;
    for (size_t at = 0; at < records.size;) {
        const struct perf_event_header *header = (const void *)(records.data + at);
        samples += header->type == PERF_RECORD_SAMPLE;
        at += header->size;
    }
    hl_buffer_free(&records);
    return samples;
}

static void sample(const struct hl_sampling_request *request, enum hl_sampling_source source)
{
    struct hl_choice choice = {0};
    struct hl_streams streams = {0};
    enum hl_refusal_cause cause;
    require(hl_choose(&choice, request, source, &error) &&
            hl_streams_open(&streams, &choice, request, &cause, &error));
    hl_streams_set_sampling(&streams, true);
    spin();
    hl_streams_set_sampling(&streams, false);

    printf("%s %zu", hl_sampling_source_name(source), samples_in(&streams.rings.items[0]));
    for (size_t at = 0; at < streams.list.count; at++) {
        if (streams.list.items[at].event != HL_TRACKING_EVENT)
            printf(" %s", choice.events.items[streams.list.items[at].event].name);
    }
    printf("\n");
    hl_streams_close(&streams);
    hl_choice_free(&choice);
}

int main(void)
{
    struct hl_catalog *catalog = hl_catalog_open_file(NULL, &error);
    struct hl_sampling_request request = {hl_machine_open(NULL, &error), .period = PERIOD,
                                          .user_only = true};
    require(catalog && request.machine);
    request.encoder = hl_encoder_open(catalog, NULL, request.machine, &error);
    require(request.encoder && hl_array_push(&request.processes, getpid()) &&
            hl_array_push(&request.events, "cpu-clock"));
    sample(&request, HL_SAMPLING_HARDWARE);
    sample(&request, HL_SAMPLING_EVENTS);
    return 0;
}
