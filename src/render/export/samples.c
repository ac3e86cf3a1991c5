#include "render/export/export.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/data/datum.h"
#include "analysis/key_values.h"
#include "analysis/summary.h"
#include "analysis/words.h"
#include "base/digits.h"
#include "base/pipeline.h"
#include "render/escape.h"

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
    const struct hl_export *export;
    bool json;
    struct {
        char text[LEAD_SIZE];
        size_t length;
    } leads[COLUMN_COUNT]; /* what precedes each value */
    struct hl_buffer *slots;
    struct escaper *escapers;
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

static bool format_rows(void *context, const struct hl_worker *worker,
                        const struct hl_access *accesses, size_t count, struct hl_error *error)
{
    const struct writer *writer = context;
    /* A copy, since neighbouring slots share a cache line. */
    struct hl_buffer out = writer->slots[worker->slot];
    struct row row = {writer, &out, &writer->escapers[worker->number]};
    for (size_t at = 0; at < count; at++)
        add_row(row, worker->resolver, &accesses[at]);
    writer->slots[worker->slot] = out;
    return !out.failed || hl_fail_memory(error);
}

static bool write_rows(void *context, size_t slot, bool *stop, struct hl_error *error)
{
    (void)error;
    const struct writer *writer = context;
    *stop = !hl_output_write(writer->export->output, writer->slots[slot].data,
                             writer->slots[slot].size);
    writer->slots[slot].size = 0;
    return true;
}

static bool export_samples(const struct hl_export *export, bool json, struct hl_error *error)
{
    unsigned workers = export->session->workers;
    size_t slot_count = hl_pipeline_slots(workers);
    struct writer writer = {export, json, .slots = calloc(slot_count, sizeof(*writer.slots)),
                            .escapers = calloc(workers, sizeof(*writer.escapers))};
    for (size_t at = 0; writer.escapers && at < workers; at++)
        writer.escapers[at].all = hl_map_make(1, sizeof(struct escaped));
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        char *lead = writer.leads[column].text;
        if (json)
            snprintf(lead, LEAD_SIZE, "%c\"%s\":", column ? ',' : '{', names[column]);
        else
            hl_buffer_format(&export->output->text, "%s%c", names[column],
                             column + 1 < COLUMN_COUNT ? ',' : '\n');
        if (!json && column > 0)
            lead[0] = ',';
        writer.leads[column].length = strlen(lead);
    }
    struct hl_scan_totals totals = {0};
    bool done = writer.slots && writer.escapers
                    ? hl_scan(export->session, export->filter,
                              &(struct hl_visitor){HL_NEED_DATUM, &writer, format_rows, write_rows},
                              &totals, error)
                    : hl_fail_memory(error);
    if (done)
        hl_scan_warnings(export->session, &totals, export->warnings);
    hl_scan_totals_free(&totals);
    for (size_t at = 0; writer.slots && at < slot_count; at++)
        hl_buffer_free(&writer.slots[at]);
    for (size_t at = 0; writer.escapers && at < workers; at++) {
        hl_map_free(&writer.escapers[at].all);
        hl_arena_free(&writer.escapers[at].fields);
        hl_buffer_free(&writer.escapers[at].scratch);
    }
    free(writer.slots);
    free(writer.escapers);
    return done;
}

bool hl_export_csv(const struct hl_export *export, struct hl_error *error)
{
    return export_samples(export, false, error);
}

bool hl_export_jsonl(const struct hl_export *export, struct hl_error *error)
{
    return export_samples(export, true, error);
}
