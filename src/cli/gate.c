#include "cli/gate.h"

#include <math.h>

#include "base/text.h"
#include "cli/messages.h"

bool hl_parse_percent(const char *value, void *percent, struct hl_error *error)
{
    struct hl_span number = hl_span_of(value);
    number.length -= hl_ends_with(value, "%");
    return (hl_parse_real(number, percent) && *(double *)percent >= 0) ||
           hl_fail(error, HL_ERROR_USAGE, "'%s' is not a percentage, such as 2.5", value);
}

int hl_apply_gate(int status, double limit, double percent, const char *what)
{
    if (status != HL_EXIT_DONE || isnan(limit))
        return status;
    /* A gate that passed for want of data would go on passing once the recording step broke. */
    if (isnan(percent)) {
        hl_say("there is too little data to check against the limit of %g%%; measure a longer run",
               limit);
        return HL_EXIT_FAILED;
    }
    if (!(percent > limit))
        return status;
    hl_say("%s %.2f%%, which is over the limit of %g%%", what, percent, limit);
    return HL_EXIT_FAILED;
}
