#include "support/bundle.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#include "base/file.h"
#include "base/text.h"
#include "support/test.h"

#define HEADING                                                                                 \
    "step,target,cpu,leader,errno,type,config,config1,config2,config3,period,sample_type,read_" \
    "format,flags"

enum { MOST_LOG_BYTES = 1 << 28 };

struct logged_open {
    struct hl_perf_attr attr;
    bool is_of_task;
    int cpu, error_number;
    int64_t leader; /* a row, or -1 */
};

static uint64_t take_number(struct hl_span *line, uint64_t if_empty)
{
    struct hl_span field;
    uint64_t number = if_empty;
    assert_true(hl_span_split(line, ',', &field));
    assert_true(field.length == 0 || hl_parse_unsigned(field, 0, &number));
    return number;
}

static struct logged_open parse_row(struct hl_span line)
{
    struct logged_open row = {0};
    struct hl_span step, target = {0};
    assert_true(hl_span_split(&line, ',', &step) && hl_span_split(&line, ',', &target));
    row.is_of_task = hl_span_is(target, "task");
    row.cpu = (int)take_number(&line, UINT64_MAX);
    row.leader = (int64_t)take_number(&line, UINT64_MAX);
    row.error_number = (int)take_number(&line, 0);
    row.attr.type = (uint32_t)take_number(&line, 0);
    uint64_t *const words[] = {
        &row.attr.config,        &row.attr.config1,     &row.attr.config2,     &row.attr.config3,
        &row.attr.sample_period, &row.attr.sample_type, &row.attr.read_format, &row.attr.flags};
    for (size_t at = 0; at < HL_COUNT(words); at++)
        *words[at] = take_number(&line, 0);
    return row;
}

/* When an event starts, and its rate, are not what drivers refuse it for. */
static bool is_same_request(const struct hl_perf_attr *one, const struct hl_perf_attr *other)
{
    const struct hl_perf_attr ignored = {.disabled = 1, .enable_on_exec = 1};
    return one->type == other->type && one->config == other->config &&
           one->config1 == other->config1 && one->config2 == other->config2 &&
           one->config3 == other->config3 && one->sample_type == other->sample_type &&
           one->read_format == other->read_format &&
           ((one->flags ^ other->flags) & ~ignored.flags) == 0;
}

static int answer(struct fake_machine *fake, const struct fake_event *event)
{
    struct replayed_bundle *bundle = fake->context;
    const struct fake_event *leader = fake_event_of(fake, event->leader);
    for (size_t at = 0; at < bundle->opens.count; at++) {
        const struct logged_open *row = &bundle->opens.items[at];
        if (is_same_request(&row->attr, &event->attr) && row->cpu == event->attachment.cpu &&
            row->is_of_task == (event->attachment.pid != -1) &&
            (row->leader < 0 ? !leader
                             : leader && is_same_request(&bundle->opens.items[row->leader].attr,
                                                         &leader->attr)))
            return row->error_number;
    }
    /* The timer's attribute depends on the architecture that replays it. */
    if (event->attr.type == HL_TYPE_SOFTWARE)
        return 0;
    bundle->unanswered++;
    return ENOSYS;
}

void replay_bundle(struct replayed_bundle *bundle, const char *folder)
{
    char path[PATH_MAX];
    struct hl_buffer log = {0};
    struct hl_error error;
    *bundle = (struct replayed_bundle){0};
    snprintf(path, sizeof(path), "%s/opens.csv", folder);
    assert_succeeds(hl_read_file(path, MOST_LOG_BYTES, &log, &error), error);
    struct hl_span rest = hl_span_of(hl_buffer_string(&log)), line;
    assert_true(hl_starts_with(rest.text, HEADING) && hl_span_split(&rest, '\n', &line));
    while (hl_span_split(&rest, '\n', &line) && (line = hl_span_trim(line)).length > 0) {
        struct logged_open row = parse_row(line);
        assert_true(row.leader < (int64_t)bundle->opens.count &&
                    hl_array_push(&bundle->opens, row));
    }
    hl_buffer_free(&log);

    snprintf(path, sizeof(path), "%s/sys", folder);
    bundle->fake = fake_machine_of_tree(path);
    bundle->fake->judge = answer;
    bundle->fake->context = bundle;
}

void replayed_bundle_free(struct replayed_bundle *bundle)
{
    fake_machine_free(bundle->fake);
    hl_array_free(&bundle->opens);
}
