#include "symbols/symbols.h"

#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "symbols/dwarf/debug_info.h"
#include "symbols/elf/code.h"

enum { NAMES_IN_A_WARNING = 4 };

struct hl_symbols {
    struct hl_symbols_options options;
    pthread_mutex_t lock;
    struct hl_names identities; /* as text; numbered as `objects` is */
    HL_ARRAY(struct hl_object *) objects;
    struct hl_arena arena;
};

static bool check_options(const struct hl_symbols_options *options, struct hl_error *error)
{
    struct stat status;
    if (options->symfs && stat(options->symfs, &status) != 0)
        return hl_fail_errno(error, "cannot use the --symfs folder %s", options->symfs);
    if (options->symfs && !S_ISDIR(status.st_mode))
        return hl_fail(error, HL_ERROR_USAGE, "--symfs needs a folder, and %s is not one",
                       options->symfs);
    const char *servers = getenv("DEBUGINFOD_URLS");
    if (options->asks_servers && (!servers || !servers[0]))
        return hl_fail(error, HL_ERROR_USAGE, "--debuginfod needs servers in $DEBUGINFOD_URLS");
    if (options->kallsyms && access(options->kallsyms, R_OK) != 0)
        return hl_fail_errno(error, "cannot read the --kallsyms file %s", options->kallsyms);
    return true;
}

static bool copy_option(struct hl_arena *arena, const char **copy, const char *text,
                        const char *suffix)
{
    *copy = text ? hl_arena_format(arena, "%s%s", text, suffix) : NULL;
    return !text || *copy;
}

/* Each place where libdebuginfod may keep what it has fetched for any program. */
static bool list_debuginfod_caches(struct hl_symbols *symbols)
{
    static const char *const places[][2] = {
        {"DEBUGINFOD_CACHE_PATH", ""},
        {"XDG_CACHE_HOME", "/debuginfod_client"},
        {"HOME", "/.cache/debuginfod_client"},
        {"HOME", "/.debuginfod_client_cache"},
    };
    for (size_t i = 0; i < HL_COUNT(places); i++) {
        const char *folder;
        if (!copy_option(&symbols->arena, &folder, getenv(places[i][0]), places[i][1]) ||
            (folder && access(folder, X_OK) == 0 &&
             !hl_array_push(&symbols->options.debuginfod_caches, folder)))
            return false;
    }
    return true;
}

static bool copy_options(struct hl_symbols *symbols, const struct hl_symbols_options *given)
{
    struct hl_symbols_options *own = &symbols->options;
    struct hl_arena *arena = &symbols->arena;
    const char *cache = given->cache ? given->cache : getenv("PERF_BUILDID_DIR");
    own->asks_servers = given->asks_servers;
    return list_debuginfod_caches(symbols) &&
           copy_option(arena, &own->symfs, given->symfs ? given->symfs : "", "") &&
           copy_option(arena, &own->kallsyms, given->kallsyms, "") &&
           copy_option(arena, &own->architecture, given->architecture, "") &&
           (cache && cache[0] ? copy_option(arena, &own->cache, cache, "")
                              : copy_option(arena, &own->cache, getenv("HOME"), "/.debug"));
}

struct hl_symbols *hl_symbols_new(const struct hl_symbols_options *options, struct hl_error *error)
{
    static const struct hl_symbols_options defaults;
    options = options ? options : &defaults;
    if (!check_options(options, error))
        return NULL;
    struct hl_symbols *symbols = calloc(1, sizeof(*symbols));
    if (symbols) {
        pthread_mutex_init(&symbols->lock, NULL);
        if (copy_options(symbols, options))
            return symbols;
    }
    hl_symbols_free(symbols);
    hl_error_set_memory(error);
    return NULL;
}

static struct hl_object *find_or_add(struct hl_symbols *symbols,
                                     const struct hl_object_identity *identity, const char *key)
{
    uint32_t number = hl_names_find(&symbols->identities, key, strlen(key));
    if (number != HL_NO_NAME)
        return symbols->objects.items[number];

    struct hl_object *object = hl_arena_alloc(&symbols->arena, 1, sizeof(*object));
    const char *path = hl_arena_string(&symbols->arena, identity->path);
    if (!object || !path || !hl_array_reserve(&symbols->objects, 1) ||
        hl_names_add(&symbols->identities, key, strlen(key)) == HL_NO_NAME)
        return NULL;
    object->identity = *identity;
    object->identity.path = path;
    object->options = &symbols->options;
    pthread_mutex_init(&object->lock, NULL);
    symbols->objects.items[symbols->objects.count++] = object;
    return object;
}

struct hl_object *hl_symbols_object(struct hl_symbols *symbols,
                                    const struct hl_object_identity *identity,
                                    struct hl_error *error)
{
    struct hl_buffer key = {0};
    struct hl_object *object = NULL;
    hl_buffer_format(&key, "%d %s %s %" PRIx64 " %p %s", identity->kind,
                     hl_binary_id_format(&identity->id).text,
                     hl_binary_id_format(&identity->cache_key).text, identity->address,
                     (void *)identity->kernel, identity->path);
    if (!key.failed) {
        pthread_mutex_lock(&symbols->lock);
        object = find_or_add(symbols, identity, hl_buffer_string(&key));
        pthread_mutex_unlock(&symbols->lock);
    }
    hl_buffer_free(&key);
    if (!object)
        hl_error_set_memory(error);
    return object;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

/* One line for them all: a recording from another machine lacks hundreds of files. */
static void warn_of_files(struct hl_warnings *warnings, struct hl_string_list *names,
                          const char *before, const char *after)
{
    struct hl_buffer list = {0};
    size_t distinct = 0;
    hl_array_sort(names, compare_strings);
    for (size_t i = 0; i < names->count; i++) {
        if (i > 0 && strcmp(names->items[i], names->items[i - 1]) == 0)
            continue;
        if (distinct++ < NAMES_IN_A_WARNING)
            hl_buffer_format(&list, "%s%s", i > 0 ? ", " : "", names->items[i]);
    }
    if (distinct > NAMES_IN_A_WARNING)
        hl_buffer_format(&list, " and %zu more", distinct - NAMES_IN_A_WARNING);
    if (distinct > 0)
        hl_warn(warnings, "%s %s%s", before, hl_buffer_string(&list), after);
    hl_buffer_free(&list);
}

struct findings {
    struct hl_string_list messages;
    struct hl_string_list missing;
    struct hl_string_list unverified;
    struct hl_string_list stripped;
};

static bool collect_findings(struct findings *findings, const struct hl_object *object)
{
    /* An object that was only opened has had no sample that wanted its name. */
    if (object->stage != HL_OBJECT_LOADED)
        return true;
    for (size_t i = 0; i < hl_warnings_count(&object->warnings); i++) {
        if (!hl_array_push(&findings->messages, hl_warnings_at(&object->warnings, i)))
            return false;
    }
    const char *name = hl_base_name(object->identity.path);
    return (!object->missing || hl_array_push(&findings->missing, name)) &&
           (!object->had_unnamed_code || hl_array_push(&findings->stripped, name)) &&
           (!object->unverified || hl_array_push(&findings->unverified, name));
}

void hl_symbols_warnings(struct hl_symbols *symbols, struct hl_warnings *warnings)
{
    struct findings findings = {0};
    pthread_mutex_lock(&symbols->lock);
    for (size_t i = 0; i < symbols->objects.count; i++) {
        struct hl_object *object = symbols->objects.items[i];
        pthread_mutex_lock(&object->lock);
        if (!collect_findings(&findings, object))
            hl_warn(warnings, "some warnings about symbols are left out: out of memory");
        pthread_mutex_unlock(&object->lock);
    }
    pthread_mutex_unlock(&symbols->lock);

    hl_array_sort(&findings.messages, compare_strings);
    for (size_t i = 0; i < findings.messages.count; i++)
        hl_warn(warnings, "%s", findings.messages.items[i]);
    warn_of_files(warnings, &findings.missing, "no symbols for",
                  ": not found on this machine; put copies under a --symfs folder, or unpack "
                  "`perf archive` into ~/.debug");
    warn_of_files(warnings, &findings.unverified, "the recording has no build ID for",
                  ": symbols are right only if the files here are the ones that ran");
    warn_of_files(warnings, &findings.stripped, "some functions have no names in",
                  ": stripped, and no debug file was found; install the debug package, or try "
                  "--debuginfod");
    hl_array_free(&findings.stripped);
    hl_array_free(&findings.messages);
    hl_array_free(&findings.missing);
    hl_array_free(&findings.unverified);
}

static void free_object(struct hl_object *object)
{
    hl_elf_code_free(object->code);
    hl_debug_info_free(object->debug_info);
    hl_kernel_modules_free(&object->modules);
    hl_array_free(&object->own.placed);
    hl_array_free(&object->own.thread_local);
    hl_array_free(&object->segments.loaded);
    hl_buffer_free(&object->text);
    hl_elf_close(&object->symbol_file);
    hl_elf_close(&object->binary);
    hl_warnings_free(&object->warnings);
    hl_arena_free(&object->arena);
    pthread_mutex_destroy(&object->lock);
}

void hl_symbols_free(struct hl_symbols *symbols)
{
    if (!symbols)
        return;
    for (size_t i = 0; i < symbols->objects.count; i++)
        free_object(symbols->objects.items[i]);
    hl_array_free(&symbols->objects);
    hl_array_free(&symbols->options.debuginfod_caches);
    hl_names_free(&symbols->identities);
    hl_arena_free(&symbols->arena);
    pthread_mutex_destroy(&symbols->lock);
    free(symbols);
}
