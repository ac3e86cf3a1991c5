/* "thread;outer;inner weight" lines, as flame-graph tools read them. */
#include "export/export.h"

#include <inttypes.h>

#include "analysis/collect/stacks.h"
#include "analysis/scan/summary.h"
#include "print/escape.h"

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

static bool write_stacks(struct hl_output *output, const struct hl_stacks *stacks)
{
    bool names_events = hl_sampled_events(stacks->collector.scan) > 1;
    struct hl_buffer *out = &output->text;
    struct hl_string_list frames = {0};
    bool done = true;
    for (size_t at = 0; done && at < stacks->leaves.count && hl_output_drain(output); at++) {
        const struct hl_stack_leaf *leaf = hl_stack_leaf(stacks, at);
        for (uint64_t node = leaf->key.node; done && node != HL_NO_PARENT;
             node = hl_stack_node(stacks, node)->parent)
            done = hl_array_push(&frames, hl_pointer_in(hl_stack_node(stacks, node)->label));
        /* The weights of different events cannot be added. */
        if (names_events)
            add_frame(out, hl_session_event_name(stacks->collector.scan->session, leaf->key.event),
                      ';');
        for (; frames.count > 0; frames.count--)
            add_frame(out, frames.items[frames.count - 1], frames.count > 1 ? ';' : ' ');
        hl_buffer_format(out, "%" PRIu64 "\n", leaf->weight);
    }
    hl_array_free(&frames);
    return done;
}

bool hl_export_folded(struct hl_scan *scan, struct hl_output *output, struct hl_error *error)
{
    const struct hl_stacks *stacks = hl_collect_stacks(scan, 0);
    return hl_scan_run(scan, error) && (write_stacks(output, stacks) || hl_fail_memory(error));
}
