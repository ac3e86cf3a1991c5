#include "symbols/source.h"

#include "base/text.h"
#include "symbols/dwarf/scopes.h"

bool hl_object_line(struct hl_object *object, uint64_t address, struct hl_source_line *line)
{
    struct hl_debug_info *info = hl_debug_info_lock(object);
    if (!info)
        return false;
    bool found = hl_scopes_line(info, address, line);
    hl_debug_info_unlock(info);
    return found;
}

static bool frame_from_symbol(struct hl_object *object, uint64_t address,
                              struct hl_source_frame *frame)
{
    *frame = (struct hl_source_frame){.function = hl_object_function(object, address)};
    /* Assembly code has lines and no functions. */
    return hl_object_line(object, address, &frame->where) || frame->function;
}

size_t hl_object_frames(struct hl_object *object, uint64_t address, struct hl_source_frame *frames,
                        size_t capacity)
{
    struct hl_scope_frame found[HL_DEEPEST_ENTRY];
    size_t count = 0;
    struct hl_debug_info *info = hl_debug_info_lock(object);
    if (info) {
        count = hl_scopes_frames(info, address, found);
        hl_debug_info_unlock(info);
    }
    if (count == 0)
        count = frame_from_symbol(object, address, &found[0].source) ? 1 : 0;

    size_t kept = HL_MIN(count, capacity);
    for (size_t i = 0; i < kept; i++)
        frames[i] = found[count - kept + i].source;
    return kept;
}

bool hl_is_standard_library(const struct hl_source_frame *frame)
{
    static const char *const scopes[] = {
        "std::",   "__gnu_cxx::", "operator new", "alloc::",     "<alloc::",     "<std::", "core::",
        "<core::", "__rust",      "__rdl_",       "hashbrown::", "<hashbrown::", NULL,
    };
    const char *file = frame->where.file;
    return hl_starts_with_any(frame->function, scopes) ||
           (file && (strstr(file, "/include/c++/") || hl_starts_with(file, "/rustc/")));
}
