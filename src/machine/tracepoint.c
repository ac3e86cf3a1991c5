#include "machine/tracepoint.h"

#include <errno.h>
#include <fnmatch.h>

struct search {
    struct hl_machine *machine;
    const char *name_pattern;
    struct hl_tracepoints *found;
    struct hl_arena *arena; /* the caller's */
    struct hl_arena scratch;
    int refusal; /* errno of a file that is there but cannot be read */
};

static bool fail_unavailable(struct hl_machine *machine, int cause, struct hl_error *error)
{
    const char *root = hl_machine_root(machine, HL_ROOT_TRACEFS);
    if (cause == ENOMEM)
        return hl_fail_memory(error);
    if (cause == EACCES || cause == EPERM)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "this user may not read the tracepoints in %s; run as root, or open them "
                       "to all with 'sudo mount -o remount,mode=755 %s'",
                       root, root);
    return hl_fail(error, HL_ERROR_UNSUPPORTED,
                   "tracepoints need tracefs, which is not mounted; mount it with "
                   "'sudo mount -t tracefs nodev %s'",
                   root);
}

static void note_failure(struct search *search)
{
    /* Beside the systems and their tracepoints lie plain files, such as enable. */
    if (errno != ENOENT && errno != ENOTDIR)
        search->refusal = errno;
}

static void add_tracepoint(struct search *search, const char *system, const char *name)
{
    int64_t id;
    if (!hl_machine_read_number(search->machine, &id, HL_ROOT_TRACEFS, "events/%s/%s/id", system,
                                name)) {
        note_failure(search);
        return;
    }
    struct hl_tracepoint tracepoint = {hl_arena_format(search->arena, "%s:%s", system, name),
                                       (uint64_t)id};
    if (!tracepoint.name || !hl_array_push(search->found, tracepoint))
        search->refusal = ENOMEM;
}

static void search_system(struct search *search, const char *system)
{
    struct hl_string_list names = {0};
    if (!hl_machine_list_folder(search->machine, &names, &search->scratch, HL_ROOT_TRACEFS,
                                "events/%s", system))
        note_failure(search);
    for (size_t i = 0; i < names.count; i++) {
        if (fnmatch(search->name_pattern, names.items[i], 0) == 0)
            add_tracepoint(search, system, names.items[i]);
    }
    hl_array_free(&names);
}

static void search_systems(struct search *search, const char *pattern)
{
    struct hl_string_list systems = {0};
    if (!hl_machine_list_folder(search->machine, &systems, &search->scratch, HL_ROOT_TRACEFS,
                                "events"))
        search->refusal = errno;
    for (size_t i = 0; i < systems.count; i++) {
        if (fnmatch(pattern, systems.items[i], 0) == 0)
            search_system(search, systems.items[i]);
    }
    hl_array_free(&systems);
}

bool hl_machine_find_tracepoints(struct hl_machine *machine, struct hl_span system,
                                 struct hl_span name, struct hl_tracepoints *found,
                                 struct hl_arena *arena, struct hl_error *error)
{
    size_t before = found->count;
    struct search search = {.machine = machine, .found = found, .arena = arena};
    search.name_pattern = hl_arena_substring(&search.scratch, name.text, name.length);
    const char *system_pattern = hl_arena_substring(&search.scratch, system.text, system.length);
    if (search.name_pattern && system_pattern)
        search_systems(&search, system_pattern);
    else
        search.refusal = ENOMEM;
    hl_arena_free(&search.scratch);

    if (search.refusal == ENOMEM || (search.refusal && found->count == before))
        return fail_unavailable(machine, search.refusal, error);
    if (found->count == before)
        return hl_fail(error, HL_ERROR_NOT_FOUND, "this kernel has no tracepoint %.*s:%.*s",
                       HL_SPAN_ARGUMENTS(system), HL_SPAN_ARGUMENTS(name));
    return true;
}
