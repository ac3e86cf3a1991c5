#include "analysis/scan/periods.h"

#include <math.h>

#include "analysis/decode/decoder.h"

enum { MOST_CHUNKS = 32, GROUP_BITS = 10, PAGE_BITS = 12 };

/* Periods that are only jitter move no share, in any of these ways of grouping samples. */
enum { BY_THREAD_AND_TIME, BY_INSTRUCTION, BY_PAGE, BY_SOURCE, WAYS };

/* A share moves by at most half of this: the periods' standard deviation over their mean. */
#define LEAST_DEVIATION 0.1
#define LEAST_MOVED_SHARE 0.02

struct moments {
    double weight, periods, squares;
    struct group {
        double weight, periods;
    } (*groups)[1 << GROUP_BITS]; /* for each way; NULL without samples */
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

static bool add_sample(struct moments *sums, const struct hl_access *access, size_t chunk)
{
    if (!sums->groups && !(sums->groups = calloc(WAYS, sizeof(*sums->groups))))
        return false;
    double weight = (double)access->weight, period = (double)access->period;
    sums->weight += weight;
    sums->periods += weight * period;
    sums->squares += weight * period * period;
    const uint64_t keys[WAYS] = {
        [BY_THREAD_AND_TIME] = hl_hash_mix(access->tid, chunk),
        [BY_INSTRUCTION] = access->ip,
        [BY_PAGE] = access->address >> PAGE_BITS,
        [BY_SOURCE] = access->source,
    };
    for (size_t way = 0; way < WAYS; way++) {
        struct group *group = &sums->groups[way][hl_hash_slot(keys[way], GROUP_BITS)];
        group->weight += weight;
        group->periods += weight * period;
    }
    return true;
}

static bool add_chunk(struct hl_decoder *decoder, size_t chunk, struct hl_decoded *batch,
                      struct moments *events)
{
    struct hl_error ignored;
    bool done = hl_decoder_seek(decoder, chunk, &ignored);
    while (done && hl_decoder_next(decoder, batch)) {
        for (size_t at = 0; done && at < batch->count; at++)
            done = add_sample(&events[batch->accesses[at].event], &batch->accesses[at], chunk);
    }
    return done;
}

static bool deviates(struct moments sums)
{
    return sums.squares * sums.weight >
           sums.periods * sums.periods * (1 + LEAST_DEVIATION * LEAST_DEVIATION);
}

static bool moves_shares(struct moments sums)
{
    for (size_t way = 0; way < WAYS; way++) {
        double gained = 0;
        for (size_t at = 0; at < HL_COUNT(sums.groups[way]); at++) {
            struct group group = sums.groups[way][at];
            gained += fmax(group.periods / sums.periods - group.weight / sums.weight, 0);
        }
        if (gained > LEAST_MOVED_SHARE)
            return true;
    }
    return false;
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
    bool works = hl_decoder_init(&decoder, session, 0, false) && events && batch, differ = false;
    for (size_t at = 0; works && at < chunks; at += step)
        works = add_chunk(&decoder, at, batch, events);
    for (size_t event = 0; events && event < hl_session_event_count(session); event++) {
        differ |= !session->measures[event].sums_periods && deviates(events[event]) &&
                  moves_shares(events[event]);
        free(events[event].groups);
    }
    hl_decoder_free(&decoder);
    free(batch);
    free(events);
    return differ;
}
