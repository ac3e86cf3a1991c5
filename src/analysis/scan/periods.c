#include "analysis/scan/periods.h"

#include "analysis/decode/decoder.h"

enum { MOST_CHUNKS = 32 };

/* No share moves by more than half of the periods' deviation, taken relative to their mean. */
#define LEAST_DEVIATION 0.1

struct moments {
    double weight, periods, squares;
};

static bool may_differ(const struct hl_session *session)
{
    for (size_t event = 0; event < hl_session_event_count(session); event++) {
        const struct hl_measure *measure = &session->measures[event];
        if (!measure->sums_periods && measure->fields & (HL_SAMPLE_PERIOD | HL_SAMPLE_READ))
            return true;
    }
    return false;
}

static void add_chunk(struct hl_decoder *decoder, struct hl_decoded *batch, struct moments *events)
{
    while (hl_decoder_next(decoder, batch)) {
        for (size_t at = 0; at < batch->count; at++) {
            const struct hl_access *access = &batch->accesses[at];
            double weight = (double)access->weight, period = (double)access->period;
            events[access->event].weight += weight;
            events[access->event].periods += weight * period;
            events[access->event].squares += weight * period * period;
        }
    }
}

static bool deviates(struct moments sums)
{
    return sums.squares * sums.weight >
           sums.periods * sums.periods * (1 + LEAST_DEVIATION * LEAST_DEVIATION);
}

/* What fails here fails again in the scan, which reports it. */
bool hl_periods_differ(const struct hl_session *session)
{
    if (!may_differ(session))
        return false;
    size_t chunks = session->recording->chunks.count, step = chunks / MOST_CHUNKS + 1;
    struct moments *events = calloc(hl_session_event_count(session), sizeof(*events));
    struct hl_decoded *batch = calloc(1, sizeof(*batch));
    struct hl_decoder decoder;
    struct hl_error ignored;
    bool works = hl_decoder_init(&decoder, session, 0, false) && events && batch, differ = false;
    for (size_t at = 0; works && at < chunks && hl_decoder_seek(&decoder, at, &ignored); at += step)
        add_chunk(&decoder, batch, events);
    for (size_t event = 0; works && event < hl_session_event_count(session); event++)
        differ |= !session->measures[event].sums_periods && deviates(events[event]);
    hl_decoder_free(&decoder);
    free(batch);
    free(events);
    return differ;
}
