#include "process/mapping.h"

#include <string.h>

#include "base/text.h"

#define KERNEL_NAME "[kernel.kallsyms]"

static const struct {
    const char *prefix;
    enum hl_backing_kind kind;
} memory_without_file[] = {
    {"//anon", HL_BACKING_ANONYMOUS},
    {"/dev/zero", HL_BACKING_ANONYMOUS},
    {"/anon_hugepage", HL_BACKING_ANONYMOUS},
    {"/SYSV", HL_BACKING_ANONYMOUS},
    {"[anon:", HL_BACKING_ANONYMOUS},
    {"[heap]", HL_BACKING_HEAP},
    {"[stack", HL_BACKING_STACK},
};

enum hl_backing_kind hl_user_backing_kind(const char *path, bool executable, bool anonymous)
{
    if (strcmp(path, "[vdso]") == 0)
        return HL_BACKING_VDSO;
    enum hl_backing_kind kind = anonymous ? HL_BACKING_ANONYMOUS : HL_BACKING_FILE;
    for (size_t i = 0; i < HL_COUNT(memory_without_file); i++) {
        if (hl_starts_with(path, memory_without_file[i].prefix))
            kind = memory_without_file[i].kind;
    }
    return kind != HL_BACKING_FILE && executable ? HL_BACKING_JIT : kind;
}

bool hl_kernel_backing_kind(const char *path, enum hl_backing_kind *kind)
{
    *kind = hl_starts_with(path, "[kernel.kallsyms") ? HL_BACKING_KERNEL : HL_BACKING_MODULE;
    return path[0] == '[' || path[0] == '/';
}

/* "/lib/modules/6.1/snd-pcm.ko.xz" is "[snd_pcm]", as in /proc/kallsyms. */
static const char *module_name(const char *path, struct hl_arena *arena)
{
    const char *file = hl_base_name(path);
    const char *extension = strstr(file, ".ko");
    if (file[0] == '[' || !extension)
        return file;
    char *name = hl_arena_format(arena, "[%.*s]", (int)(extension - file), file);
    for (char *next = name; next && *next; next++) {
        if (*next == '-')
            *next = '_';
    }
    return name;
}

static const char *jit_name(const char *path, struct hl_arena *arena)
{
    const char *pid = path + strcspn(path, "0123456789");
    return hl_arena_format(arena, "[JIT] tid %.*s", (int)strspn(pid, "0123456789"), pid);
}

const char *hl_backing_name(enum hl_backing_kind kind, const char *path, struct hl_arena *arena)
{
    switch (kind) {
    case HL_BACKING_KERNEL:
        return KERNEL_NAME;
    case HL_BACKING_MODULE:
        return module_name(path, arena);
    case HL_BACKING_JIT:
        return jit_name(path, arena);
    case HL_BACKING_KERNEL_CODE:
        return path;
    default:
        return hl_base_name(path);
    }
}
