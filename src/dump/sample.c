#include "dump/sample.h"

#include "sample/data_source.h"
#include "sample/ibs_fields.h"
#include "sample/ibs_read.h"
#include "sample/ibs_text.h"
#include "sample/timer_access.h"

static void dump_origin(struct hl_dump_line *line, uint64_t fields, const struct hl_sample *sample)
{
    if (fields & HL_SAMPLE_TIME)
        hl_dump_number(line, "time", sample->time);
    if (fields & HL_SAMPLE_CPU)
        hl_dump_id(line, "cpu", sample->cpu);
    if (fields & HL_SAMPLE_TID) {
        hl_dump_id(line, "pid", sample->pid);
        hl_dump_id(line, "tid", sample->tid);
    }
    if (fields & (HL_SAMPLE_ID | HL_SAMPLE_IDENTIFIER))
        hl_dump_number(line, "id", sample->id);
    if (fields & HL_SAMPLE_STREAM_ID)
        hl_dump_number(line, "stream_id", sample->stream_id);
    if (fields & HL_SAMPLE_CGROUP)
        hl_dump_number(line, "cgroup", sample->cgroup);
    if (fields & HL_SAMPLE_PERIOD)
        hl_dump_number(line, "period", sample->period);
    if (fields & HL_SAMPLE_IP)
        hl_dump_hex(line, "ip", sample->ip);
    hl_dump_flag(line, "exact_ip", sample->misc & HL_MISC_EXACT_IP);
    if (fields & HL_SAMPLE_CODE_PAGE_SIZE)
        hl_dump_number(line, "code_page_size", sample->code_page_size);
}

static void dump_access(struct hl_dump_line *line, uint64_t fields, const struct hl_sample *sample)
{
    if (fields & HL_SAMPLE_ADDR)
        hl_dump_hex(line, "addr", sample->addr);
    if (fields & HL_SAMPLE_PHYS_ADDR)
        hl_dump_hex(line, "phys_addr", sample->phys_addr);
    if (fields & HL_SAMPLE_DATA_PAGE_SIZE)
        hl_dump_number(line, "data_page_size", sample->data_page_size);
    if (fields & HL_SAMPLE_ANY_WEIGHT)
        hl_dump_number(line, "weight", sample->weight);
    if (fields & HL_SAMPLE_WEIGHT_STRUCT) {
        hl_dump_number(line, "weight2", sample->weight2);
        hl_dump_number(line, "weight3", sample->weight3);
    }
    if (fields & HL_SAMPLE_TRANSACTION)
        hl_dump_hex(line, "transaction", sample->transaction);
    if (fields & HL_SAMPLE_DATA_SRC) {
        hl_dump_hex(line, "data_src", sample->data_src);
        hl_dump_name(line, "source");
        hl_buffer_add_char(line->out, '"');
        hl_source_add_summary(line->out, sample->data_src);
        hl_buffer_add_char(line->out, '"');
    }
}

static void dump_timer_access(struct hl_dump_line *line, const struct hl_perf_attr *attr,
                              const struct hl_sample *sample)
{
    struct hl_timer_access access;
    if (attr->type != HL_TYPE_SOFTWARE || attr->config != HL_SOFTWARE_CPU_CLOCK ||
        !hl_timer_unpack(sample->addr, sample->data_src, sample->raw.data, sample->raw.size,
                         &access))
        return;
    hl_dump_text(line, "timer", hl_timer_outcome_name(access.outcome), SIZE_MAX);
    if (access.has_access_ip)
        hl_dump_hex(line, "access_ip", sample->ip - (uint64_t)access.access_distance);
    if (access.size)
        hl_dump_number(line, "access_size", access.size);
    hl_dump_flag(line, "less_certain", access.flags & HL_TIMER_LESS_CERTAIN);
    hl_dump_flag(line, "recomputed", access.flags & HL_TIMER_RECOMPUTED);
    hl_dump_flag(line, "skidded", access.flags & HL_TIMER_SKIDDED);
    hl_dump_flag(line, "page_fault", access.flags & HL_TIMER_PAGE_FAULT);
    hl_dump_flag(line, "estimated", access.flags & HL_TIMER_ESTIMATED);
    hl_dump_flag(line, "unlisted_code", access.flags & HL_TIMER_UNLISTED_CODE);
    hl_dump_flag(line, "huge_page", access.flags & HL_TIMER_HUGE_PAGE);
}

static void dump_user_registers(struct hl_dump_line *line, const struct hl_sample_registers *set)
{
    hl_dump_number(line, "user_abi", set->abi);
    hl_dump_hex(line, "user_mask", set->mask);
    hl_dump_words(line, "user_registers", &set->values);
    if (set->simd.count)
        hl_dump_words(line, "user_simd", &set->simd);
}

static void dump_interrupt_registers(struct hl_dump_line *line,
                                     const struct hl_sample_registers *set)
{
    hl_dump_number(line, "interrupt_abi", set->abi);
    hl_dump_hex(line, "interrupt_mask", set->mask);
    hl_dump_words(line, "interrupt_registers", &set->values);
    if (set->simd.count)
        hl_dump_words(line, "interrupt_simd", &set->simd);
}

static void dump_payloads(struct hl_dump_line *line, uint64_t fields,
                          const struct hl_sample *sample)
{
    if (fields & HL_SAMPLE_CALLCHAIN)
        hl_dump_words(line, "callchain", &sample->callchain);
    if (fields & HL_SAMPLE_REGS_USER)
        dump_user_registers(line, &sample->user_registers);
    if (fields & HL_SAMPLE_REGS_INTR)
        dump_interrupt_registers(line, &sample->interrupt_registers);
    if (fields & HL_SAMPLE_STACK_USER) {
        hl_dump_number(line, "user_stack_size", sample->user_stack.size);
        hl_dump_number(line, "user_stack_used", sample->user_stack_used);
    }
    if (fields & HL_SAMPLE_AUX)
        hl_dump_number(line, "aux_size", sample->aux.size);
    if (fields & HL_SAMPLE_RAW)
        hl_dump_bytes(line, "raw", sample->raw);
}

static void dump_reads(struct hl_dump_line *line, const struct hl_sample_reads *reads)
{
    hl_dump_begin_list(line, "reads");
    for (size_t i = 0; i < reads->count; i++) {
        struct hl_sample_read read = hl_sample_read_at(reads, i);
        hl_dump_begin_item(line, "read");
        hl_dump_number(line, "value", read.value);
        if (reads->format & HL_READ_ID)
            hl_dump_number(line, "id", read.id);
        if (reads->format & HL_READ_LOST)
            hl_dump_number(line, "lost", read.lost);
        if (reads->format & HL_READ_TIME_ENABLED)
            hl_dump_number(line, "time_enabled", reads->time_enabled);
        if (reads->format & HL_READ_TIME_RUNNING)
            hl_dump_number(line, "time_running", reads->time_running);
        hl_dump_end_item(line);
    }
    hl_dump_end_list(line);
}

static void dump_branches(struct hl_dump_line *line, const struct hl_branch_stack *stack)
{
    hl_dump_begin_list(line, "branches");
    for (size_t i = 0; i < stack->count; i++) {
        struct hl_branch branch = hl_branch_at(stack, i);
        hl_dump_begin_item(line, "branch");
        hl_dump_hex(line, "from", branch.from);
        hl_dump_hex(line, "to", branch.to);
        hl_dump_number(line, "cycles", branch.cycles);
        hl_dump_number(line, "type", branch.type);
        hl_dump_number(line, "new_type", branch.new_type);
        hl_dump_number(line, "speculation", branch.speculation);
        hl_dump_number(line, "privilege", branch.privilege);
        hl_dump_flag(line, "predicted", branch.predicted);
        hl_dump_flag(line, "mispredicted", branch.mispredicted);
        hl_dump_flag(line, "in_transaction", branch.in_transaction);
        hl_dump_flag(line, "aborted", branch.aborted);
        if (i < stack->counters.count)
            hl_dump_hex(line, "counters", hl_word_at(&stack->counters, i));
        hl_dump_end_item(line);
    }
    hl_dump_end_list(line);
}

static void dump_ibs_register(struct hl_dump_line *line, const struct hl_ibs_sample *sample,
                              enum hl_ibs_register which, unsigned conditions)
{
    const struct hl_ibs_layout *layout = hl_ibs_layout(which);
    hl_dump_begin_item(line, "register");
    hl_dump_word(line, "register", layout->name);
    hl_dump_hex(line, "value", sample->registers[which]);
    for (size_t i = 0; i < layout->field_count; i++) {
        const struct hl_ibs_field *field = &layout->fields[i];
        if (hl_ibs_rule_holds(field->rule, conditions))
            hl_dump_number(line, field->name, hl_ibs_field_value(field, sample));
    }
    hl_dump_end_item(line);
}

static void dump_ibs(struct hl_dump_line *line, const struct hl_dump_event *event,
                     const struct hl_sample *sample)
{
    struct hl_ibs_sample ibs;
    struct hl_cursor raw = hl_cursor_over(sample->raw.data, sample->raw.size, sample->swapped);
    if (!hl_ibs_read(event->ibs_unit, raw, &ibs))
        return;
    if (!line->json) {
        hl_buffer_add_char(line->out, '\n');
        hl_ibs_add_lines(line->out, &event->ibs_cpu, &ibs);
        line->out->size -= !line->out->failed; /* the record's end brings the last newline */
        return;
    }
    unsigned conditions = hl_ibs_conditions(&event->ibs_cpu, &ibs);
    hl_dump_begin_list(line, "ibs");
    for (enum hl_ibs_register which = 0; which < HL_IBS_REGISTER_COUNT; which++) {
        if (hl_ibs_register_is_valid(&ibs, which, conditions))
            dump_ibs_register(line, &ibs, which, conditions);
    }
    hl_dump_end_list(line);
}

bool hl_dump_sample(struct hl_dump_line *line, const struct hl_dump_event *event,
                    const struct hl_record *record)
{
    const struct hl_sample_layout *layout = &event->recorded->layout;
    struct hl_sample sample;
    if (!hl_sample_decode(layout, record, HL_SAMPLE_ALL, &sample))
        return false;

    dump_origin(line, layout->fields, &sample);
    dump_access(line, layout->fields, &sample);
    if (layout->fields & HL_SAMPLE_RAW)
        dump_timer_access(line, &event->recorded->attr, &sample);
    dump_payloads(line, layout->fields, &sample);
    if (layout->fields & HL_SAMPLE_READ)
        dump_reads(line, &sample.reads);
    if (layout->fields & HL_SAMPLE_BRANCH_STACK)
        dump_branches(line, &sample.branches);
    if (layout->fields & HL_SAMPLE_RAW)
        dump_ibs(line, event, &sample);
    return true;
}
