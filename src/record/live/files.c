#include "record/live/files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "process/mapping.h"
#include "record/cache_entry.h"

enum { IDENTITY_WORDS = 5 };

static const struct hl_live_file without_memory = {.descriptor = -1, .problem = "out of memory"};
static const struct hl_live_file generated = {
    .descriptor = -1,
    .problem = "code that is made at run time has no known instruction boundaries",
    .is_generated = true,
};

struct hl_live_files hl_live_files_make(void)
{
    return (struct hl_live_files){
        .by_identity = hl_map_make(IDENTITY_WORDS, sizeof(struct hl_live_file *)),
    };
}

static struct hl_live_file *new_file(struct hl_live_files *files, const char *problem)
{
    struct hl_live_file file = {.descriptor = -1};
    if (problem && !(file.problem = hl_arena_string(&files->arena, problem)))
        return NULL;
    return hl_arena_copy(&files->arena, &file, sizeof(file));
}

/* Takes over the descriptor. The time is in the identity because a rebuilt file may keep its inode.
 */
static struct hl_live_file *file_of(struct hl_live_files *files, int descriptor,
                                    const struct stat *status)
{
    const uint64_t identity[IDENTITY_WORDS] = {
        status->st_dev,
        status->st_ino,
        (uint64_t)status->st_size,
        (uint64_t)status->st_mtim.tv_sec,
        (uint64_t)status->st_mtim.tv_nsec,
    };
    struct hl_live_file **file = hl_map_insert(&files->by_identity, identity, NULL);
    if (file && !*file && (*file = new_file(files, NULL))) {
        if (hl_elf_open_unmapped(&(*file)->elf, descriptor)) {
            (*file)->descriptor = descriptor;
            return *file;
        }
        (*file)->problem = "it is not an ELF file";
    }
    close(descriptor);
    return file ? *file : NULL;
}

/* The process may have ended before its first sample was read, but after its file was kept. */
static int open_kept_copy(const struct hl_mapped_file *mapped)
{
    struct hl_binary_id wanted = hl_binary_id_make(mapped->build_id, mapped->build_id_size);
    struct hl_buffer root = {0};
    int descriptor =
        wanted.size > 0 && hl_cache_root(&root) ? hl_cache_open(root.data, &wanted, "elf") : -1;
    hl_buffer_free(&root);
    struct hl_binary_id found = descriptor < 0 ? wanted : hl_build_id_of_descriptor(descriptor);
    if (descriptor < 0 || hl_binary_id_matches(&wanted, &found))
        return descriptor;
    close(descriptor);
    return -1;
}

static const struct hl_live_file *find_file(struct hl_live_files *files, uint32_t pid,
                                            const struct hl_mapped_file *mapped)
{
    struct hl_error error;
    int descriptor = hl_open_mapped_file(pid, mapped, &error);
    if (descriptor < 0)
        descriptor = open_kept_copy(mapped);
    if (descriptor < 0)
        return new_file(files, error.message);
    struct stat status = {0};
    fstat(descriptor, &status);
    return file_of(files, descriptor, &status);
}

static const struct hl_live_file *find_vdso(struct hl_live_files *files)
{
    if (!files->vdso && (files->vdso = new_file(files, NULL)) &&
        !hl_elf_open_own_vdso(&files->vdso->elf))
        files->vdso->problem = "this process has no vDSO to compare with";
    return files->vdso;
}

const struct hl_live_file *hl_live_files_find(struct hl_live_files *files, uint32_t pid,
                                              const struct hl_mapped_file *mapped)
{
    enum hl_backing_kind kind = hl_user_backing_kind(mapped->path, true, mapped->is_anonymous);
    const struct hl_live_file *file = kind == HL_BACKING_VDSO   ? find_vdso(files)
                                      : kind == HL_BACKING_FILE ? find_file(files, pid, mapped)
                                                                : &generated;
    return file ? file : &without_memory;
}

bool hl_live_file_read(const struct hl_live_file *file, uint64_t offset, void *bytes, size_t size)
{
    if (file->descriptor >= 0)
        return pread(file->descriptor, bytes, size, (off_t)offset) == (ssize_t)size;
    size_t file_size;
    const char *copy = elf_rawfile(file->elf.handle, &file_size);
    if (!copy || offset > file_size || size > file_size - offset)
        return false;
    memcpy(bytes, copy + offset, size);
    return true;
}

static void close_file(struct hl_live_file *file)
{
    if (!file)
        return;
    hl_elf_close(&file->elf);
    if (file->descriptor >= 0)
        close(file->descriptor);
}

void hl_live_files_free(struct hl_live_files *files)
{
    for (size_t i = 0; i < files->by_identity.count; i++)
        close_file(*(struct hl_live_file **)hl_map_value_at(&files->by_identity, i));
    close_file(files->vdso);
    hl_map_free(&files->by_identity);
    hl_arena_free(&files->arena);
    files->vdso = NULL;
}
