#include "import/libpfm/sources.h"

#include <archive.h>
#include <archive_entry.h>
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "import/archive.h"

/* A release has some 1,000 files. A tarball that shows none of them by then is not one. */
enum { ENTRIES_TO_SEARCH = 3000, BLOCK_SIZE = 1 << 16, FILE_LIMIT = 10000 };

static const char *const wanted[] = {"lib/pfmlib_", "lib/events/", "include/perfmon/", NULL};

static bool check_room(const struct hl_libpfm_sources *sources, uint64_t size,
                       struct hl_error *error)
{
    return (size <= HL_LIBPFM_SOURCE_LIMIT - sources->size && sources->texts.count < FILE_LIMIT) ||
           hl_fail(error, HL_ERROR_LIMIT, "libpfm4's sources can have at most %d MiB and %d files",
                   HL_LIBPFM_SOURCE_LIMIT >> 20, FILE_LIMIT);
}

bool hl_libpfm_sources_add(struct hl_libpfm_sources *sources, const char *path, struct hl_span text,
                           struct hl_error *error)
{
    if (!check_room(sources, text.length, error))
        return false;
    sources->size += text.length;
    text.text = hl_arena_substring(&sources->arena, text.text, text.length);
    uint32_t number = hl_names_add(&sources->paths, path, strlen(path));
    if (!text.text || number == HL_NO_NAME || !hl_array_reserve(&sources->texts, 1))
        return hl_fail_memory(error);
    sources->texts.items[number] = text;
    sources->texts.count = sources->paths.list.count;
    return true;
}

static bool add_file(struct hl_libpfm_sources *sources, const char *path, struct hl_buffer *text,
                     struct hl_error *error)
{
    return hl_decode_text(text, path, error) &&
           hl_libpfm_sources_add(sources, path,
                                 (struct hl_span){hl_buffer_string(text), text->size}, error);
}

/* The part from the top of the release on, or NULL for a file that holds no table. */
static const char *inner_path(const char *path)
{
    if (!path || !(hl_ends_with(path, ".c") || hl_ends_with(path, ".h")))
        return NULL;
    while (!hl_starts_with_any(path, wanted)) {
        if (!(path = strchr(path, '/')))
            return NULL;
        path++;
    }
    return path;
}

static bool read_folder(struct hl_libpfm_sources *sources, const char *folder,
                        struct hl_error *error)
{
    struct hl_buffer text = {0};
    for (const char *at = folder; *at; at++)
        hl_buffer_format(&text, "\\%c", *at);
    hl_buffer_add_text(&text, "/{lib/pfmlib_,lib/events/,include/perfmon/}*.[ch]");
    glob_t found = {0};
    bool done =
        (!text.failed && glob(hl_buffer_string(&text), GLOB_BRACE, NULL, &found) != GLOB_NOSPACE) ||
        hl_fail_memory(error);
    for (size_t i = 0; done && i < found.gl_pathc; i++) {
        const char *path = found.gl_pathv[i];
        int descriptor = hl_open_regular(path, NULL, error);
        text.size = 0;
        done = descriptor >= 0 &&
               hl_read_to_end(descriptor, path, HL_LIBPFM_SOURCE_LIMIT, &text, error) &&
               add_file(sources, path + strlen(folder) + 1, &text, error);
        if (descriptor >= 0)
            close(descriptor);
    }
    globfree(&found);
    hl_buffer_free(&text);
    return done;
}

static bool fail_to_unpack(struct archive *reader, const char *path, struct hl_error *error)
{
    const char *problem = archive_error_string(reader);
    return hl_fail(error, HL_ERROR_INPUT, "cannot unpack %s, which should be a whole tarball: %s",
                   path, problem ? problem : "it is damaged");
}

static bool read_entries(struct hl_libpfm_sources *sources, struct archive *reader,
                         const char *path, struct hl_buffer *text, struct hl_error *error)
{
    struct archive_entry *entry;
    for (size_t seen = 0; sources->texts.count > 0 || seen < ENTRIES_TO_SEARCH; seen++) {
        int status = archive_read_next_header(reader, &entry);
        if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
            return status == ARCHIVE_EOF || sources->texts.count == 0 ||
                   fail_to_unpack(reader, path, error);
        const char *name = inner_path(archive_entry_pathname(entry));
        if (!name || archive_entry_filetype(entry) != AE_IFREG)
            continue;
        la_int64_t size = archive_entry_size(entry);
        if (!check_room(sources, (uint64_t)size, error))
            return false;
        text->size = 0;
        char *room = hl_buffer_reserve(text, (size_t)size);
        if (!room)
            return hl_fail_memory(error);
        if (archive_read_data(reader, room, (size_t)size) != size)
            return fail_to_unpack(reader, path, error);
        text->size = (size_t)size;
        if (!add_file(sources, name, text, error))
            return false;
    }
    return true;
}

bool hl_libpfm_sources_read(struct hl_libpfm_sources *sources, const char *path,
                            struct hl_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return true;
    if (!S_ISREG(status.st_mode))
        return !S_ISDIR(status.st_mode) || read_folder(sources, path, error);

    struct archive *reader = hl_new_tarball_reader();
    if (!reader)
        return hl_fail_memory(error);
    struct hl_buffer text = {0};
    bool done = archive_read_open_filename(reader, path, BLOCK_SIZE) != ARCHIVE_OK ||
                read_entries(sources, reader, path, &text, error);
    hl_buffer_free(&text);
    archive_read_free(reader);
    return done && (sources->texts.count == 0 || hl_check_gzip(path, error));
}

void hl_libpfm_sources_free(struct hl_libpfm_sources *sources)
{
    hl_names_free(&sources->paths);
    hl_array_free(&sources->texts);
    hl_arena_free(&sources->arena);
}
