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

enum { ESCAPED_BITS = 15, LEAD_SIZE = 16, ROOM_FOR_A_NUMBER = 24 };

struct escaped {
    const char *text;
    const char *field; /* mostly a copy; kept until the end */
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
    struct escaper *escaper = row.escaper;
    struct escaped *known = hl_map_insert(&escaper->all, &(uint64_t){(uintptr_t)text}, NULL);
    if (known && !known->field) {
        escaper->scratch.size = 0;
        (row.writer->json ? hl_escape_json : hl_escape_csv)(&escaper->scratch, text);
        *known = (struct escaped){
            text, hl_arena_string(&escaper->fields, hl_buffer_string(&escaper->scratch)),
            escaper->scratch.size};
    }
    bool is_whole = known && known->field && !escaper->scratch.failed;
    row.out->failed |= !is_whole;
    return is_whole ? *known : (struct escaped){.field = ""};
}

/* Where the value goes, or NULL. */
static HL_ALWAYS_INLINE char *begin_field(struct row row, enum column column, size_t size)
{
    char *next = hl_buffer_reserve(row.out, LEAD_SIZE + size);
    if (!next)
        return NULL;
    memcpy(next, row.writer->leads[column].text, LEAD_SIZE);
    return next + row.writer->leads[column].length;
}

static HL_ALWAYS_INLINE void add_number(struct row row, enum column column, uint64_t number,
                                        bool is_known, bool in_hex)
{
    char *next = begin_field(row, column, ROOM_FOR_A_NUMBER);
    if (!next)
        return;
    bool json = row.writer->json;
    if (!is_known) {
        next = json ? mempcpy(next, "null", 4) : next;
    } else if (in_hex) {
        next = hl_write_hex(json ? mempcpy(next, "\"0x", 3) : mempcpy(next, "0x", 2), number, 0);
        *next = '"';
        next += json;
    } else {
        next = hl_write_decimal(next, number, 0);
    }
    row.out->size = (size_t)(next - row.out->data);
}

/* The text stays at its address for the whole scan. */
static HL_ALWAYS_INLINE void add_text(struct row row, enum column column, const char *text)
{
    if (!text) {
        add_number(row, column, 0, false, false);
        return;
    }
    struct escaped *known =
        &row.escaper->recent[hl_hash_mix(0, (uintptr_t)text) >> (64 - ESCAPED_BITS)];
    if (HL_UNLIKELY(known->text != text))
        *known = escape(row, text);
    char *next = begin_field(row, column, known->size);
    if (next)
        row.out->size = (size_t)((char *)mempcpy(next, known->field, known->size) - row.out->data);
}

static void add_row(struct row row, struct hl_resolver *resolver, const struct hl_access *access)
{
    struct hl_access_words words = hl_access_words(resolver, access);
    add_number(row, TIME, access->time, access->time != HL_NO_TIME, false);
    add_text(row, EVENT, hl_session_event_name(resolver->session, access->event));
    add_number(row, PID, access->pid, access->pid != HL_NO_TASK, false);
    add_number(row, TID, access->tid, access->tid != HL_NO_TASK, false);
    add_text(row, COMM, access->comm);
    add_number(row, CPU, access->cpu, access->cpu != HL_NO_CPU, false);
    add_number(row, IP, access->ip, !(access->flags & HL_ACCESS_NO_IP), true);
    add_text(row, SYM, access->code.name);
    add_text(row, DSO, words.binary);
    add_number(row, ADDRESS, access->address, hl_access_exact_address(access) != 0, true);
    add_text(row, DATA, words.data);
    add_text(row, OP, words.op);
    add_text(row, LEVEL, words.level);
    add_text(row, LOCALITY, words.locality);
    add_number(row, LATENCY, access->latency, access->latency != 0, false);
    add_number(row, WEIGHT, access->weight, true, false);
    hl_buffer_add_text(row.out, row.writer->json ? "}\n" : "\n");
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
