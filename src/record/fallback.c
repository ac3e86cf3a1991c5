#include "record/fallback.h"

#include "perfdata/extension.h"

static bool open_source(struct hl_choice *choice, struct hl_streams *streams,
                        const struct hl_sampling_request *request, enum hl_sampling_source source,
                        enum hl_refusal_cause *cause, struct hl_error *error)
{
    *cause = HL_REFUSAL_OTHER;
    return hl_choose(choice, request, source, error) &&
           (!streams || hl_streams_open(streams, choice, request, cause, error));
}

static const char *const consequences[] = {
    [HL_SAMPLING_TIMER] = HL_NOTICE_OF_TIMER,
    [HL_SAMPLING_PAGE_FAULTS] =
        "sampled by page faults, which show only the first touch of each page",
};

bool hl_open_best_source(struct hl_choice *choice, struct hl_streams *streams,
                         const struct hl_sampling_request *request, struct hl_error *error)
{
    enum hl_refusal_cause cause;
    if (request->source != HL_SAMPLING_BEST)
        return open_source(choice, streams, request, request->source, &cause, error);

    struct hl_buffer reasons = {0};
    enum hl_sampling_source source = HL_SAMPLING_HARDWARE;
    bool opened;
    while (!(opened = open_source(choice, streams, request, source, &cause, error))) {
        /* A poorer profile is no answer to a mistake, or to a limit that the user can raise. */
        if (source == HL_SAMPLING_PAGE_FAULTS || error->kind != HL_ERROR_UNSUPPORTED ||
            cause == HL_REFUSAL_OPEN_FILES)
            break;
        hl_buffer_format(&reasons, "%s%s", reasons.size ? "; " : "", error->message);
        if (streams)
            hl_streams_close(streams);
        hl_choice_free(choice);
        source++;
    }
    if (opened && source != HL_SAMPLING_HARDWARE) {
        struct hl_warnings later = choice->notices;
        choice->notices = (struct hl_warnings){0};
        hl_warn(&choice->notices, "%s: %s", consequences[source], hl_buffer_string(&reasons));
        hl_warnings_merge(&choice->notices, &later);
        hl_warnings_free(&later);
    }
    hl_buffer_free(&reasons);
    return opened;
}
