#include "process/attachments.h"

enum { FORMAT_VERSION = 1, JIT_MAP_HEADER = sizeof(uint32_t) + sizeof(uint64_t) };

struct kept_file {
    uint8_t key[HL_BACKING_ID_SIZE];
    bool is_ambiguous; /* it was rewritten in place between two runs */
};

static void attach(struct hl_packer *out, enum hl_extension_kind kind, struct hl_packer *payload)
{
    out->bytes.failed |= payload->bytes.failed;
    if (!payload->bytes.failed)
        hl_extension_encode(out, kind, FORMAT_VERSION, payload->bytes.data, payload->bytes.size);
    hl_buffer_free(&payload->bytes);
}

void hl_attach_jit_map(struct hl_packer *out, uint32_t pid, uint64_t process_start,
                       const char *text, size_t size)
{
    do {
        size_t piece = HL_MIN(size, HL_EXTENSION_MAX_PAYLOAD - JIT_MAP_HEADER);
        struct hl_packer payload = {.swapped = out->swapped};
        hl_put_u32(&payload, pid);
        hl_put_u64(&payload, process_start);
        hl_put_bytes(&payload, text, piece);
        attach(out, HL_EXTENSION_JIT_MAP, &payload);
        text += piece;
        size -= piece;
    } while (size > 0);
}

void hl_attach_kept_file(struct hl_packer *out, const char *path, uint64_t device, uint64_t inode,
                         const uint8_t key[HL_BACKING_ID_SIZE])
{
    struct hl_packer payload = {.swapped = out->swapped};
    hl_put_u64(&payload, device);
    hl_put_u64(&payload, inode);
    hl_put_bytes(&payload, key, HL_BACKING_ID_SIZE);
    hl_put_bytes(&payload, path, strlen(path));
    attach(out, HL_EXTENSION_KEPT_FILE, &payload);
}

static bool read_jit_map(struct hl_attachments *attachments, struct hl_cursor *payload)
{
    uint64_t pid = hl_cursor_u32(payload);
    uint64_t process_start = hl_cursor_u64(payload);
    if (payload->overrun)
        return true;
    if (attachments->jit_maps.key_words == 0)
        attachments->jit_maps = hl_map_make(1, sizeof(struct hl_attached_jit_map));
    struct hl_attached_jit_map *map = hl_map_insert(&attachments->jit_maps, &pid, NULL);
    if (!map)
        return false;
    map->process_start = process_start;
    hl_buffer_add(&map->text, payload->next, payload->left);
    return !map->text.failed;
}

static bool read_kept_file(struct hl_attachments *attachments, struct hl_cursor *payload)
{
    uint64_t device = hl_cursor_u64(payload);
    uint64_t inode = hl_cursor_u64(payload);
    const uint8_t *key = hl_cursor_bytes(payload, HL_BACKING_ID_SIZE);
    if (payload->overrun)
        return true;
    const uint64_t identity[] = {hl_hash_bytes(payload->next, payload->left), device, inode};
    if (attachments->kept_files.key_words == 0)
        attachments->kept_files = hl_map_make(HL_COUNT(identity), sizeof(struct kept_file));
    bool added;
    struct kept_file *file = hl_map_insert(&attachments->kept_files, identity, &added);
    if (!file)
        return false;
    file->is_ambiguous |= !added && memcmp(file->key, key, sizeof(file->key)) != 0;
    memcpy(file->key, key, sizeof(file->key));
    return true;
}

bool hl_attachments_read_record(struct hl_attachments *attachments, const struct hl_record *record,
                                struct hl_warnings *warnings, struct hl_error *error)
{
    struct hl_extension extension;
    if (!hl_extension_parse(record, &extension) || extension.version != FORMAT_VERSION)
        return true;
    bool done = true;
    if (extension.kind == HL_EXTENSION_JIT_MAP)
        done = read_jit_map(attachments, &extension.payload);
    else if (extension.kind == HL_EXTENSION_KEPT_FILE)
        done = read_kept_file(attachments, &extension.payload);
    if (extension.payload.overrun)
        hl_warn(warnings, "some code may lack its name: a record about it is damaged");
    return done || hl_fail_memory(error);
}

const struct hl_attached_jit_map *hl_attached_jit_map(const struct hl_attachments *attachments,
                                                      const struct hl_backing *backing)
{
    return backing->kind == HL_BACKING_JIT && attachments->jit_maps.count > 0
               ? hl_map_find(&attachments->jit_maps, &backing->address)
               : NULL;
}

const uint8_t *hl_attached_key(const struct hl_attachments *attachments,
                               const struct hl_backing *backing)
{
    if (attachments->kept_files.count == 0)
        return NULL;
    const uint64_t identity[] = {hl_hash_bytes(backing->path, strlen(backing->path)),
                                 backing->device, backing->inode};
    const struct kept_file *file = hl_map_find(&attachments->kept_files, identity);
    return file && !file->is_ambiguous ? file->key : NULL;
}

void hl_attachments_free(struct hl_attachments *attachments)
{
    for (size_t i = 0; i < attachments->jit_maps.count; i++) {
        struct hl_attached_jit_map *map = hl_map_value_at(&attachments->jit_maps, i);
        hl_buffer_free(&map->text);
    }
    hl_map_free(&attachments->jit_maps);
    hl_map_free(&attachments->kept_files);
}
