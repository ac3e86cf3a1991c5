#include "sample/layout.h"

enum {
    WORD = sizeof(uint64_t),
    TRAILER_FIELDS = HL_SAMPLE_TID | HL_SAMPLE_TIME | HL_SAMPLE_ID | HL_SAMPLE_STREAM_ID |
                     HL_SAMPLE_CPU | HL_SAMPLE_IDENTIFIER,
};

/* Gives a field that is sampled the next word. */
static uint8_t place(uint8_t *size, bool sampled)
{
    if (!sampled)
        return 0;
    *size += WORD;
    return *size - WORD;
}

static uint8_t size_of_fields(uint64_t fields)
{
    return (uint8_t)(__builtin_popcountll(fields) * WORD);
}

static void place_head(struct hl_sample_layout *layout)
{
    uint64_t fields = layout->fields;
    uint8_t *size = &layout->head_size;
    *size = HL_RECORD_HEADER_SIZE;
    uint8_t identifier = place(size, fields & HL_SAMPLE_IDENTIFIER);
    layout->ip = place(size, fields & HL_SAMPLE_IP);
    layout->tid = place(size, fields & HL_SAMPLE_TID);
    layout->time = place(size, fields & HL_SAMPLE_TIME);
    layout->addr = place(size, fields & HL_SAMPLE_ADDR);
    uint8_t id = place(size, fields & HL_SAMPLE_ID);
    layout->id = identifier ? identifier : id;
    layout->stream_id = place(size, fields & HL_SAMPLE_STREAM_ID);
    layout->cpu = place(size, fields & HL_SAMPLE_CPU);
    layout->period = place(size, fields & HL_SAMPLE_PERIOD);
}

static void place_tail(struct hl_sample_layout *layout)
{
    uint64_t fields = layout->fields;
    uint8_t *size = &layout->tail_size;
    layout->weight = place(size, fields & HL_SAMPLE_ANY_WEIGHT);
    layout->data_src = place(size, fields & HL_SAMPLE_DATA_SRC);
    layout->transaction = place(size, fields & HL_SAMPLE_TRANSACTION);
    layout->phys_addr = place(size, fields & HL_SAMPLE_PHYS_ADDR);
    layout->cgroup = place(size, fields & HL_SAMPLE_CGROUP);
    layout->data_page_size = place(size, fields & HL_SAMPLE_DATA_PAGE_SIZE);
    layout->code_page_size = place(size, fields & HL_SAMPLE_CODE_PAGE_SIZE);
}

static void place_trailer(struct hl_sample_layout *layout)
{
    uint64_t fields = layout->fields;
    layout->trailer_fields = fields & TRAILER_FIELDS;
    layout->trailer_size = size_of_fields(layout->trailer_fields);
    if (fields & HL_SAMPLE_IDENTIFIER)
        layout->trailer_id = WORD;
    else if (fields & HL_SAMPLE_ID)
        layout->trailer_id =
            size_of_fields(fields & (HL_SAMPLE_ID | HL_SAMPLE_STREAM_ID | HL_SAMPLE_CPU));
}

struct hl_sample_layout hl_sample_layout_of(const struct hl_perf_attr *attr, bool swapped)
{
    struct hl_sample_layout layout = {
        .fields = attr->sample_type,
        .direct = !swapped && !(attr->sample_type & (HL_SAMPLE_REGS_INTR | HL_SAMPLE_AUX)),
        .fixed_period = attr->sample_period,
        .read_format = attr->read_format,
        .branch_format = attr->branch_sample_type,
        .user_register_mask = attr->sample_regs_user,
        .interrupt_register_mask = attr->sample_regs_intr,
    };
    place_head(&layout);
    place_tail(&layout);
    if (attr->sample_id_all)
        place_trailer(&layout);
    return layout;
}

static uint64_t word_or(struct hl_cursor *cursor, bool sampled, uint64_t otherwise)
{
    return sampled ? hl_cursor_u64(cursor) : otherwise;
}

static uint32_t half_word_or(struct hl_cursor *cursor, bool sampled, uint32_t otherwise)
{
    return sampled ? hl_cursor_u32(cursor) : otherwise;
}

static uint32_t parse_cpu(struct hl_cursor *cursor, uint64_t fields)
{
    uint32_t cpu = half_word_or(cursor, fields & HL_SAMPLE_CPU, HL_NO_CPU);
    half_word_or(cursor, fields & HL_SAMPLE_CPU, 0);
    return cpu;
}

static struct hl_bytes parse_bytes(struct hl_cursor *cursor, uint64_t size)
{
    const uint8_t *data = hl_cursor_bytes(cursor, size);
    return (struct hl_bytes){data, data ? (size_t)size : 0};
}

/* Capped at more than a record can hold, so that products of counts cannot overflow. */
static uint64_t parse_count(struct hl_cursor *cursor)
{
    uint64_t count = hl_cursor_u64(cursor);
    return HL_MIN(count, HL_RECORD_MAX_SIZE);
}

static struct hl_sample_reads parse_reads(struct hl_cursor *cursor, uint64_t format)
{
    bool is_group = format & HL_READ_GROUP;
    struct hl_sample_reads reads = {.format = format};
    size_t count = is_group ? (size_t)parse_count(cursor) : 1;
    reads.words =
        hl_cursor_words(cursor, hl_read_time_words(format) + count * hl_read_value_words(format));
    if (cursor->overrun)
        return reads;

    size_t next = is_group ? 0 : 1;
    reads.count = count;
    reads.time_enabled = format & HL_READ_TIME_ENABLED ? hl_word_at(&reads.words, next++) : 0;
    reads.time_running = format & HL_READ_TIME_RUNNING ? hl_word_at(&reads.words, next) : 0;
    return reads;
}

static struct hl_branch_stack parse_branches(struct hl_cursor *cursor, uint64_t format)
{
    struct hl_branch_stack stack = {.count = (size_t)parse_count(cursor)};
    stack.hardware_index = word_or(cursor, format & HL_BRANCH_HW_INDEX, 0);
    stack.entries = hl_cursor_words(cursor, 3 * stack.count);
    if (format & HL_BRANCH_COUNTERS)
        stack.counters = hl_cursor_words(cursor, stack.count);
    return stack;
}

static struct hl_sample_registers parse_registers(struct hl_cursor *cursor, uint64_t mask)
{
    struct hl_sample_registers registers = {.abi = hl_cursor_u64(cursor)};
    if (registers.abi == HL_ABI_NONE)
        return registers;
    registers.mask = mask;
    registers.values = hl_cursor_words(cursor, (uint64_t)__builtin_popcountll(mask));
    if (registers.abi & HL_ABI_SIMD) {
        registers.vector_count = parse_count(cursor);
        registers.vector_words = parse_count(cursor);
        registers.predicate_count = parse_count(cursor);
        registers.predicate_words = parse_count(cursor);
        registers.simd =
            hl_cursor_words(cursor, registers.vector_count * registers.vector_words +
                                        registers.predicate_count * registers.predicate_words);
    }
    return registers;
}

static void parse_head(struct hl_cursor *cursor, const struct hl_sample_layout *layout,
                       struct hl_sample *sample)
{
    uint64_t fields = layout->fields;
    sample->id = word_or(cursor, fields & HL_SAMPLE_IDENTIFIER, 0);
    sample->ip = word_or(cursor, fields & HL_SAMPLE_IP, 0);
    sample->pid = half_word_or(cursor, fields & HL_SAMPLE_TID, HL_NO_TASK);
    sample->tid = half_word_or(cursor, fields & HL_SAMPLE_TID, HL_NO_TASK);
    sample->time = word_or(cursor, fields & HL_SAMPLE_TIME, HL_NO_TIME);
    sample->addr = word_or(cursor, fields & HL_SAMPLE_ADDR, 0);
    sample->id = word_or(cursor, fields & HL_SAMPLE_ID, sample->id);
    sample->stream_id = word_or(cursor, fields & HL_SAMPLE_STREAM_ID, 0);
    sample->cpu = parse_cpu(cursor, fields);
    sample->period = word_or(cursor, fields & HL_SAMPLE_PERIOD, layout->fixed_period);
}

static HL_ALWAYS_INLINE void parse_middle(struct hl_cursor *cursor,
                                          const struct hl_sample_layout *layout,
                                          struct hl_sample *sample)
{
    uint64_t fields = layout->fields;
    if (fields & HL_SAMPLE_READ)
        sample->reads = parse_reads(cursor, layout->read_format);
    if (fields & HL_SAMPLE_CALLCHAIN)
        sample->callchain = hl_cursor_words(cursor, hl_cursor_u64(cursor));
    if (fields & HL_SAMPLE_RAW)
        sample->raw = parse_bytes(cursor, hl_cursor_u32(cursor));
    if (fields & HL_SAMPLE_BRANCH_STACK)
        sample->branches = parse_branches(cursor, layout->branch_format);
    if (fields & HL_SAMPLE_REGS_USER)
        sample->user_registers = parse_registers(cursor, layout->user_register_mask);
    if (fields & HL_SAMPLE_STACK_USER) {
        sample->user_stack = parse_bytes(cursor, hl_cursor_u64(cursor));
        uint64_t used = word_or(cursor, sample->user_stack.size > 0, 0);
        sample->user_stack_used = HL_MIN(used, sample->user_stack.size);
    }
}

static void parse_tail(struct hl_cursor *cursor, const struct hl_sample_layout *layout,
                       struct hl_sample *sample)
{
    uint64_t fields = layout->fields;
    hl_sample_set_weight(sample, fields, word_or(cursor, fields & HL_SAMPLE_ANY_WEIGHT, 0));
    sample->data_src = word_or(cursor, fields & HL_SAMPLE_DATA_SRC, 0);
    sample->transaction = word_or(cursor, fields & HL_SAMPLE_TRANSACTION, 0);
    if (fields & HL_SAMPLE_REGS_INTR)
        sample->interrupt_registers = parse_registers(cursor, layout->interrupt_register_mask);
    sample->phys_addr = word_or(cursor, fields & HL_SAMPLE_PHYS_ADDR, 0);
    sample->cgroup = word_or(cursor, fields & HL_SAMPLE_CGROUP, 0);
    sample->data_page_size = word_or(cursor, fields & HL_SAMPLE_DATA_PAGE_SIZE, 0);
    sample->code_page_size = word_or(cursor, fields & HL_SAMPLE_CODE_PAGE_SIZE, 0);
    if (fields & HL_SAMPLE_AUX)
        sample->aux = parse_bytes(cursor, hl_cursor_u64(cursor));
}

bool hl_sample_parse(const struct hl_sample_layout *layout, const struct hl_record *record,
                     struct hl_sample *sample)
{
    *sample = (struct hl_sample){.misc = record->misc, .swapped = record->swapped};
    struct hl_cursor cursor = hl_record_body(record);
    parse_head(&cursor, layout, sample);
    parse_middle(&cursor, layout, sample);
    parse_tail(&cursor, layout, sample);
    return !cursor.overrun;
}

size_t hl_sample_parse_middle(const struct hl_sample_layout *layout, const struct hl_record *record,
                              struct hl_sample *sample)
{
    struct hl_cursor cursor = hl_cursor_over(record->bytes, record->size, record->swapped);
    hl_cursor_bytes(&cursor, layout->head_size);
    parse_middle(&cursor, layout, sample);
    return cursor.overrun ? 0 : record->size - cursor.left;
}

bool hl_sample_id_parse(const struct hl_sample_layout *layout, const struct hl_record *record,
                        struct hl_sample_id *id)
{
    *id = HL_NO_SAMPLE_ID;
    struct hl_cursor cursor = hl_record_body(record);
    if (layout->trailer_size == 0 || layout->trailer_size > cursor.left ||
        record->type >= HL_RECORD_FIRST_TOOL_TYPE)
        return false;

    uint64_t fields = layout->trailer_fields;
    hl_cursor_bytes(&cursor, cursor.left - layout->trailer_size);
    id->pid = half_word_or(&cursor, fields & HL_SAMPLE_TID, HL_NO_TASK);
    id->tid = half_word_or(&cursor, fields & HL_SAMPLE_TID, HL_NO_TASK);
    id->time = word_or(&cursor, fields & HL_SAMPLE_TIME, HL_NO_TIME);
    id->id = word_or(&cursor, fields & HL_SAMPLE_ID, 0);
    id->stream_id = word_or(&cursor, fields & HL_SAMPLE_STREAM_ID, 0);
    id->cpu = parse_cpu(&cursor, fields);
    id->id = word_or(&cursor, fields & HL_SAMPLE_IDENTIFIER, id->id);
    return true;
}
