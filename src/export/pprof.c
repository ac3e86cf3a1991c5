/* pprof's profile.proto, gzipped. Its fields may come in any order, so each is written when known.
 */
#include "export/export.h"

#include <zlib.h>

#include "analysis/collect/stacks.h"
#include "print/escape.h"

enum { VARINT = 0, BYTES = 2 };
enum {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE,
    PROFILE_MAPPING,
    PROFILE_LOCATION,
    PROFILE_FUNCTION,
    PROFILE_STRING
};
enum { SAMPLE_LOCATION = 1, SAMPLE_VALUE, SAMPLE_LABEL };
enum {
    ID = 1,
    MAPPING_HAS_FUNCTIONS = 7,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    FUNCTION_NAME = 2
};
enum {
    ONLY_MAPPING = 1,
    GZIP_WINDOW_BITS = 16 + MAX_WBITS,
    MEMORY_LEVEL = 8,
    BLOCK_SIZE = 1 << 16
};

struct known_text {
    uint64_t number;
    bool is_function; /* a function has been written, with the same number */
};

struct profile {
    struct hl_output *output;
    z_stream zip;
    struct hl_buffer plain, sample, part, line;
    struct hl_map texts;     /* by address */
    struct hl_map locations; /* from a function and the location that it is inlined into, or 0 */
    uint64_t *node_locations;
};

static void add_varint(struct hl_buffer *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        hl_buffer_add_char(out, (char)(value | 0x80));
    hl_buffer_add_char(out, (char)value);
}

static void add_number(struct hl_buffer *out, unsigned field, uint64_t value)
{
    add_varint(out, field << 3 | VARINT);
    add_varint(out, value);
}

/* Leaves `contents` empty. */
static void add_nested(struct hl_buffer *out, unsigned field, struct hl_buffer *contents)
{
    add_varint(out, field << 3 | BYTES);
    add_varint(out, contents->size);
    hl_buffer_add(out, contents->data, contents->size);
    out->failed |= contents->failed;
    contents->size = 0;
}

static struct known_text *find_text(struct profile *profile, const char *text)
{
    bool is_new;
    struct known_text *known =
        hl_map_insert(&profile->texts, &(uint64_t){(uintptr_t)text}, &is_new);
    profile->plain.failed |= !known;
    if (known && is_new) {
        known->number = profile->texts.count - 1;
        hl_escape_terminal(&profile->part, text);
        add_nested(&profile->plain, PROFILE_STRING, &profile->part);
    }
    return known;
}

/* A value's type and unit, or a label's key and text. */
static void add_pair(struct profile *profile, struct hl_buffer *out, unsigned field,
                     const char *first, const char *second)
{
    const char *texts[] = {first, second};
    for (unsigned at = 0; at < HL_COUNT(texts); at++) {
        const struct known_text *known = find_text(profile, texts[at]);
        add_number(&profile->line, at + 1, known ? known->number : 0);
    }
    add_nested(out, field, &profile->line);
}

static uint64_t function_of(struct profile *profile, const char *name)
{
    struct known_text *known = find_text(profile, name);
    if (!known || known->is_function)
        return known ? known->number : 0;
    known->is_function = true;
    add_number(&profile->part, ID, known->number);
    add_number(&profile->part, FUNCTION_NAME, known->number);
    add_nested(&profile->plain, PROFILE_FUNCTION, &profile->part);
    return known->number;
}

/* A location has a line for a function, and then for each that it was inlined into. */
static void add_location(struct profile *profile, uint64_t number)
{
    add_number(&profile->part, ID, number);
    add_number(&profile->part, LOCATION_MAPPING, ONLY_MAPPING);
    while (number != 0) {
        const uint64_t *key = hl_map_key_at(&profile->locations, number - 1);
        add_number(&profile->line, ID, key[0]);
        add_nested(&profile->part, LOCATION_LINE, &profile->line);
        number = key[1];
    }
    add_nested(&profile->plain, PROFILE_LOCATION, &profile->part);
}

static bool add_locations(struct profile *profile, const struct hl_stacks *stacks)
{
    for (size_t at = 0; at < stacks->nodes.count; at++) {
        const struct hl_stack_node *node = hl_stack_node(stacks, at);
        if (node->parent == HL_NO_PARENT)
            continue;
        uint64_t key[] = {function_of(profile, hl_pointer_in(node->label)),
                          node->symbol == HL_INLINED_FRAME ? profile->node_locations[node->parent]
                                                           : 0};
        bool is_new;
        const void *location = hl_map_insert(&profile->locations, key, &is_new);
        if (!location)
            return false;
        profile->node_locations[at] = hl_map_index_of(&profile->locations, location) + 1;
        if (is_new)
            add_location(profile, profile->node_locations[at]);
    }
    return true;
}

static void add_sample(struct profile *profile, const struct hl_session *session,
                       const struct hl_stacks *stacks, const struct hl_stack_leaf *leaf)
{
    uint64_t index = leaf->key.node;
    const struct hl_stack_node *node = hl_stack_node(stacks, index);
    for (bool is_listed = false; node->parent != HL_NO_PARENT;
         node = hl_stack_node(stacks, index)) {
        if (!is_listed)
            add_number(&profile->sample, SAMPLE_LOCATION, profile->node_locations[index]);
        is_listed = node->symbol == HL_INLINED_FRAME;
        index = node->parent;
    }
    add_number(&profile->sample, SAMPLE_VALUE, leaf->samples);
    add_number(&profile->sample, SAMPLE_VALUE, HL_MIN(leaf->weight, INT64_MAX));
    static const char *const keys[] = {"event", "thread", "level", "data"};
    const char *labels[] = {hl_session_event_name(session, leaf->key.event),
                            hl_pointer_in(node->label), hl_pointer_in(leaf->key.level),
                            hl_pointer_in(leaf->key.data)};
    for (size_t at = 0; at < HL_COUNT(keys); at++) {
        if (labels[at])
            add_pair(profile, &profile->sample, SAMPLE_LABEL, keys[at], labels[at]);
    }
    add_nested(&profile->plain, PROFILE_SAMPLE, &profile->sample);
}

static bool compress_plain(struct profile *profile, int flush)
{
    struct hl_buffer *out = &profile->output->text;
    profile->zip.next_in = (Bytef *)profile->plain.data;
    profile->zip.avail_in = (uInt)profile->plain.size;
    do {
        profile->zip.next_out = (Bytef *)hl_buffer_reserve(out, BLOCK_SIZE);
        profile->zip.avail_out = BLOCK_SIZE;
        if (profile->plain.failed || !profile->zip.next_out ||
            deflate(&profile->zip, flush) == Z_STREAM_ERROR)
            return false;
        out->size += BLOCK_SIZE - profile->zip.avail_out;
        hl_output_drain(profile->output);
    } while (profile->zip.avail_out == 0);
    profile->plain.size = 0;
    return true;
}

static bool write_profile(struct hl_output *output, const struct hl_stacks *stacks)
{
    struct profile profile = {output, .texts = hl_map_make(1, sizeof(struct known_text)),
                              .locations = hl_map_make(2, sizeof(uint64_t))};
    if (deflateInit2(&profile.zip, Z_BEST_SPEED, Z_DEFLATED, GZIP_WINDOW_BITS, MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        return false;
    find_text(&profile, "");
    add_pair(&profile, &profile.plain, PROFILE_SAMPLE_TYPE, "samples", "count");
    add_pair(&profile, &profile.plain, PROFILE_SAMPLE_TYPE, "weight", "count");
    /* Tells pprof not to go looking for binaries. */
    add_number(&profile.part, ID, ONLY_MAPPING);
    add_number(&profile.part, MAPPING_HAS_FUNCTIONS, true);
    add_nested(&profile.plain, PROFILE_MAPPING, &profile.part);

    profile.node_locations = calloc(stacks->nodes.count + 1, sizeof(uint64_t));
    bool done = profile.node_locations && add_locations(&profile, stacks);
    for (size_t at = 0; done && at < stacks->leaves.count; at++) {
        add_sample(&profile, stacks->collector.scan->session, stacks, hl_stack_leaf(stacks, at));
        done = profile.plain.size < BLOCK_SIZE || compress_plain(&profile, Z_NO_FLUSH);
    }
    done = done && compress_plain(&profile, Z_FINISH);
    deflateEnd(&profile.zip);
    hl_buffer_free(&profile.plain);
    hl_buffer_free(&profile.sample);
    hl_buffer_free(&profile.part);
    hl_buffer_free(&profile.line);
    hl_map_free(&profile.texts);
    hl_map_free(&profile.locations);
    free(profile.node_locations);
    return done;
}

bool hl_export_pprof(struct hl_scan *scan, struct hl_output *output, struct hl_error *error)
{
    const struct hl_stacks *stacks = hl_collect_stacks(scan, HL_STACKS_BY_MEMORY);
    return hl_scan_run(scan, error) && (write_profile(output, stacks) || hl_fail_memory(error));
}
