#include "symbols/search.h"

#include <elfutils/libdwelf.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "symbols/debuginfod.h"

#define DEBUG_FOLDER "/usr/lib/debug"

enum { MOST_SPELLINGS = 4 };

struct search {
    struct hl_object *object;
    struct hl_binary_id id; /* when it is unknown, `checksum` decides, if there is one */
    const uint32_t *checksum;
    bool is_for_any_machine; /* tools that pack DWARF may leave the machine out */
    hl_elf_test *has_wanted; /* may be NULL */
    struct hl_elf *found;
    struct hl_error refusal; /* of the first file that was there and could not be used */
};

static bool is_right_file(const struct search *search, const char *path, struct hl_error *error)
{
    const struct hl_elf *elf = search->found;
    if (search->id.size > 0 && !hl_binary_id_matches(&search->id, &elf->id))
        return hl_fail(error, HL_ERROR_INPUT, "%s is another build (its build ID is %s, not %s)",
                       path, elf->id.size > 0 ? hl_binary_id_format(&elf->id).text : "missing",
                       hl_binary_id_format(&search->id).text);
    if (search->id.size > 0)
        return true;
    if (search->checksum && *search->checksum != hl_elf_checksum(elf))
        return hl_fail(error, HL_ERROR_INPUT, "%s is another build (its checksum differs)", path);
    if (!search->is_for_any_machine && !hl_elf_runs_on(elf, search->object->options->architecture))
        return hl_fail(error, HL_ERROR_INPUT, "%s is not for %s", path,
                       search->object->options->architecture);
    return true;
}

static bool HL_PRINTF(2, 3) try_path(struct search *search, const char *format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path, sizeof(path), format, arguments);
    va_end(arguments);
    if (length < 0 || (size_t)length >= sizeof(path))
        return false;

    struct hl_error error = {0};
    if (hl_elf_open(search->found, path, &error) && is_right_file(search, path, &error) &&
        (!search->has_wanted || search->has_wanted(search->found)))
        return true;
    hl_elf_close(search->found);
    if (search->refusal.kind == HL_ERROR_NONE && error.kind != HL_ERROR_NOT_FOUND)
        search->refusal = error;
    return false;
}

/* A short ID may have been padded by the recorder, by whoever filed the binary, or by neither. */
static size_t spell_id(const struct hl_binary_id *id, struct hl_binary_id_text *spellings)
{
    const size_t sizes[MOST_SPELLINGS] = {id->size, HL_BUILD_ID_RECORDED, 16, 8};
    size_t count = 0;
    for (size_t i = 0; id->size > 0 && i < MOST_SPELLINGS; i++) {
        struct hl_binary_id resized = hl_binary_id_make(id->bytes, sizes[i]);
        if ((i == 0 || sizes[i] != id->size) &&
            (hl_binary_id_matches(id, &resized) || hl_binary_id_matches(&resized, id)))
            spellings[count++] = hl_binary_id_format(&resized);
    }
    return count;
}

/* Nobody expects a file in these folders, so nothing in them is worth a warning. */
static bool try_by_id(struct search *search, const char *root, const char *folder,
                      const char *suffix)
{
    struct hl_binary_id_text ids[MOST_SPELLINGS];
    struct hl_error before = search->refusal;
    size_t count = root ? spell_id(&search->id, ids) : 0;
    bool found = false;
    for (size_t i = 0; i < count && !found; i++)
        found = try_path(search, "%s%s/.build-id/%.2s/%s%s", root, folder, ids[i].text,
                         ids[i].text + 2, suffix);
    search->refusal = before;
    return found;
}

static bool try_cache(struct search *search, const char *suffix)
{
    const struct hl_symbols_options *options = search->object->options;
    return try_by_id(search, options->cache, "", suffix) ||
           (options->symfs[0] && try_by_id(search, options->symfs, "/.debug", suffix));
}

/* This machine's folder is safe even with --symfs, since the ID proves the file. */
static bool try_debug_folder(struct search *search, const char *suffix)
{
    const char *symfs = search->object->options->symfs;
    return try_by_id(search, symfs, DEBUG_FOLDER, suffix) ||
           (symfs[0] && try_by_id(search, "", DEBUG_FOLDER, suffix));
}

static bool try_debuginfod_cache(struct search *search, enum hl_debuginfod_file file)
{
    const struct hl_string_list *caches = &search->object->options->debuginfod_caches;
    struct hl_binary_id_text ids[MOST_SPELLINGS];
    struct hl_error before = search->refusal;
    size_t count = spell_id(&search->id, ids);
    bool found = false;
    for (size_t i = 0; i < caches->count * count && !found; i++)
        found = try_path(search, "%s/%s/%s", caches->items[i / count], ids[i % count].text,
                         hl_debuginfod_file_name(file));
    /* The client notes a file that no server had as an empty one. */
    search->refusal = before;
    return found;
}

static bool try_servers(struct search *search, enum hl_debuginfod_file file)
{
    if (!search->object->options->asks_servers || search->id.size == 0)
        return false;
    struct hl_error error;
    char *path = hl_debuginfod_fetch(&search->id, file, &error);
    if (!path && error.kind != HL_ERROR_NOT_FOUND)
        hl_warn(&search->object->warnings, "%s", error.message);
    bool found = path && try_path(search, "%s", path);
    free(path);
    return found;
}

static bool try_debug_files_by_id(struct search *search)
{
    return try_debug_folder(search, ".debug") || try_cache(search, "/debug") ||
           try_debuginfod_cache(search, HL_DEBUGINFOD_DEBUG_FILE);
}

/* Without what the kernel adds to the path of a file that is gone. */
static int undeleted_length(const char *path)
{
    static const char deleted[] = " (deleted)";
    return (int)HL_MIN(strlen(path) - (hl_ends_with(path, deleted) ? strlen(deleted) : 0),
                       PATH_MAX);
}

static bool try_recorded_path(struct search *search)
{
    const struct hl_object *object = search->object;
    const char *path = object->identity.path;
    const char *symfs = object->options->symfs;
    /* A module's path holds whatever kernel this machine has installed. */
    if (path[0] != '/' || (object->identity.kind != HL_OBJECT_FILE && search->id.size == 0))
        return false;
    if (try_path(search, "%s%s", symfs, path))
        return true;
    if (search->id.size == 0)
        return false;
    if (path[undeleted_length(path)] != '\0')
        return try_path(search, "%s%.*s", symfs, undeleted_length(path), path);
    return symfs[0] && try_path(search, "%s/%s", symfs, hl_base_name(path));
}

static bool try_own_vdso(struct search *search)
{
    if (hl_elf_open_own_vdso(search->found) &&
        hl_binary_id_matches(&search->id, &search->found->id))
        return true;
    hl_elf_close(search->found);
    return false;
}

static bool try_every_place(struct search *search)
{
    const struct hl_object *object = search->object;
    if (object->identity.kind == HL_OBJECT_VDSO &&
        (try_own_vdso(search) || try_cache(search, "/vdso")))
        return true;
    if (object->identity.kind == HL_OBJECT_KERNEL && search->id.size > 0 &&
        object->options->symfs[0] && try_path(search, "%s/vmlinux", object->options->symfs))
        return true;
    /* In the caches of older perf versions, the link leads to the file and not to a folder. */
    return try_recorded_path(search) || try_cache(search, "/elf") || try_cache(search, "") ||
           try_debug_folder(search, "") || try_debuginfod_cache(search, HL_DEBUGINFOD_BINARY) ||
           (object->identity.kind == HL_OBJECT_FILE && try_servers(search, HL_DEBUGINFOD_BINARY)) ||
           try_debug_files_by_id(search) ||
           (object->identity.kind == HL_OBJECT_FILE &&
            try_servers(search, HL_DEBUGINFOD_DEBUG_FILE));
}

/* The key is not in the file, so only its place in the cache vouches for it. */
static bool open_kept_copy(struct hl_object *object)
{
    struct search search = {.object = object, .found = &object->binary};
    struct hl_binary_id_text key = hl_binary_id_format(&object->identity.cache_key);
    const char *cache = object->options->cache, *symfs = object->options->symfs;
    return key.text[0] && ((cache && try_path(&search, "%s/.build-id/%.2s/%s/elf", cache, key.text,
                                              key.text + 2)) ||
                           (symfs[0] && try_path(&search, "%s/.debug/.build-id/%.2s/%s/elf", symfs,
                                                 key.text, key.text + 2)));
}

bool hl_search_binary(struct hl_object *object)
{
    if (open_kept_copy(object))
        return true;
    struct search search = {.object = object, .id = object->identity.id, .found = &object->binary};
    if (try_every_place(&search)) {
        object->unverified = search.id.size == 0;
        return true;
    }
    /* Programs map data files too, and those have no symbols to miss. */
    if (search.refusal.kind == HL_ERROR_UNSUPPORTED && search.id.size == 0)
        return false;
    if (search.refusal.kind != HL_ERROR_NONE)
        hl_warn(&object->warnings,
                "no symbols for %s: %s; put the recorded file under a --symfs folder",
                hl_base_name(object->identity.path), search.refusal.message);
    else
        object->missing = object->identity.kind != HL_OBJECT_KERNEL;
    return false;
}

static int folder_length(const char *path)
{
    return (int)HL_MIN(hl_base_name(path) - path, PATH_MAX);
}

static bool try_debug_link(struct search *search, const char *name)
{
    const char *symfs = search->object->options->symfs;
    const char *path = search->object->identity.path;
    int length = folder_length(path);
    return path[0] == '/' &&
           ((strcmp(name, path + length) != 0 &&
             try_path(search, "%s%.*s%s", symfs, length, path, name)) ||
            try_path(search, "%s%.*s.debug/%s", symfs, length, path, name) ||
            try_path(search, "%s" DEBUG_FOLDER "%.*s%s", symfs, length, path, name));
}

static bool try_mirrored_path(struct search *search)
{
    const char *symfs = search->object->options->symfs;
    const char *path = search->object->identity.path;
    return search->id.size > 0 && path[0] == '/' &&
           (try_path(search, "%s" DEBUG_FOLDER "%s.debug", symfs, path) ||
            try_path(search, "%s" DEBUG_FOLDER "%s", symfs, path));
}

bool hl_search_debug_file(struct hl_object *object, hl_elf_test *has_wanted, struct hl_elf *found)
{
    uint32_t checksum = 0;
    const char *link = dwelf_elf_gnu_debuglink(object->binary.handle, &checksum);
    struct search search = {
        .object = object,
        .id = object->binary.id,
        .checksum = &checksum,
        .has_wanted = has_wanted,
        .found = found,
    };
    /* The cache may hold the binary as it was before it was stripped. */
    if (try_debug_files_by_id(&search) || (link && try_debug_link(&search, link)) ||
        try_mirrored_path(&search) || try_cache(&search, "/elf") ||
        try_servers(&search, HL_DEBUGINFOD_DEBUG_FILE))
        return true;
    if (search.refusal.kind != HL_ERROR_NONE)
        hl_warn(&object->warnings, "the debug file of %s is not used: %s",
                hl_base_name(object->identity.path), search.refusal.message);
    return false;
}

static bool try_named_file(struct search *search, const struct hl_elf *beside, const char *name)
{
    const char *symfs = search->object->options->symfs;
    const char *recorded = search->object->identity.path;
    if (name[0] == '/')
        return try_path(search, "%s%s", symfs, name) || (symfs[0] && try_path(search, "%s", name));
    return (beside->path &&
            try_path(search, "%.*s%s", folder_length(beside->path), beside->path, name)) ||
           try_path(search, "%s%.*s%s", symfs, folder_length(recorded), recorded, name);
}

bool hl_search_supplementary_file(struct hl_object *object, const struct hl_elf *debug_file,
                                  const char *name, const struct hl_binary_id *id,
                                  struct hl_elf *found, struct hl_error *error)
{
    struct search search = {.object = object, .id = *id, .found = found};
    if (id->size > 0 &&
        (try_debug_files_by_id(&search) || try_named_file(&search, debug_file, name) ||
         try_servers(&search, HL_DEBUGINFOD_DEBUG_FILE)))
        return true;
    if (search.refusal.kind == HL_ERROR_NONE)
        return hl_fail(error, HL_ERROR_NOT_FOUND, "it needs %s, which is missing", name);
    return hl_fail(error, HL_ERROR_INPUT, "it needs a supplementary file, and %s",
                   search.refusal.message);
}

bool hl_search_package(struct hl_object *object, const struct hl_elf *debug_file,
                       struct hl_elf *found)
{
    struct search search = {.object = object, .found = found, .is_for_any_machine = true};
    const char *symfs = object->options->symfs;
    const char *path = object->identity.path;
    int length = undeleted_length(path);
    if (try_path(&search, "%s%.*s.dwp", symfs, length, path) ||
        (debug_file->path && try_path(&search, "%s.dwp", debug_file->path)) ||
        try_path(&search, "%s" DEBUG_FOLDER "%.*s.dwp", symfs, length, path))
        return true;
    if (search.refusal.kind != HL_ERROR_NONE)
        hl_warn(&object->warnings, "the .dwp file of %s is not used: %s", hl_base_name(path),
                search.refusal.message);
    return false;
}

bool hl_search_split_file(struct hl_object *object, const char *folder, const char *name,
                          struct hl_elf *found, struct hl_error *error)
{
    struct search search = {.object = object, .found = found, .is_for_any_machine = true};
    const char *symfs = object->options->symfs;
    folder = name[0] == '/' ? "" : folder;
    if ((folder && (try_path(&search, "%s%s/%s", symfs, folder, name) ||
                    (symfs[0] && try_path(&search, "%s/%s", folder, name)))) ||
        try_named_file(&search, &object->binary, name) ||
        try_named_file(&search, &object->binary, hl_base_name(name)))
        return true;
    if (search.refusal.kind != HL_ERROR_NONE)
        *error = search.refusal;
    return false;
}

bool hl_search_read_text(struct hl_object *object, const char *path)
{
    struct hl_error error;
    object->text.size = 0;
    int descriptor = hl_open_regular(path, NULL, &error);
    if (descriptor >= 0) {
        close(descriptor);
        if (hl_read_file(path, HL_LARGEST_SYMBOL_LIST, &object->text, &error))
            return true;
    }
    if (error.kind != HL_ERROR_NOT_FOUND)
        hl_warn(&object->warnings, "symbols cannot be read: %s", error.message);
    return false;
}

static bool read_cached_kallsyms(struct hl_object *kernel, const char *root, const char *folder)
{
    struct hl_binary_id_text ids[MOST_SPELLINGS];
    size_t count = root ? spell_id(&kernel->identity.id, ids) : 0;
    for (size_t i = 0; i < count; i++) {
        const char *path =
            hl_arena_format(&kernel->arena, "%s%s/[kernel.kallsyms]/%s", root, folder, ids[i].text);
        const char *inner = path ? hl_arena_format(&kernel->arena, "%s/kallsyms", path) : NULL;
        struct stat status;
        if (inner && stat(path, &status) == 0 &&
            hl_search_read_text(kernel, S_ISDIR(status.st_mode) ? inner : path))
            return true;
    }
    return false;
}

bool hl_search_cached_kallsyms(struct hl_object *kernel)
{
    const struct hl_symbols_options *options = kernel->options;
    return read_cached_kallsyms(kernel, options->cache, "") ||
           (options->symfs[0] && read_cached_kallsyms(kernel, options->symfs, "/.debug"));
}
