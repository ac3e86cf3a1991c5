#include "perfdata/losses.h"

#include <inttypes.h>

#include "machine/errata.h"

/* A full buffer is reported by a LOST record. These are only in the events' own counts. */
static uint64_t of_reserved_type(const struct hl_recording *recording)
{
    const struct hl_recording_totals *totals = &recording->totals;
    if (totals->lost_samples <= totals->lost_records ||
        !(hl_features_errata(&recording->features) & HL_ERRATUM(RESERVED_TYPES_ARE_LOST)))
        return 0;
    for (size_t at = 0; at < recording->events.count; at++) {
        const struct hl_recorded_event *event = &recording->events.items[at];
        if (event->lost_samples > 0 && event->attr.sample_type & HL_SAMPLE_DATA_SRC)
            return totals->lost_samples - totals->lost_records;
    }
    return 0;
}

uint64_t hl_recording_dropped(const struct hl_recording *recording)
{
    return recording->totals.collisions ? recording->totals.collisions
                                        : of_reserved_type(recording);
}

void hl_warn_of_losses(struct hl_recording *recording)
{
    uint64_t lost = hl_recording_lost(recording), dropped = hl_recording_dropped(recording);
    double all = (double)hl_recording_samples(recording) + (double)lost;
    if (lost > dropped)
        hl_warn(&recording->warnings,
                "the recorder lost %" PRIu64 " of the samples (%.2f%%); to lose fewer, record at a "
                "lower rate (-F) or with larger buffers (-m)",
                lost - dropped, 100 * (double)(lost - dropped) / all);
    if (dropped > 0)
        hl_warn(&recording->warnings, "the kernel lost %" PRIu64 " of the samples (%.2f%%): %s",
                dropped, 100 * (double)dropped / all,
                hl_erratum_text(recording->totals.collisions ? HL_ERRATUM_PEBS_COLLISIONS
                                                             : HL_ERRATUM_RESERVED_TYPES_ARE_LOST));
}
