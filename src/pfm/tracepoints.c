#include "pfm/tracepoints.h"

#include <errno.h>
#include <string.h>

#include "machine/files.h"
#include "machine/tracepoint.h"

bool hl_pfm_read_system(struct hl_machine *machine, struct hl_arena *arena,
                        struct hl_generic_event *system)
{
    struct hl_tracepoints found = {0};
    struct hl_error error;
    bool done = hl_machine_find_tracepoints(machine, system->name, hl_span_of("*"), &found, arena,
                                            &error) ||
                error.kind != HL_ERROR_MEMORY;
    struct hl_generic_mask *masks = hl_arena_alloc(arena, found.count + 1, sizeof(*masks));
    done = done && masks;
    for (size_t i = 0; done && i < found.count; i++)
        masks[i] =
            (struct hl_generic_mask){strchr(found.items[i].name, ':') + 1, found.items[i].id};
    system->masks = masks;
    system->mask_count = done ? found.count : 0;
    hl_array_free(&found);
    return done;
}

bool hl_pfm_list_systems(struct hl_machine *machine, struct hl_arena *arena,
                         struct hl_string_list *systems)
{
    static const char *const plain_files[] = {"enable", "header_", NULL};
    if (!hl_machine_list_folder(machine, systems, arena, HL_ROOT_TRACEFS, "events"))
        return errno != ENOMEM;
    size_t count = 0;
    for (size_t i = 0; i < systems->count; i++)
        if (!hl_starts_with_any(systems->items[i], plain_files))
            systems->items[count++] = systems->items[i];

    /* A user may be allowed to list the folders, and not to read the files. */
    struct hl_generic_event first = {hl_span_of(count > 0 ? systems->items[0] : "")};
    bool done = hl_pfm_read_system(machine, arena, &first);
    systems->count = first.mask_count > 0 ? count : 0;
    return done;
}
