#include "symbols/demangle.h"

#include <libiberty/demangle.h>
#include <stdbool.h>
#include <string.h>

#include "base/buffer.h"
#include "base/text.h"
#include "symbols/spelling.h"

/* libiberty keeps its work on the stack, in proportion to the name. */
enum { LONGEST_MANGLED_NAME = 16384 };

static void append(const char *text, size_t length, void *buffer)
{
    hl_buffer_add(buffer, text, length);
}

static bool demangle_into(const char *mangled, struct hl_buffer *plain)
{
    /* Rust goes first, since its older names are valid C++ ones too. */
    if (rust_demangle_callback(mangled, DMGL_NO_OPTS, append, plain))
        return true;
    plain->size = 0;
    return cplus_demangle_v3_callback(mangled, DMGL_NO_OPTS, append, plain);
}

const char *hl_demangle(const char *name, struct hl_arena *arena)
{
    if (!hl_starts_with(name, "_Z") && !hl_starts_with(name, "_R"))
        return name;
    size_t length = strcspn(name, "@");
    if (length > LONGEST_MANGLED_NAME)
        return name;

    struct hl_buffer mangled = {0};
    struct hl_buffer plain = {0};
    const char *result = NULL;
    hl_buffer_add(&mangled, name, length);
    if (demangle_into(hl_buffer_string(&mangled), &plain) && !plain.failed)
        result = hl_arena_format(arena, "%s%s", hl_buffer_string(&plain), name + length);
    hl_buffer_free(&mangled);
    hl_buffer_free(&plain);
    return result ? result : name;
}

static bool is_rust(const char *mangled)
{
    struct hl_buffer plain = {0};
    bool is_valid = rust_demangle_callback(mangled, DMGL_NO_OPTS, append, &plain);
    hl_buffer_free(&plain);
    return is_valid;
}

const char *hl_demangle_signature(const char *name, struct hl_arena *arena)
{
    struct hl_buffer mangled = {0};
    struct hl_buffer plain = {0};
    struct hl_buffer spelled = {0};
    const char *result = NULL;
    hl_buffer_add(&mangled, name, strcspn(name, ".@"));
    if (hl_starts_with(name, "_Z") && strlen(name) <= LONGEST_MANGLED_NAME && !is_rust(name) &&
        cplus_demangle_v3_callback(hl_buffer_string(&mangled), DMGL_PARAMS | DMGL_RET_DROP, append,
                                   &plain)) {
        hl_spell_cxx(&spelled, hl_buffer_string(&plain));
        hl_buffer_add_text(&spelled, name + strcspn(name, "@"));
        if (!mangled.failed && !plain.failed && !spelled.failed)
            result = hl_arena_string(arena, hl_buffer_string(&spelled));
    }
    hl_buffer_free(&mangled);
    hl_buffer_free(&plain);
    hl_buffer_free(&spelled);
    return result ? result : hl_demangle(name, arena);
}
