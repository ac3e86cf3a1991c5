#include "dump/shapes.h"

enum kind {
    END,
    NUMBER,
    HEX,
    ID,
    TEXT,
    BYTES,
    WORDS,
    PADDING,
    MAY_END, /* older recorders stop here */
    LIST,    /* a count of that size; the fields after it repeat */
};

enum { REST = 0, MOST_FIELDS = 15 };

struct field {
    char name[24]; /* pointers would have several pages relocated at every start */
    enum kind kind;
    unsigned size;
};

// clang-format off
#define TASK {"pid", ID, 4}, {"tid", ID, 4}

static const struct field shapes[HL_RECORD_TYPE_LIMIT][MOST_FIELDS] = {
    [HL_RECORD_READ] = {TASK, {"values", WORDS, REST}},
    [HL_RECORD_AUX] = {{"aux_offset", HEX, 8}, {"aux_size", NUMBER, 8}, {"flags", HEX, 8}},
    [HL_RECORD_ITRACE_START] = {TASK},
    [HL_RECORD_SWITCH_CPU_WIDE] = {{"other_pid", ID, 4}, {"other_tid", ID, 4}},
    [HL_RECORD_NAMESPACES] = {TASK, {"namespaces", LIST, 8}, {"device", NUMBER, 8},
                              {"inode", NUMBER, 8}},
    [HL_RECORD_BPF_EVENT] = {{"kind", NUMBER, 2}, {"flags", HEX, 2}, {"id", NUMBER, 4},
                             {"tag", BYTES, 8}},
    [HL_RECORD_TEXT_POKE] = {{"addr", HEX, 8}, {"old_length", NUMBER, 2},
                             {"new_length", NUMBER, 2}, {"data", BYTES, REST}},
    [HL_RECORD_AUX_OUTPUT_HW_ID] = {{"hardware_id", HEX, 8}},
    [HL_RECORD_EVENT_TYPE] = {{"id", NUMBER, 8}, {"name", TEXT, REST}},
    [HL_RECORD_TRACING_DATA] = {{"tracing_size", NUMBER, 4}},
    [HL_RECORD_ID_INDEX] = {{"ids", LIST, 8}, {"id", NUMBER, 8}, {"index", NUMBER, 8},
                            {"cpu", ID, 8}, {"tid", ID, 8}},
    [HL_RECORD_AUXTRACE_INFO] = {{"kind", NUMBER, 4}, {"", PADDING, 4}, {"values", WORDS, REST}},
    [HL_RECORD_AUXTRACE_ERROR] = {{"kind", NUMBER, 4}, {"code", NUMBER, 4}, {"cpu", ID, 4}, TASK,
                                  {"format", NUMBER, 4}, {"ip", HEX, 8}},
    [HL_RECORD_THREAD_MAP] = {{"threads", LIST, 8}, {"tid", ID, 8}, {"comm", TEXT, 16}},
    [HL_RECORD_CPU_MAP] = {{"kind", NUMBER, 2}, {"data", BYTES, REST}},
    [HL_RECORD_STAT_CONFIG] = {{"settings", LIST, 8}, {"tag", NUMBER, 8}, {"value", NUMBER, 8}},
    [HL_RECORD_STAT] = {{"id", NUMBER, 8}, {"cpu", ID, 4}, {"thread", ID, 4}, {"value", NUMBER, 8},
                        {"time_enabled", NUMBER, 8}, {"time_running", NUMBER, 8}},
    [HL_RECORD_STAT_ROUND] = {{"kind", NUMBER, 8}, {"time", NUMBER, 8}},
    [HL_RECORD_EVENT_UPDATE] = {{"kind", NUMBER, 8}, {"id", NUMBER, 8}},
    [HL_RECORD_TIME_CONV] = {{"time_shift", NUMBER, 8}, {"time_mult", NUMBER, 8},
                             {"time_zero", NUMBER, 8}, {"", MAY_END, 0},
                             {"time_cycles", NUMBER, 8}, {"time_mask", HEX, 8},
                             {"cap_user_time_zero", NUMBER, 1}, {"cap_user_time_short", NUMBER, 1}},
    [HL_RECORD_FEATURE] = {{"feature", NUMBER, 8}},
    [HL_RECORD_BPF_METADATA] = {{"program", TEXT, 512}, {"entries", LIST, 8}, {"key", TEXT, 64},
                                {"value", TEXT, 256}},
    [HL_RECORD_SCHEDSTAT_CPU] = {{"time", NUMBER, 8}, {"cpu", ID, 4}, {"version", NUMBER, 2},
                                 {"", PADDING, 2}, {"yld_count", NUMBER, 4},
                                 {"array_exp", NUMBER, 4}, {"sched_count", NUMBER, 4},
                                 {"sched_goidle", NUMBER, 4}, {"ttwu_count", NUMBER, 4},
                                 {"ttwu_local", NUMBER, 4}, {"rq_cpu_time", NUMBER, 8},
                                 {"run_delay", NUMBER, 8}, {"pcount", NUMBER, 8}},
    [HL_RECORD_SCHEDSTAT_DOMAIN] = {{"time", NUMBER, 8}, {"cpu", ID, 4}, {"version", NUMBER, 2},
                                    {"domain", NUMBER, 2}},
};
// clang-format on

static uint64_t take_number(struct hl_cursor *body, unsigned size)
{
    switch (size) {
    case sizeof(uint8_t):
        return hl_cursor_u8(body);
    case sizeof(uint16_t):
        return hl_cursor_u16(body);
    case sizeof(uint32_t):
        return hl_cursor_u32(body);
    default:
        return hl_cursor_u64(body);
    }
}

static bool dump_field(struct hl_dump_line *line, const struct field *field, struct hl_cursor *body)
{
    struct hl_cursor part = hl_cursor_part(body, field->size == REST ? body->left : field->size);
    if (part.overrun)
        return false;

    if (field->kind == NUMBER) {
        hl_dump_number(line, field->name, take_number(&part, field->size));
    } else if (field->kind == HEX) {
        hl_dump_hex(line, field->name, take_number(&part, field->size));
    } else if (field->kind == ID) {
        hl_dump_id(line, field->name, (uint32_t)take_number(&part, field->size));
    } else if (field->kind == TEXT) {
        hl_dump_text(line, field->name, (const char *)part.next, part.left);
    } else if (field->kind == BYTES) {
        hl_dump_bytes(line, field->name, (struct hl_bytes){part.next, part.left});
    } else if (field->kind == WORDS) {
        struct hl_words words = hl_cursor_words(&part, part.left / sizeof(uint64_t));
        hl_dump_words(line, field->name, &words);
    }
    return true;
}

/* Returns the field at which it stopped. */
static const struct field *dump_fields(struct hl_dump_line *line, const struct field *field,
                                       struct hl_cursor *body)
{
    for (; field->kind != END && field->kind != LIST; field++) {
        if (field->kind == MAY_END ? body->left == 0 : !dump_field(line, field, body))
            break;
    }
    return field;
}

static size_t size_of_item(const struct field *field)
{
    size_t size = 0;
    for (; field->kind != END; field++)
        size += field->size;
    return size;
}

static void dump_remainder(struct hl_dump_line *line, struct hl_cursor body)
{
    for (size_t i = 0; i < body.left; i++) {
        if (body.next[i] != 0) {
            hl_dump_bytes(line, "data", (struct hl_bytes){body.next, body.left});
            return;
        }
    }
}

static bool dump_list(struct hl_dump_line *line, const struct field *list, struct hl_cursor body)
{
    uint64_t count = take_number(&body, list->size);
    struct hl_cursor items = body;
    hl_cursor_items(&body, count, size_of_item(list + 1));
    if (body.overrun)
        return false;

    dump_remainder(line, body);
    hl_dump_begin_list(line, list->name);
    for (uint64_t i = 0; i < count; i++) {
        hl_dump_begin_item(line, list->name);
        dump_fields(line, list + 1, &items);
        hl_dump_end_item(line);
    }
    hl_dump_end_list(line);
    return true;
}

bool hl_dump_by_shape(struct hl_dump_line *line, uint32_t type, struct hl_cursor body)
{
    if (type < HL_RECORD_TYPE_LIMIT) {
        const struct field *next = dump_fields(line, shapes[type], &body);
        if (next->kind == LIST)
            return dump_list(line, next, body);
    }
    dump_remainder(line, body);
    return !body.overrun;
}
