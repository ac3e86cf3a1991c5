#include "record/cache_entry.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "base/file.h"

bool hl_cache_root(struct hl_buffer *root)
{
    const char *chosen = secure_getenv("PERF_BUILDID_DIR"), *home = secure_getenv("HOME");
    if (chosen && chosen[0])
        hl_buffer_add_text(root, chosen);
    else if (home && access(home, W_OK) == 0)
        hl_buffer_format(root, "%s/.debug", home);
    return hl_buffer_string(root)[0] != '\0';
}

static void add_shortcut(struct hl_buffer *path, const char *root, const struct hl_binary_id *id)
{
    struct hl_binary_id_text hex = hl_binary_id_format(id);
    hl_buffer_format(path, "%s/.build-id/%.2s/%s", root, hex.text, hex.text + 2);
}

int hl_cache_open(const char *root, const struct hl_binary_id *id, const char *name)
{
    struct hl_buffer path = {0};
    struct hl_error absent;
    add_shortcut(&path, root, id);
    hl_buffer_format(&path, "/%s", name);
    int descriptor = hl_open_regular(hl_buffer_string(&path), NULL, &absent);
    hl_buffer_free(&path);
    return descriptor;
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

/* One that is there already stays, though it may be filed under another path. */
static bool make_folder(struct hl_buffer *shortcut, const char *root, const char *recorded_path,
                        const struct hl_binary_id *id)
{
    struct stat status;
    if (stat(hl_buffer_string(shortcut), &status) == 0 && S_ISDIR(status.st_mode))
        return true;
    struct hl_buffer folder = {0}, target = {0};
    hl_buffer_format(&folder, "%s%s/%s/", root, recorded_path, hl_binary_id_format(id).text);
    hl_buffer_format(&target, "../..%s/%s", recorded_path, hl_binary_id_format(id).text);
    bool made = make_parents(&folder) && make_parents(shortcut) &&
                (unlink(shortcut->data) == 0 || errno == ENOENT) &&
                (symlink(hl_buffer_string(&target), shortcut->data) == 0 || errno == EEXIST);
    hl_buffer_free(&folder);
    hl_buffer_free(&target);
    return made;
}

bool hl_cache_copy_start(struct hl_cache_copy *copy, int source, const char *root,
                         const char *recorded_path, const struct hl_binary_id *id, const char *name,
                         struct hl_error *error)
{
    *copy = (struct hl_cache_copy){.source = source, .target = -1};
    add_shortcut(&copy->path, root, id);
    if (fstat(source, &copy->original) != 0 || !make_folder(&copy->path, root, recorded_path, id))
        return hl_fail_errno(error, "cannot write to %s", root);
    hl_buffer_format(&copy->path, "/%s", name);
    hl_buffer_format(&copy->temporary, "%s.XXXXXX", hl_buffer_string(&copy->path));
    hl_buffer_string(&copy->temporary);
    if (copy->path.failed || copy->temporary.failed)
        return hl_fail_memory(error);
    copy->target = mkostemp(copy->temporary.data, O_CLOEXEC);
    if (copy->target < 0)
        return hl_fail_errno(error, "cannot write to %s", root);
    /* Where the file system can share the blocks, there is nothing to copy. */
    if (ioctl(copy->target, FICLONE, source) == 0)
        copy->done = copy->original.st_size;
    return true;
}

static bool is_unchanged(const struct hl_cache_copy *copy)
{
    struct stat now;
    return fstat(copy->source, &now) == 0 && now.st_size == copy->original.st_size &&
           now.st_mtim.tv_sec == copy->original.st_mtim.tv_sec &&
           now.st_mtim.tv_nsec == copy->original.st_mtim.tv_nsec;
}

bool hl_cache_copy_step(struct hl_cache_copy *copy, size_t size, struct hl_error *error)
{
    size = HL_MIN(size, (size_t)(copy->original.st_size - copy->done));
    ssize_t copied = size > 0 ? sendfile(copy->target, copy->source, &copy->done, size) : 0;
    if (copied < 0)
        return errno == EINTR || hl_fail_errno(error, "cannot copy it to %s", copy->path.data);
    if (!is_unchanged(copy) || (copied == 0 && size > 0))
        return hl_fail(error, HL_ERROR_INPUT, "it changed while it was being copied");
    return copy->done < copy->original.st_size ||
           rename(copy->temporary.data, copy->path.data) == 0 ||
           hl_fail_errno(error, "cannot write %s", copy->path.data);
}

void hl_cache_copy_end(struct hl_cache_copy *copy)
{
    close(copy->source);
    if (copy->target >= 0) {
        close(copy->target);
        unlink(copy->temporary.data);
    }
    hl_buffer_free(&copy->path);
    hl_buffer_free(&copy->temporary);
}
