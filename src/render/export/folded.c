/* "thread;outer;inner weight" lines, as flame-graph tools read them. */
#include "render/export/export.h"

#include <inttypes.h>

#include "analysis/keys.h"
#include "analysis/stacks.h"
#include "analysis/summary.h"
#include "render/escape.h"

static void add_frame(struct hl_buffer *out, const char *name, char ending)
{
    size_t start = out->size;
    hl_escape_terminal(out, name);
    for (size_t at = start; at < out->size; at++) {
        if (out->data[at] == ';')
            out->data[at] = ':';
    }
    hl_buffer_add_char(out, ending);
}

static bool write_stacks(const struct hl_export *export, const struct hl_stacks *stacks)
{
    size_t sampled_events = 0;
    for (size_t event = 0; event < hl_session_event_count(export->session); event++)
        sampled_events += stacks->totals.events[event].samples > 0;

    struct hl_buffer *out = &export->output->text;
    struct hl_string_list frames = {0};
    bool done = true;
    for (size_t at = 0; done && at < stacks->leaves.count && hl_output_drain(export->output);
         at++) {
        const struct hl_stack_leaf *leaf = hl_stack_leaf(stacks, at);
        for (uint64_t node = leaf->key.node; done && node != HL_NO_PARENT;
             node = hl_stack_node(stacks, node)->parent)
            done = hl_array_push(&frames, hl_label_at(hl_stack_node(stacks, node)->label));
        /* The weights of different events cannot be added. */
        if (sampled_events > 1)
            add_frame(out, hl_session_event_name(export->session, leaf->key.event), ';');
        for (; frames.count > 0; frames.count--)
            add_frame(out, frames.items[frames.count - 1], frames.count > 1 ? ';' : ' ');
        hl_buffer_format(out, "%" PRIu64 "\n", leaf->weight);
    }
    hl_array_free(&frames);
    return done;
}

bool hl_export_folded(const struct hl_export *export, struct hl_error *error)
{
    struct hl_stacks stacks;
    bool done = hl_collect_stacks(&stacks, export->session, export->filter, false, error) &&
                (write_stacks(export, &stacks) || hl_fail_memory(error));
    if (done)
        hl_scan_warnings(export->session, &stacks.totals, export->warnings);
    hl_stacks_free(&stacks);
    return done;
}
