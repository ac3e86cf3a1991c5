#include "record/timer/binaries.h"

#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "process/mapping.h"

enum { IDENTITY_WORDS = 5 };

struct hl_binaries hl_binaries_make(void)
{
    return (struct hl_binaries){
        .by_identity = hl_map_make(IDENTITY_WORDS, sizeof(struct hl_binary *)),
    };
}

/* The time is part of the identity because a rebuilt file can get its old inode. */
static struct hl_binary *binary_of(struct hl_binaries *binaries, int descriptor, const char *path,
                                   const struct stat *status, struct hl_error *error)
{
    const uint64_t identity[IDENTITY_WORDS] = {
        status->st_dev,
        status->st_ino,
        (uint64_t)status->st_size,
        (uint64_t)status->st_mtim.tv_sec,
        (uint64_t)status->st_mtim.tv_nsec,
    };
    struct hl_binary **binary = hl_map_insert(&binaries->by_identity, identity, NULL);
    if (binary && !*binary)
        return *binary = hl_binary_open(descriptor, path, error);
    close(descriptor);
    if (!binary)
        hl_error_set_memory(error);
    return binary ? *binary : NULL;
}

static struct hl_binary *try_path(struct hl_binaries *binaries, const char *path,
                                  const struct hl_mapped_file *file, struct hl_error *error)
{
    int descriptor = hl_open_regular(path, NULL, error);
    if (descriptor < 0)
        return NULL;

    struct stat status;
    if (fstat(descriptor, &status) == 0 && (file->build_id_size || status.st_ino == file->inode)) {
        struct hl_binary *binary = binary_of(binaries, descriptor, path, &status, error);
        struct hl_binary_id wanted = hl_binary_id_make(file->build_id, file->build_id_size);
        if (!binary || !file->build_id_size || hl_binary_id_matches(&wanted, hl_binary_id(binary)))
            return binary;
    } else {
        close(descriptor);
    }
    hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION, "it is no longer the file that ran");
    return NULL;
}

struct hl_binary *hl_binaries_find(struct hl_binaries *binaries, uint32_t pid,
                                   const struct hl_mapped_file *file, struct hl_error *error)
{
    enum hl_backing_kind kind = hl_user_backing_kind(file->path, true, false);
    if (kind == HL_BACKING_VDSO)
        return binaries->vdso ? binaries->vdso : (binaries->vdso = hl_binary_open_vdso(error));
    if (kind != HL_BACKING_FILE) {
        hl_error_set(error, HL_ERROR_UNSUPPORTED, HL_NO_POSITION,
                     "code that is made at run time has no known instruction boundaries");
        return NULL;
    }

    /* If these fail too, the plain path's error is the one that makes sense to people. */
    struct hl_error ignored;
    char in_its_root[PATH_MAX + 32];
    char its_program[32];
    snprintf(in_its_root, sizeof(in_its_root), "/proc/%u/root%s", pid, file->path);
    snprintf(its_program, sizeof(its_program), "/proc/%u/exe", pid);
    struct hl_binary *binary = try_path(binaries, file->path, file, error);
    if (!binary)
        binary = try_path(binaries, in_its_root, file, &ignored);
    return binary ? binary : try_path(binaries, its_program, file, &ignored);
}

void hl_binaries_free(struct hl_binaries *binaries)
{
    for (size_t i = 0; i < binaries->by_identity.count; i++)
        hl_binary_close(*(struct hl_binary **)hl_map_value_at(&binaries->by_identity, i));
    hl_map_free(&binaries->by_identity);
    hl_binary_close(binaries->vdso);
    binaries->vdso = NULL;
}
