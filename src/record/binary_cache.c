#include "record/binary_cache.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>

#include "base/text.h"
#include "process/attachments.h"
#include "process/mapping.h"
#include "record/live/open.h"
#include "symbols/elf/file.h"

#define MOST_BYTES_COPIED (UINT64_C(2) << 30)

enum {
    BYTES_IN_A_STEP = 2 << 20,
    MOST_OPEN_COPIES = 64,
    MOST_ANCESTORS = 8,
    MOST_ATTEMPTS = 8,
    MOST_NOTICES = 5,
    IDENTITY_WORDS = 3,
};

struct hl_pending_copy {
    struct hl_cache_copy copy;
    const char *path;
};

struct seen_file {
    bool is_done;
    unsigned attempts;
    const char *failure; /* of the last attempt; a later process may still have the file */
};

void hl_binary_cache_start(struct hl_binary_cache *cache, enum hl_kept_binaries policy)
{
    /* Without a cache, it is still worth saying which files are going to be lost. */
    cache->policy =
        policy == HL_KEEP_NONE || hl_cache_root(&cache->root) ? policy : HL_KEEP_UNREACHABLE;
    cache->seen = hl_map_make(IDENTITY_WORDS, sizeof(struct seen_file));
    cache->parents = hl_map_make(1, sizeof(uint64_t));
}

static const char *describe_failure(struct hl_binary_cache *cache, const char *path,
                                    const struct hl_error *error)
{
    return hl_arena_format(&cache->arena, "no copy of %s is kept for its names: %s",
                           hl_base_name(path), error->message);
}

static void note_failure(struct hl_binary_cache *cache, const char *failure)
{
    if (failure && !hl_array_push(&cache->failures, failure))
        cache->policy = HL_KEEP_NONE;
}

/* Works on the oldest copy, and gives the number of bytes that it got on by. */
static size_t copy_more(struct hl_binary_cache *cache, size_t size)
{
    struct hl_pending_copy *pending = &cache->copies.items[0];
    struct hl_error error;
    off_t before = pending->copy.done;
    bool copied = hl_cache_copy_step(&pending->copy, size, &error);
    size = (size_t)(pending->copy.done - before);
    if (!copied)
        note_failure(cache, describe_failure(cache, pending->path, &error));
    if (!copied || pending->copy.done == pending->copy.original.st_size) {
        hl_cache_copy_end(&pending->copy);
        memmove(pending, pending + 1, --cache->copies.count * sizeof(*pending));
    }
    return size;
}

/*
 * An entry is replaced if it is smaller, as a stripped one is, or a hard link such as perf makes,
 * which changes with the original. One without a build ID is filed under a key, and `id` is NULL.
 */
static bool is_kept(int entry, const struct stat *source, const struct hl_binary_id *id)
{
    struct stat status;
    if (entry < 0)
        return false;
    struct hl_binary_id found = hl_build_id_of_descriptor(entry);
    bool kept = fstat(entry, &status) == 0 && (!id || hl_binary_id_matches(id, &found)) &&
                (status.st_size > source->st_size ||
                 (status.st_size == source->st_size && status.st_nlink == 1));
    close(entry);
    return kept;
}

struct entry_name {
    const char *recorded_path;
    struct hl_binary_id key;
    bool is_build_id;
};

/* Takes over the descriptor. */
static bool keep(struct hl_binary_cache *cache, int source, const struct entry_name *entry,
                 const char *name, struct hl_error *error)
{
    const char *root = hl_buffer_string(&cache->root);
    struct stat status = {0};
    fstat(source, &status);
    if (is_kept(hl_cache_open(root, &entry->key, name), &status,
                entry->is_build_id ? &entry->key : NULL)) {
        close(source);
        return true;
    }
    if ((uint64_t)status.st_size > MOST_BYTES_COPIED - cache->bytes_taken) {
        close(source);
        return hl_fail(error, HL_ERROR_LIMIT, "one recording keeps at most 2 GiB");
    }
    cache->bytes_taken += (uint64_t)status.st_size;
    while (cache->copies.count >= MOST_OPEN_COPIES)
        copy_more(cache, SIZE_MAX);

    struct hl_pending_copy pending = {.path = hl_arena_string(&cache->arena, entry->recorded_path)};
    if (hl_cache_copy_start(&pending.copy, source, root, entry->recorded_path, &entry->key, name,
                            error) &&
        ((pending.path && hl_array_push(&cache->copies, pending)) || hl_fail_memory(error)))
        return true;
    hl_cache_copy_end(&pending.copy);
    return false;
}

static int open_debug_file(uint32_t pid, struct hl_buffer *path, const struct hl_binary_id *id)
{
    struct hl_error absent;
    int descriptor = hl_open_in_root(pid, hl_buffer_string(path), &absent);
    struct hl_binary_id found = descriptor < 0 ? *id : hl_build_id_of_descriptor(descriptor);
    path->size = 0;
    if (hl_binary_id_matches(id, &found))
        return descriptor;
    close(descriptor);
    return -1;
}

/* A container's debug files go with it too. */
static void keep_debug_file(struct hl_binary_cache *cache, uint32_t pid, int binary,
                            const struct entry_name *entry)
{
    struct hl_elf elf;
    if (!entry->is_build_id || !hl_elf_open_unmapped(&elf, binary))
        return;
    struct hl_binary_id_text hex = hl_binary_id_format(&elf.id);
    struct hl_buffer path = {0};
    hl_buffer_format(&path, "/usr/lib/debug/.build-id/%.2s/%s.debug", hex.text, hex.text + 2);
    int descriptor = open_debug_file(pid, &path, &entry->key);

    uint32_t checksum;
    const char *link = dwelf_elf_gnu_debuglink(elf.handle, &checksum);
    if (descriptor < 0 && link) {
        const char *recorded = entry->recorded_path;
        hl_buffer_format(&path, "%.*s%s", (int)(hl_base_name(recorded) - recorded), recorded, link);
        descriptor = open_debug_file(pid, &path, &entry->key);
    }
    struct hl_error error;
    if (descriptor >= 0 && !keep(cache, descriptor, entry, "debug", &error))
        note_failure(cache, describe_failure(cache, link ? link : "a debug file", &error));
    hl_buffer_free(&path);
    hl_elf_close(&elf);
}

/* Stands in for a build ID: it changes whenever the file does. */
static struct hl_binary_id key_of(int descriptor)
{
    struct stat status = {0};
    fstat(descriptor, &status);
    uint64_t words[] = {
        status.st_dev,
        status.st_ino,
        (uint64_t)status.st_size,
        (uint64_t)status.st_mtim.tv_sec,
        (uint64_t)status.st_mtim.tv_nsec,
        (uint64_t)status.st_ctim.tv_sec,
        (uint64_t)status.st_ctim.tv_nsec,
    };
    uint64_t key[] = {1, 2, 3};
    for (size_t i = 0; i < HL_COUNT(key) * HL_COUNT(words); i++)
        key[i % HL_COUNT(key)] = hl_hash_mix(key[i % HL_COUNT(key)], words[i / HL_COUNT(key)]);
    return hl_binary_id_make(key, HL_BUILD_ID_RECORDED);
}

/* A short-lived process may be gone already, while what started it is in the same container. */
static int open_through_ancestors(const struct hl_binary_cache *cache, uint64_t pid,
                                  const struct hl_mapped_file *mapped, uint32_t *holder,
                                  struct hl_error *error)
{
    struct hl_error ignored;
    int descriptor = hl_open_mapped_file(*holder = (uint32_t)pid, mapped, error);
    const uint64_t *parent = &pid;
    for (int i = 0; descriptor < 0 && i < MOST_ANCESTORS; i++) {
        if (!(parent = hl_map_find(&cache->parents, parent)))
            break;
        descriptor = hl_open_mapped_file(*holder = (uint32_t)*parent, mapped, &ignored);
    }
    return descriptor;
}

static bool is_from_a_package(const char *path)
{
    static const char *const folders[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/", NULL};
    static const char *const exceptions[] = {"/usr/local/", "/usr/src/", NULL};
    return hl_starts_with_any(path, folders) && !hl_starts_with_any(path, exceptions);
}

static bool is_elf(int descriptor)
{
    struct hl_elf elf;
    bool opened = hl_elf_open_unmapped(&elf, descriptor);
    hl_elf_close(&elf);
    return opened;
}

static bool was_kept_earlier(struct hl_binary_cache *cache, const struct entry_name *entry)
{
    return entry->is_build_id && cache->root.size > 0 &&
           is_kept(hl_cache_open(hl_buffer_string(&cache->root), &entry->key, "elf"),
                   &(struct stat){0}, &entry->key);
}

static bool take_file(struct hl_binary_cache *cache, const struct hl_mmap_record *mmap,
                      struct hl_packer *out, struct hl_error *error)
{
    struct hl_mapped_file mapped = hl_mapped_file_of(mmap);
    struct entry_name entry = {mmap->path, hl_binary_id_make(mmap->build_id, mmap->build_id_size),
                               mmap->build_id_size > 0};
    uint32_t holder = 0;
    int descriptor = hl_open_mapped_file_here(&mapped, error);
    bool is_reachable = descriptor >= 0;
    if (!is_reachable)
        descriptor = open_through_ancestors(cache, mmap->pid, &mapped, &holder, error);
    if (descriptor < 0)
        return was_kept_earlier(cache, &entry);
    if ((is_reachable && (cache->policy == HL_KEEP_UNREACHABLE || is_from_a_package(mmap->path))) ||
        !is_elf(descriptor)) {
        close(descriptor);
        return true;
    }
    if (cache->root.size == 0) {
        close(descriptor);
        return hl_fail(error, HL_ERROR_NOT_FOUND,
                       "$HOME cannot be written; name a folder in $PERF_BUILDID_DIR");
    }
    if (!entry.is_build_id) {
        entry.key = key_of(descriptor);
        hl_attach_kept_file(out, mmap->path, (uint64_t)mmap->major << 32 | mmap->minor, mmap->inode,
                            entry.key.bytes);
    }
    if (!is_reachable)
        keep_debug_file(cache, holder, descriptor, &entry);
    return keep(cache, descriptor, &entry, "elf", error);
}

/* Without a build ID, a file that was rewritten in place shows only in its time. */
static uint64_t version_of(const struct hl_mmap_record *mmap)
{
    struct stat status;
    if (mmap->build_id_size > 0)
        return hl_hash_bytes(mmap->build_id, mmap->build_id_size);
    return stat(mmap->path, &status) == 0 && status.st_ino == mmap->inode
               ? hl_hash_mix((uint64_t)status.st_mtim.tv_sec, (uint64_t)status.st_mtim.tv_nsec)
               : 0;
}

static void note_mapping(struct hl_binary_cache *cache, const struct hl_mmap_record *mmap,
                         struct hl_packer *out)
{
    if (mmap->mode != HL_MODE_USER || !(mmap->protection & HL_PROTECTION_EXECUTE) ||
        mmap->path[0] != '/' ||
        hl_user_backing_kind(mmap->path, true, hl_mapped_file_of(mmap).is_anonymous) !=
            HL_BACKING_FILE)
        return;
    const uint64_t identity[IDENTITY_WORDS] = {hl_hash_bytes(mmap->path, strlen(mmap->path)),
                                               mmap->inode, version_of(mmap)};
    struct seen_file *seen = hl_map_insert(&cache->seen, identity, NULL);
    if (!seen || seen->is_done || seen->attempts++ >= MOST_ATTEMPTS)
        return;
    struct hl_error error;
    seen->is_done = take_file(cache, mmap, out, &error);
    seen->failure = seen->is_done ? NULL : describe_failure(cache, mmap->path, &error);
}

void hl_binary_cache_note(struct hl_binary_cache *cache, const struct hl_record *record,
                          struct hl_packer *out)
{
    struct hl_mmap_record mmap;
    struct hl_task_record task;
    if (cache->policy == HL_KEEP_NONE)
        return;
    if (record->type == HL_RECORD_MMAP2 && hl_mmap_parse(record, &mmap))
        note_mapping(cache, &mmap, out);
    if (record->type == HL_RECORD_FORK && hl_task_parse(record, &task) && task.pid == task.tid) {
        uint64_t *parent = hl_map_insert(&cache->parents, &(uint64_t){task.pid}, NULL);
        if (parent)
            *parent = task.parent_pid;
    }
}

void hl_binary_cache_work(struct hl_binary_cache *cache)
{
    for (size_t done = 0; cache->copies.count > 0 && done < BYTES_IN_A_STEP;)
        done += copy_more(cache, BYTES_IN_A_STEP - done);
}

void hl_binary_cache_finish(struct hl_binary_cache *cache, struct hl_warnings *notices)
{
    while (cache->copies.count > 0)
        copy_more(cache, SIZE_MAX);
    for (size_t i = 0; i < cache->seen.count; i++)
        note_failure(cache, ((struct seen_file *)hl_map_value_at(&cache->seen, i))->failure);
    for (size_t i = 0; i < HL_MIN(cache->failures.count, MOST_NOTICES); i++)
        hl_warn(notices, "%s", cache->failures.items[i]);
    if (cache->failures.count > MOST_NOTICES)
        hl_warn(notices, "no copy is kept of %zu more files", cache->failures.count - MOST_NOTICES);
}

void hl_binary_cache_free(struct hl_binary_cache *cache)
{
    for (size_t i = 0; i < cache->copies.count; i++)
        hl_cache_copy_end(&cache->copies.items[i].copy);
    hl_array_free(&cache->copies);
    hl_array_free(&cache->failures);
    hl_map_free(&cache->seen);
    hl_map_free(&cache->parents);
    hl_buffer_free(&cache->root);
    hl_arena_free(&cache->arena);
}
