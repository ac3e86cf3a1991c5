#include "analysis/source/standard.h"

static bool claim(const struct hl_features *features, const struct hl_recorded_event *event,
                  struct hl_measure *measure)
{
    (void)features, (void)event, (void)measure;
    return true;
}

const struct hl_sample_source hl_standard_source = {.claim = claim};
