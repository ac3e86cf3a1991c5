#include "record/binary_cache.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "symbols/elf/file.h"

/* A hard link costs nothing, but across file systems it takes a copy. */
enum { MOST_BINARIES = 1000, MOST_BYTES_COPIED = 256 << 20 };

struct store {
    const char *root;
    uint64_t bytes_left;
    struct hl_buffer file, link, target;
};

static bool is_the_systems(const char *path)
{
    static const char *const folders[] = {"/usr/", "/lib/", "/lib64/", "/bin/", "/sbin/", NULL};
    static const char *const exceptions[] = {"/usr/local/", "/usr/src/", NULL};
    return hl_starts_with_any(path, folders) && !hl_starts_with_any(path, exceptions);
}

void hl_binary_cache_note(struct hl_binary_cache *cache, const struct hl_mmap_record *mmap)
{
    if (mmap->mode == HL_MODE_USER && mmap->protection & HL_PROTECTION_EXECUTE &&
        mmap->path[0] == '/' && !is_the_systems(mmap->path) &&
        cache->paths.list.count < MOST_BINARIES)
        hl_names_add(&cache->paths, mmap->path, strlen(mmap->path));
}

static bool make_parents(struct hl_buffer *path)
{
    hl_buffer_string(path);
    bool made = !path->failed;
    for (char *slash = path->data; made && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        made = mkdir(path->data, S_IRWXU) == 0 || errno == EEXIST;
        *slash = '/';
    }
    return made;
}

static bool copy(struct store *store, const char *from, const char *to)
{
    struct hl_buffer contents = {0};
    struct hl_error ignored;
    struct stat status;
    bool copied = stat(from, &status) == 0 && (uint64_t)status.st_size <= store->bytes_left &&
                  hl_read_file(from, store->bytes_left, &contents, &ignored) &&
                  hl_replace_file(to, contents.data, contents.size, S_IRUSR | S_IWUSR, &ignored);
    store->bytes_left -= copied ? contents.size : 0;
    hl_buffer_free(&contents);
    return copied;
}

/* The file is ROOT/PATH/ID/elf, and ROOT/.build-id/AB/CDEF... leads to its folder. */
static bool keep(struct store *store, const char *path, const char *id)
{
    store->file.size = store->link.size = store->target.size = 0;
    hl_buffer_format(&store->file, "%s%s/%s/elf", store->root, path, id);
    hl_buffer_format(&store->link, "%s/.build-id/%.2s/%s", store->root, id, id + 2);
    hl_buffer_format(&store->target, "../..%s/%s", path, id);
    const char *file = hl_buffer_string(&store->file), *shortcut = hl_buffer_string(&store->link);
    if (access(shortcut, F_OK) == 0)
        return true;
    return make_parents(&store->file) && make_parents(&store->link) &&
           (link(path, file) == 0 || errno == EEXIST || copy(store, path, file)) &&
           (symlink(hl_buffer_string(&store->target), shortcut) == 0 || errno == EEXIST);
}

void hl_binary_cache_store(const struct hl_binary_cache *cache, struct hl_warnings *notices)
{
    const char *chosen = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");
    if (!chosen && (!home || access(home, W_OK) != 0))
        return;
    struct hl_buffer root = {0};
    hl_buffer_format(&root, "%s%s", chosen ? chosen : home, chosen ? "" : "/.debug");
    struct store store = {hl_buffer_string(&root), MOST_BYTES_COPIED};
    for (uint32_t at = 0; *store.root && at < cache->paths.list.count; at++) {
        const char *path = hl_names_text(&cache->paths, at);
        struct hl_elf elf = {0};
        struct hl_error gone;
        if (!hl_elf_open(&elf, path, &gone))
            continue;
        /* A recording holds no more of the ID than this. */
        elf.id.size = HL_MIN(elf.id.size, HL_BUILD_ID_RECORDED);
        if (elf.id.size > 0 && !keep(&store, path, hl_binary_id_format(&elf.id).text))
            hl_warn(notices,
                    "%s could not be kept in %s, so it will have no names once it is rebuilt",
                    hl_base_name(path), store.root);
        hl_elf_close(&elf);
    }
    hl_buffer_free(&store.file);
    hl_buffer_free(&store.link);
    hl_buffer_free(&store.target);
    hl_buffer_free(&root);
}

void hl_binary_cache_free(struct hl_binary_cache *cache)
{
    hl_names_free(&cache->paths);
}
