#include "symbols/source.h"

#include <dwarf.h>

#include "base/runtime_libraries.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/dwarf/scopes.h"
#include "symbols/dwarf/type_name.h"
#include "symbols/spelling.h"

bool hl_object_line(struct hl_object *object, uint64_t address, struct hl_source_line *line)
{
    struct hl_debug_info *info = hl_debug_info_lock(object);
    bool found = info && hl_scopes_line(info, address, line);
    if (info)
        hl_debug_info_unlock(info);
    return found || hl_go_table_line(&object->go_table, address, line);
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

static bool contains_any(const char *text, const char *const *parts)
{
    while (*parts && !strstr(text, *parts))
        parts++;
    return *parts != NULL;
}

bool hl_is_standard_library(const struct hl_source_frame *frame)
{
    static const char *const cxx_scopes[] = {"std::", "__gnu_cxx::", "operator new", NULL};
    static const char *const rust_scopes[] = {
        "alloc::",     "<alloc::",     "<std::", "core::", "<core::",
        "hashbrown::", "<hashbrown::", "__rust", "__rdl_", NULL,
    };
    static const char *const folders[] = {
        "/include/c++/", "/rust/deps/", "/rustlib/src/", "/usr/src/rustc-", NULL,
    };
    const char *file = frame->where.file;
    /* A C++ program is free to have a namespace called core. */
    bool may_be_rust = !file || hl_ends_with(file, ".rs");
    return hl_starts_with_any(frame->function, cxx_scopes) ||
           (may_be_rust && hl_starts_with_any(frame->function, rust_scopes)) ||
           (file && (contains_any(file, folders) || hl_starts_with(file, "/rustc/")));
}

bool hl_is_library(const struct hl_source_frame *frame)
{
    static const char *const folders[] = {
        "/usr/include/",      "/usr/local/include/",
        "/lib/gcc/",          "/lib/clang/",
        "/usr/lib/go-",       "/usr/share/go-",
        "/usr/local/go/src/", "/go/pkg/mod/",
        "/.cargo/registry/",  NULL,
    };
    return hl_is_standard_library(frame) ||
           (frame->where.file && contains_any(frame->where.file, folders));
}

bool hl_object_is_runtime_library(const struct hl_object *object)
{
    static const char *const names[] = {HL_RUNTIME_LIBRARIES, NULL};
    return hl_starts_with_any(hl_base_name(hl_object_path(object)), names);
}

static bool is_cxx(int language)
{
    return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
           language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14;
}

static const char *signature_of(struct hl_debug_info *info, struct hl_scope_frame *frame)
{
    struct hl_arena *arena = &info->object->arena;
    const char *linkage = hl_entry_text(&frame->entry, DW_AT_linkage_name);
    if (linkage && hl_starts_with(linkage, "_Z"))
        return hl_demangle_signature(linkage, arena);
    if (!frame->source.function || !is_cxx(hl_entry_language(&frame->entry)) ||
        dwarf_hasattr_integrate(&frame->entry, DW_AT_external))
        return frame->source.function;

    /* gcc gives no linkage name to a function that other units cannot call. */
    struct hl_buffer text = {0};
    hl_spell_cxx(&text, frame->source.function);
    hl_parameter_types_add(&text, info, &frame->entry);
    const char *signature = text.failed ? NULL : hl_arena_string(arena, hl_buffer_string(&text));
    hl_buffer_free(&text);
    return signature ? signature : frame->source.function;
}

static bool find_own_frame(struct hl_debug_info *info, uint64_t address,
                           struct hl_source_frame *own)
{
    struct hl_scope_frame frames[HL_DEEPEST_ENTRY];
    size_t count = hl_scopes_frames(info, address, frames);
    size_t at = 0;
    while (at + 1 < count && hl_is_library(&frames[at].source))
        at++;
    if (count > 0)
        *own = (struct hl_source_frame){signature_of(info, &frames[at]), frames[at].source.where};
    return count > 0;
}

struct hl_source_frame hl_object_own_frame(struct hl_object *object, uint64_t address)
{
    struct hl_source_frame frame = {0};
    struct hl_debug_info *info = hl_debug_info_lock(object);
    if (!info) {
        hl_go_table_line(&object->go_table, address, &frame.where);
        return frame;
    }
    if (!find_own_frame(info, address, &frame))
        hl_scopes_line(info, address, &frame.where);
    hl_debug_info_unlock(info);
    return frame;
}
