#include "process/heap_records.h"

enum { FORMAT_VERSION = 2, LARGEST_ITEM = 512 };
enum site_flag {
    SITE_HAS_PEAKS = 1,
    SITE_IS_ESTIMATED = 2,
    SITE_PEAK_IS_ESTIMATED = 4,
    SITE_WAS_EMPTIED = 8
};
enum item_type { ITEM_SITE = 1, ITEM_OBJECT = 2 };

void hl_heap_writer_flush(struct hl_heap_writer *writer)
{
    struct hl_buffer *payload = &writer->payload.bytes;
    if (payload->size > 0)
        hl_extension_encode(writer->out, HL_EXTENSION_HEAP, FORMAT_VERSION, payload->data,
                            payload->size);
    writer->out->bytes.failed |= payload->failed;
    hl_buffer_free(payload);
}

static struct hl_packer *begin_item(struct hl_heap_writer *writer, enum item_type type)
{
    if (writer->payload.bytes.size + LARGEST_ITEM > HL_EXTENSION_MAX_PAYLOAD)
        hl_heap_writer_flush(writer);
    writer->payload.swapped = writer->out->swapped;
    hl_put_u8(&writer->payload, (uint8_t)type);
    return &writer->payload;
}

void hl_heap_write_site(struct hl_heap_writer *writer, uint32_t id, const struct hl_site *site)
{
    struct hl_packer *out = begin_item(writer, ITEM_SITE);
    hl_put_u32(out, id);
    hl_put_u8(out, (uint8_t)site->kind);
    hl_put_u32(out, site->pid);
    hl_put_u32(out, site->tid);
    hl_put_u64(out, site->time);
    hl_put_u64(out, site->count);
    hl_put_u64(out, site->bytes);
    hl_put_u8(out, (uint8_t)site->frame_count);
    for (uint32_t frame = 0; frame < site->frame_count; frame++)
        hl_put_u64(out, site->frames[frame]);
    hl_put_u8(out, (site->has_peaks ? SITE_HAS_PEAKS : 0) |
                       (site->is_estimated ? SITE_IS_ESTIMATED : 0) |
                       (site->is_peak_estimated ? SITE_PEAK_IS_ESTIMATED : 0) |
                       (site->emptied_time ? SITE_WAS_EMPTIED : 0));
    hl_put_u64(out, site->freed);
    for (uint32_t frame = 0; frame < site->frame_count; frame++)
        hl_put_u64(out, site->peaks[frame]);
    if (site->emptied_time)
        hl_put_u64(out, site->emptied_time);
}

void hl_heap_write_object(struct hl_heap_writer *writer, const struct hl_heap_object *object)
{
    struct hl_packer *out = begin_item(writer, ITEM_OBJECT);
    hl_put_u32(out, object->pid);
    hl_put_u32(out, object->site);
    hl_put_u64(out, object->start);
    hl_put_u64(out, object->size);
    hl_put_u64(out, object->first_time);
    hl_put_u64(out, object->last_time);
}

static void read_lifetimes(struct hl_cursor *in, struct hl_site *site)
{
    uint8_t flags = hl_cursor_u8(in);
    site->has_peaks = flags & SITE_HAS_PEAKS;
    site->is_estimated = flags & SITE_IS_ESTIMATED;
    site->is_peak_estimated = flags & SITE_PEAK_IS_ESTIMATED;
    site->freed = hl_cursor_u64(in);
    for (uint32_t frame = 0; !in->overrun && frame < site->frame_count; frame++)
        site->peaks[frame] = hl_cursor_u64(in);
    if (flags & SITE_WAS_EMPTIED)
        site->emptied_time = hl_cursor_u64(in);
}

/* The readers below mark an item that makes no sense as an overrun, like one that is cut short. */
static bool read_site(struct hl_heap *heap, struct hl_cursor *in, unsigned version,
                      struct hl_error *error)
{
    uint64_t id = hl_cursor_u32(in);
    struct hl_site site = {.kind = (enum hl_site_kind)hl_cursor_u8(in)};
    site.pid = hl_cursor_u32(in);
    site.tid = hl_cursor_u32(in);
    site.time = hl_cursor_u64(in);
    site.count = hl_cursor_u64(in);
    site.bytes = hl_cursor_u64(in);
    site.frame_count = hl_cursor_u8(in);
    in->overrun |= site.kind >= HL_SITE_KIND_COUNT || site.frame_count > HL_SITE_MOST_FRAMES;
    for (uint32_t frame = 0; !in->overrun && frame < site.frame_count; frame++)
        site.frames[frame] = hl_cursor_u64(in);
    if (version >= 2)
        read_lifetimes(in, &site);
    if (in->overrun)
        return true;

    if (heap->sites.count == 0)
        heap->site_numbers = hl_map_make(1, 0);
    bool added;
    void *entry =
        hl_array_reserve(&heap->sites, 1) ? hl_map_insert(&heap->site_numbers, &id, &added) : NULL;
    if (!entry)
        return hl_fail_memory(error);
    heap->sites.count += added;
    heap->sites.items[hl_map_index_of(&heap->site_numbers, entry)] = site;
    return true;
}

static bool read_object(struct hl_heap *heap, struct hl_cursor *in, bool skips,
                        struct hl_error *error)
{
    struct hl_heap_object object = {.pid = hl_cursor_u32(in)};
    uint64_t id = hl_cursor_u32(in);
    object.start = hl_cursor_u64(in);
    object.size = hl_cursor_u64(in);
    object.first_time = hl_cursor_u64(in);
    object.last_time = hl_cursor_u64(in);
    if (skips)
        return true;
    const void *entry = hl_map_find(&heap->site_numbers, &id);
    in->overrun |= !entry || object.size > UINT64_MAX - object.start;
    if (in->overrun)
        return true;
    object.site = (uint32_t)hl_map_index_of(&heap->site_numbers, entry);
    return hl_heap_add_object(heap, &object, error);
}

static bool read_items(struct hl_heap *heap, const struct hl_record *record, bool only_sites,
                       struct hl_warnings *warnings, struct hl_error *error)
{
    struct hl_extension extension;
    if (!hl_extension_parse(record, &extension) || extension.kind != HL_EXTENSION_HEAP)
        return true;
    if (extension.version == 0 || extension.version > FORMAT_VERSION) {
        hl_warn(warnings, "heap records of version %u need a newer hwlens, and are not used",
                extension.version);
        return true;
    }

    struct hl_cursor *in = &extension.payload;
    while (in->left > 0 && !in->overrun) {
        uint8_t type = hl_cursor_u8(in);
        if (type != ITEM_SITE && type != ITEM_OBJECT)
            in->overrun = true;
        else if (type == ITEM_SITE ? !read_site(heap, in, extension.version, error)
                                   : !read_object(heap, in, only_sites, error))
            return false;
    }
    if (in->overrun)
        hl_warn(warnings, "a heap record is damaged; some heap objects have no name");
    return true;
}

bool hl_heap_read_record(struct hl_heap *heap, const struct hl_record *record,
                         struct hl_warnings *warnings, struct hl_error *error)
{
    return read_items(heap, record, false, warnings, error);
}

bool hl_heap_read_sites(struct hl_heap *heap, const struct hl_record *record,
                        struct hl_error *error)
{
    return read_items(heap, record, true, NULL, error);
}

uint32_t hl_heap_site_id(const struct hl_heap *heap, size_t site)
{
    return (uint32_t)*hl_map_key_at(&heap->site_numbers, site);
}
