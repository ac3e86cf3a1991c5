#include "doctor/machine_copy.h"

#include <fnmatch.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#include "base/text.h"
#include "machine/policy.h"

/* Each part of a path is a pattern, or several with | between them. */
static const char *const sysfs_files[] = {
    "bus/event_source/devices/*/type|cpus|cpumask|identifier|rdpmc",
    "bus/event_source/devices/*/format|events|caps/*",
    "devices/system/cpu/online|present|possible|modalias",
    "devices/system/cpu/smt/active",
    "devices/system/cpu/cpu[0-9]*/topology/core_id|die_id|physical_package_id",
    "devices/system/cpu/cpu[0-9]*/regs/identification/midr_el1",
    "devices/system/cpu/cpu0/cache/index*/level|type|size|coherency_line_size|shared_cpu_list",
    "devices/system/node/node[0-9]*/cpulist",
};

#define SETTINGS "sys/kernel/osrelease|perf_*|nmi_watchdog|kptr_restrict"

/* Other lines may hold a serial number. */
static const char *const cpuinfo_keys[] = {
    "vendor_id", "cpu family", "model",    "model name", "stepping",        "microcode",
    "flags",     "cpu",        "revision", "platform",   "CPU implementer", "CPU part",
    "Features",  "mvendorid",  "marchid",  "mimpid",     "uarch",
};

struct copier {
    struct hl_bundle *bundle;
    struct hl_machine *machine;
    enum hl_root root;
    struct hl_buffer text;
};

static void add_text(struct copier *copier, const char *path)
{
    char name[PATH_MAX];
    snprintf(name, sizeof(name), "sys%s%s", copier->root == HL_ROOT_PROCFS ? "/proc" : "", path);
    copier->bundle->failed |= copier->text.failed;
    hl_bundle_add(copier->bundle, name, copier->text.data, copier->text.size);
    copier->text.size = 0;
}

static bool matches(struct hl_span patterns, const char *name)
{
    for (struct hl_span one; hl_span_split(&patterns, '|', &one);) {
        char pattern[NAME_MAX];
        snprintf(pattern, sizeof(pattern), "%.*s", HL_SPAN_ARGUMENTS(one));
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

/* Replaces the paths with those below them that match. */
static void descend(struct copier *copier, struct hl_string_list *paths, struct hl_span patterns,
                    struct hl_arena *arena)
{
    struct hl_string_list below = {0}, names = {0};
    for (size_t at = 0; at < paths->count; at++) {
        names.count = 0;
        hl_machine_list_folder(copier->machine, &names, arena, copier->root, "%s",
                               paths->items[at]);
        for (size_t i = 0; i < names.count; i++) {
            if (!matches(patterns, names.items[i]))
                continue;
            const char *path = hl_arena_format(arena, "%s/%s", paths->items[at], names.items[i]);
            copier->bundle->failed |= !path || !hl_array_push(&below, path);
        }
    }
    hl_array_free(&names);
    hl_array_free(paths);
    *paths = below;
}

static void copy_files(struct copier *copier, const char *pattern)
{
    struct hl_arena arena = {0};
    struct hl_string_list paths = {0};
    copier->bundle->failed |= !hl_array_push(&paths, "");
    for (struct hl_span rest = hl_span_of(pattern), part; hl_span_split(&rest, '/', &part);)
        descend(copier, &paths, part, &arena);
    for (size_t at = 0; at < paths.count; at++) {
        if (!hl_machine_read_text(copier->machine, &copier->text, copier->root, "%s",
                                  paths.items[at]))
            continue;
        hl_buffer_add_char(&copier->text, '\n');
        add_text(copier, paths.items[at]);
    }
    hl_array_free(&paths);
    hl_arena_free(&arena);
}

static void copy_cpuinfo(struct copier *copier)
{
    struct hl_buffer file = {0};
    hl_machine_read_text(copier->machine, &file, HL_ROOT_PROCFS, "cpuinfo");
    for (size_t at = 0; at < HL_COUNT(cpuinfo_keys); at++) {
        struct hl_span value = hl_find_field(hl_buffer_string(&file), cpuinfo_keys[at]);
        if (value.text)
            hl_buffer_format(&copier->text, "%s\t: %.*s\n", cpuinfo_keys[at],
                             HL_SPAN_ARGUMENTS(value));
    }
    add_text(copier, "/cpuinfo");
    hl_buffer_free(&file);
}

/* The real file names the user. This one has only the rights that count. */
static void add_rights(struct copier *copier)
{
    const struct hl_policy *policy = hl_machine_policy(copier->machine);
    uint64_t capabilities = (uint64_t)policy->privileged << HL_CAPABILITY_PERFMON |
                            (uint64_t)policy->is_admin << HL_CAPABILITY_SYS_ADMIN;
    hl_buffer_format(&copier->text, "CapEff:\t%016" PRIx64 "\nSeccomp:\t%d\n", capabilities,
                     policy->seccomp ? 2 : 0);
    add_text(copier, "/self/status");
}

void hl_bundle_add_machine(struct hl_bundle *bundle, struct hl_machine *machine)
{
    struct copier copier = {bundle, machine, HL_ROOT_SYSFS};
    for (size_t at = 0; at < HL_COUNT(sysfs_files); at++)
        copy_files(&copier, sysfs_files[at]);
    copier.root = HL_ROOT_PROCFS;
    copy_files(&copier, SETTINGS);
    copy_cpuinfo(&copier);
    add_rights(&copier);
    hl_buffer_free(&copier.text);
}
