#include "record/window/window.h"

/* A copy may end this much before the newest slice. */
#define SLACK_NS UINT64_C(1000000000)

struct hl_window_slice {
    uint64_t arrival; /* later than each of its samples */
    struct hl_buffer records;
};

static bool record_in(const struct hl_buffer *records, size_t offset, struct hl_record *record)
{
    return offset < records->size && hl_record_at((const uint8_t *)records->data + offset,
                                                  records->size - offset, false, record);
}

static void drop_old_slices(struct hl_window *window, uint64_t now)
{
    struct hl_window_slice *slices = window->slices.items;
    size_t dropped = 0;
    for (; dropped + 1 < window->slices.count; dropped++) {
        if (now - slices[dropped].arrival <= window->length + SLACK_NS &&
            window->bytes <= HL_WINDOW_MOST_BYTES)
            break;
        window->whole_since = slices[dropped].arrival;
        window->bytes -= slices[dropped].records.size;
        hl_buffer_free(&slices[dropped].records);
    }
    window->slices.count -= dropped;
    memmove(slices, slices + dropped, window->slices.count * sizeof(*slices));
}

static void renew_context(struct hl_window *window, uint64_t now)
{
    if (window->next_context_time != 0 && window->whole_since > window->next_context_time) {
        hl_window_context_free(&window->context);
        window->context = window->next_context;
        window->next_context = (struct hl_window_context){0};
        window->next_context_time = 0;
    }
    if (window->next_context_time == 0 && hl_window_context_is_bloated(&window->context)) {
        const struct hl_survey survey = {window->recorder->request->machine,
                                         hl_transcript_origin(&window->recorder->transcript)};
        hl_window_context_renew(&window->next_context, &window->context, survey, now);
        window->next_context_time = now;
    }
}

void hl_window_add(struct hl_window *window, const struct hl_buffer *records, uint64_t now)
{
    struct hl_window_slice slice = {now};
    struct hl_record record;
    for (size_t at = 0; record_in(records, at, &record); at += record.size) {
        /* Rounds promise an order that a copy, with its context in front, does not have. */
        if (hl_is_passing_record(&record) && record.type != HL_RECORD_FINISHED_ROUND)
            hl_buffer_add(&slice.records, record.bytes, record.size);
        hl_window_context_add(&window->context, &record, now);
        if (window->next_context_time != 0)
            hl_window_context_add(&window->next_context, &record, now);
    }
    if (!hl_array_push(&window->slices, slice)) {
        window->context.records.bytes.failed = true;
        hl_buffer_free(&slice.records);
        return;
    }
    window->bytes += slice.records.size;
    drop_old_slices(window, now);
    renew_context(window, now);
}

/* False for a record that has no time. */
static bool find_time(const struct hl_recorded_events *events, const struct hl_record *record,
                      uint64_t *time)
{
    if (record->type >= HL_RECORD_FIRST_TOOL_TYPE)
        return false;
    struct hl_sample_id id = {0};
    /* Every event has the time in the same place. */
    if (record->type == HL_RECORD_SAMPLE)
        id.time = hl_load_u64(record->bytes + events->items[0].layout.time, false);
    else
        hl_event_of_record(events, record, &id);
    *time = id.time;
    return true;
}

struct hl_window_extent hl_window_copy(const struct hl_window *window, uint64_t end,
                                       struct hl_packer *out)
{
    uint64_t start = HL_MAX(end - HL_MIN(end, window->length), window->whole_since);
    struct hl_window_extent extent = {0};
    hl_window_context_write(&window->context, out);
    for (size_t slice = 0; slice < window->slices.count; slice++) {
        const struct hl_buffer *records = &window->slices.items[slice].records;
        struct hl_record record;
        out->bytes.failed |= records->failed;
        for (size_t at = 0; record_in(records, at, &record); at += record.size) {
            uint64_t time = 0;
            if (find_time(&window->recorder->transcript.events, &record, &time) &&
                (time < start || time > end))
                continue;
            hl_put_bytes(out, record.bytes, record.size);
            if (record.type != HL_RECORD_SAMPLE)
                continue;
            extent.first_time = extent.samples++ == 0 ? time : HL_MIN(extent.first_time, time);
            extent.last_time = HL_MAX(extent.last_time, time);
        }
    }
    return extent;
}

void hl_window_free(struct hl_window *window)
{
    for (size_t at = 0; at < window->slices.count; at++)
        hl_buffer_free(&window->slices.items[at].records);
    hl_array_free(&window->slices);
    hl_window_context_free(&window->context);
    hl_window_context_free(&window->next_context);
}
