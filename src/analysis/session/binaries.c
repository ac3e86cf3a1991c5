#include "analysis/session/binaries.h"

/* The header's build IDs, for mappings whose own records have none. */
struct header_ids {
    struct hl_names paths;
    HL_ARRAY(const struct hl_recorded_build_id *) by_path;
    const struct hl_recorded_build_id *kernel;
};

/* The kernel is listed under its mapping's name, or under the path of a vmlinux file. */
static bool is_kernel(const struct hl_recorded_build_id *id)
{
    if (id->mode != HL_MODE_KERNEL)
        return false;
    return id->path[0] == '[' ? strstr(id->path, "[kernel.") != NULL : !strstr(id->path, ".ko");
}

static bool index_header_ids(const struct hl_features *features, struct header_ids *ids)
{
    for (size_t i = 0; i < features->build_ids.count; i++) {
        const struct hl_recorded_build_id *id = &features->build_ids.items[i];
        if (id->mode == HL_MODE_GUEST_KERNEL || id->mode == HL_MODE_GUEST_USER)
            continue;
        if (!ids->kernel && is_kernel(id))
            ids->kernel = id;
        uint32_t number = hl_names_add(&ids->paths, id->path, strlen(id->path));
        if (number == HL_NO_NAME ||
            (number == ids->by_path.count && !hl_array_push(&ids->by_path, id)))
            return false;
    }
    return true;
}

static const struct hl_recorded_build_id *find_header_id(const struct header_ids *ids,
                                                         const char *path)
{
    uint32_t number = hl_names_find(&ids->paths, path, strlen(path));
    return number < ids->by_path.count ? ids->by_path.items[number] : NULL;
}

static struct hl_binary_id build_id_of(const struct hl_backing *backing,
                                       const struct header_ids *ids)
{
    if (backing->build_id_size > 0)
        return hl_binary_id_make(backing->build_id, backing->build_id_size);
    const struct hl_recorded_build_id *id =
        backing->kind == HL_BACKING_KERNEL ? ids->kernel : find_header_id(ids, backing->path);
    if (!id && backing->kind == HL_BACKING_MODULE)
        id = find_header_id(ids, backing->name);
    return id ? hl_binary_id_make(id->bytes, id->size) : (struct hl_binary_id){0};
}

static bool object_kind_of(const struct hl_backing *backing, enum hl_object_kind *kind)
{
    switch (backing->kind) {
    case HL_BACKING_FILE:
        *kind = HL_OBJECT_FILE;
        return backing->path[0] != '['; /* such as [vvar] */
    case HL_BACKING_VDSO:
        *kind = HL_OBJECT_VDSO;
        return true;
    case HL_BACKING_JIT:
        *kind = HL_OBJECT_JIT;
        return true;
    case HL_BACKING_KERNEL:
        *kind = HL_OBJECT_KERNEL;
        return true;
    case HL_BACKING_MODULE:
        *kind = HL_OBJECT_MODULE;
        return true;
    default:
        return false;
    }
}

static void add_attachments(const struct hl_session *session, const struct hl_backing *backing,
                            struct hl_object_identity *identity)
{
    const struct hl_attached_jit_map *map = hl_attached_jit_map(&session->attachments, backing);
    const uint8_t *key = hl_attached_key(&session->attachments, backing);
    if (map) {
        identity->jit_map = &map->text;
        identity->process_start = map->process_start;
    }
    if (key)
        identity->cache_key = hl_binary_id_make(key, HL_BACKING_ID_SIZE);
}

static bool declare(struct hl_session *session, const struct hl_backing *backing,
                    const struct header_ids *ids, struct hl_object *kernel, struct hl_error *error)
{
    session->backing_labels[backing->index] = hl_labels_add(session->labels, backing->name);
    if (!session->backing_labels[backing->index])
        return hl_fail_memory(error);
    struct hl_object_identity identity = {
        .path = backing->path,
        .id = build_id_of(backing, ids),
        .address = backing->address,
        .kernel = backing->kind == HL_BACKING_MODULE ? kernel : NULL,
    };
    if (!object_kind_of(backing, &identity.kind))
        return true;
    add_attachments(session, backing, &identity);
    session->objects[backing->index] = hl_symbols_object(session->symbols, &identity, error);
    return session->objects[backing->index];
}

static bool declare_all(struct hl_session *session, const struct header_ids *ids,
                        struct hl_error *error)
{
    size_t count = hl_history_backing_count(session->history);
    struct hl_object *kernel = NULL; /* first, since modules refer to it */
    for (size_t i = 0; !kernel && i < count; i++) {
        const struct hl_backing *backing = hl_history_backing(session->history, i);
        if (backing->kind == HL_BACKING_KERNEL && !declare(session, backing, ids, NULL, error))
            return false;
        kernel = session->objects[i];
    }
    for (size_t i = 0; i < count; i++) {
        if (!declare(session, hl_history_backing(session->history, i), ids, kernel, error))
            return false;
    }
    return true;
}

bool hl_session_declare_binaries(struct hl_session *session, struct hl_error *error)
{
    size_t count = hl_history_backing_count(session->history);
    session->objects = hl_arena_alloc(&session->arena, count + 1, sizeof(struct hl_object *));
    session->backing_labels = hl_arena_alloc(&session->arena, count + 1, sizeof(const char *));
    struct header_ids ids = {0};
    bool done = session->objects && session->backing_labels &&
                        index_header_ids(&session->recording->features, &ids)
                    ? declare_all(session, &ids, error)
                    : hl_fail_memory(error);
    hl_names_free(&ids.paths);
    hl_array_free(&ids.by_path);
    return done;
}
