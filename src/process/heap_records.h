/* Sites and objects as they are stored in a recording. docs/formats.md has the layout. */
#pragma once

#include "base/warnings.h"
#include "perfdata/extension.h"
#include "process/heap.h"

/* Gathers items into records. Zero it, and set `out`. */
struct hl_heap_writer {
    struct hl_packer *out;
    struct hl_packer payload;
};

/* A site comes before its objects. Written again with the same ID, it replaces the old totals. */
void hl_heap_write_site(struct hl_heap_writer *writer, uint32_t id, const struct hl_site *site);

/* Here `object->site` is the site's ID. */
void hl_heap_write_object(struct hl_heap_writer *writer, const struct hl_heap_object *object);

/* Ends the current record and frees the writer's memory. A failure shows in `out`. */
void hl_heap_writer_flush(struct hl_heap_writer *writer);

/* Takes each record of a recording, in file order, and ignores those that are not for it. */
bool hl_heap_read_record(struct hl_heap *heap, const struct hl_record *record,
                         struct hl_warnings *warnings, struct hl_error *error);

/* Likewise, without the objects. */
bool hl_heap_read_sites(struct hl_heap *heap, const struct hl_record *record,
                        struct hl_error *error);

/* The ID under which `heap->sites.items[site]` was stored. */
uint32_t hl_heap_site_id(const struct hl_heap *heap, size_t site);
