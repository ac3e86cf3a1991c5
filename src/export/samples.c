#include "export/export.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/keys/words.h"
#include "base/digits.h"
#include "print/escape.h"

enum column {
    TIME,
    EVENT,
    PID,
    TID,
    COMM,
    CPU,
    IP,
    SYM,
    DSO,
    ADDRESS,
    DATA,
    OP,
    LEVEL,
    LOCALITY,
    LATENCY,
    WEIGHT,
    COLUMN_COUNT
};

static const char *const names[COLUMN_COUNT] = {
    "time", "event",   "pid",  "tid", "comm",  "cpu",      "ip",      "sym",
    "dso",  "address", "data", "op",  "level", "locality", "latency", "weight"};

enum { ESCAPED_BITS = 15, LEAD_SIZE = 16, ROOM_FOR_A_VALUE = 32 };

struct escaped {
    const char *text;
    const char *field; /* mostly a copy, with ROOM_FOR_A_VALUE bytes at least; kept until the end */
    size_t size;
};

/* One worker's. */
struct escaper {
    struct escaped recent[1 << ESCAPED_BITS]; /* by a hash of the text's address */
    struct hl_map all;
    struct hl_arena fields;
    struct hl_buffer scratch;
};

struct writer {
    struct hl_collector collector;
    struct hl_output *output;
    bool json;
    struct {
        char text[LEAD_SIZE];
        size_t length;
    } leads[COLUMN_COUNT]; /* what precedes each value */
};

struct row {
    const struct writer *writer;
    struct hl_buffer *out;
    struct escaper *escaper;
};

static struct escaped escape(struct row row, const char *text)
{
    static const char nothing[ROOM_FOR_A_VALUE];
    struct escaper *escaper = row.escaper;
    struct escaped *known = hl_map_insert(&escaper->all, &(uint64_t){(uintptr_t)text}, NULL);
    if (known && !known->field) {
        escaper->scratch.size = 0;
        if (text)
            (row.writer->json ? hl_escape_json : hl_escape_csv)(&escaper->scratch, text);
        else if (row.writer->json)
            hl_buffer_add_text(&escaper->scratch, "null");
        size_t size = escaper->scratch.size;
        hl_buffer_add(&escaper->scratch, nothing,
                      ROOM_FOR_A_VALUE - HL_MIN(size, ROOM_FOR_A_VALUE));
        *known = (struct escaped){
            text, hl_arena_copy(&escaper->fields, escaper->scratch.data, escaper->scratch.size),
            size};
    }
    bool is_whole = known && known->field && !escaper->scratch.failed;
    row.out->failed |= !is_whole;
    return is_whole ? *known : (struct escaped){.field = nothing};
}

/* The text stays at its address for the whole scan. It may be NULL. */
static HL_ALWAYS_INLINE struct escaped field_of(struct row row, const char *text)
{
    struct escaped *known =
        &row.escaper->recent[hl_hash_mix(0, (uintptr_t)text) >> (64 - ESCAPED_BITS)];
    if (HL_UNLIKELY(known->text != text || !known->field))
        *known = escape(row, text);
    return *known;
}

/* These copy fixed sizes, which is quicker, and return where the next value goes. */
static HL_ALWAYS_INLINE char *put_lead(const struct writer *writer, char *next, enum column column)
{
    memcpy(next, writer->leads[column].text, LEAD_SIZE);
    return next + writer->leads[column].length;
}

static HL_ALWAYS_INLINE char *put_number(const struct writer *writer, char *next,
                                         enum column column, uint64_t number, bool is_known)
{
    next = put_lead(writer, next, column);
    if (!is_known)
        return writer->json ? mempcpy(next, "null", 4) : next;
    if (column != IP && column != ADDRESS)
        return hl_write_decimal(next, number, 0);
    next =
        hl_write_hex(writer->json ? mempcpy(next, "\"0x", 3) : mempcpy(next, "0x", 2), number, 0);
    *next = '"';
    return next + writer->json;
}

static HL_ALWAYS_INLINE char *put_text(const struct writer *writer, char *next, enum column column,
                                       struct escaped text)
{
    next = put_lead(writer, next, column);
    memcpy(next, text.field, ROOM_FOR_A_VALUE);
    if (text.size > ROOM_FOR_A_VALUE)
        memcpy(next, text.field, text.size);
    return next + text.size;
}

static void add_row(struct row row, struct hl_resolver *resolver, const struct hl_access *access)
{
    struct hl_access_words words = hl_access_words(resolver, access);
    struct escaped event = field_of(row, hl_session_event_name(resolver->session, access->event)),
                   comm = field_of(row, access->comm), symbol = field_of(row, access->code.name),
                   binary = field_of(row, words.binary), data = field_of(row, words.data),
                   op = field_of(row, words.op), level = field_of(row, words.level),
                   locality = field_of(row, words.locality);
    char *next = hl_buffer_reserve(row.out, COLUMN_COUNT * (LEAD_SIZE + ROOM_FOR_A_VALUE) +
                                                event.size + comm.size + symbol.size + binary.size +
                                                data.size + op.size + level.size + locality.size);
    if (!next)
        return;
    const struct writer *writer = row.writer;
    next = put_number(writer, next, TIME, access->time, access->time != HL_NO_TIME);
    next = put_text(writer, next, EVENT, event);
    next = put_number(writer, next, PID, access->pid, access->pid != HL_NO_TASK);
    next = put_number(writer, next, TID, access->tid, access->tid != HL_NO_TASK);
    next = put_text(writer, next, COMM, comm);
    next = put_number(writer, next, CPU, access->cpu, access->cpu != HL_NO_CPU);
    next = put_number(writer, next, IP, access->ip, !(access->flags & HL_ACCESS_NO_IP));
    next = put_text(writer, next, SYM, symbol);
    next = put_text(writer, next, DSO, binary);
    next = put_number(writer, next, ADDRESS, access->address, hl_access_exact_address(access) != 0);
    next = put_text(writer, next, DATA, data);
    next = put_text(writer, next, OP, op);
    next = put_text(writer, next, LEVEL, level);
    next = put_text(writer, next, LOCALITY, locality);
    next = put_number(writer, next, LATENCY, access->latency, access->latency != 0);
    next = put_number(writer, next, WEIGHT, access->weight, true);
    next = writer->json ? mempcpy(next, "}\n", 2) : mempcpy(next, "\n", 1);
    row.out->size = (size_t)(next - row.out->data);
}

static bool start(const struct hl_collector *collector, void *escaper)
{
    (void)collector;
    ((struct escaper *)escaper)->all = hl_map_make(1, sizeof(struct escaped));
    return true;
}

static bool format_rows(const struct hl_collector *collector, void *escaper,
                        const struct hl_batch *batch)
{
    struct row row = {(const struct writer *)collector, batch->in_order, escaper};
    for (size_t at = 0; at < batch->count; at++)
        add_row(row, batch->resolver, &batch->accesses[at]);
    return true;
}

static bool write_rows(struct hl_collector *collector, const struct hl_buffer *rows, bool *stop)
{
    *stop = !hl_output_write(((struct writer *)collector)->output, rows->data, rows->size);
    return true;
}

static void free_escaper(void *state)
{
    struct escaper *escaper = state;
    hl_map_free(&escaper->all);
    hl_arena_free(&escaper->fields);
    hl_buffer_free(&escaper->scratch);
}

static bool export_samples(struct hl_scan *scan, struct hl_output *output, bool json,
                           struct hl_error *error)
{
    static const struct hl_collector_ops ops = {
        .size = sizeof(struct writer),
        .state_size = sizeof(struct escaper),
        .start = start,
        .add = format_rows,
        .take_in_order = write_rows,
        .free_state = free_escaper,
    };
    struct writer *writer = hl_scan_add(scan, &ops, HL_NEED_IDENTITY);
    if (!writer)
        return hl_fail_memory(error);
    writer->output = output;
    writer->json = json;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        char *lead = writer->leads[column].text;
        if (json)
            snprintf(lead, LEAD_SIZE, "%c\"%s\":", column ? ',' : '{', names[column]);
        else
            hl_buffer_format(&output->text, "%s%c", names[column],
                             column + 1 < COLUMN_COUNT ? ',' : '\n');
        if (!json && column > 0)
            lead[0] = ',';
        writer->leads[column].length = strlen(lead);
    }
    return hl_scan_run(scan, error);
}

bool hl_export_csv(struct hl_scan *scan, struct hl_output *output, struct hl_error *error)
{
    return export_samples(scan, output, false, error);
}

bool hl_export_jsonl(struct hl_scan *scan, struct hl_output *output, struct hl_error *error)
{
    return export_samples(scan, output, true, error);
}
