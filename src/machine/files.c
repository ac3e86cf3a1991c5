#include "machine/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "machine/state.h"

enum { MOST_FILE_BYTES = 256 << 20 }; /* the maps of a huge process fit */

/* Older systems have tracefs only inside debugfs. */
static const char *find_tracefs(struct hl_machine *machine)
{
    const char *sysfs = machine->roots[HL_ROOT_SYSFS];
    const char *usual = hl_machine_keep(machine, "%s/kernel/tracing", sysfs);
    const char *usual_events = hl_machine_keep(machine, "%s/kernel/tracing/events", sysfs);
    const char *older = hl_machine_keep(machine, "%s/kernel/debug/tracing", sysfs);
    if (!usual || !usual_events || !older)
        return "/sys/kernel/tracing";
    return access(usual_events, F_OK) != 0 && access(older, X_OK) == 0 ? older : usual;
}

const char *hl_machine_root(struct hl_machine *machine, enum hl_root root)
{
    if (root == HL_ROOT_TRACEFS && hl_machine_begin_loading(machine, &machine->loaded.tracefs)) {
        if (!machine->roots[root])
            machine->roots[root] = find_tracefs(machine);
        hl_machine_end_loading(machine, &machine->loaded.tracefs);
    }
    return machine->roots[root];
}

HL_PRINTF(4, 0)
static bool make_path(struct hl_machine *machine, char path[PATH_MAX], enum hl_root root,
                      const char *format, va_list arguments)
{
    int used = snprintf(path, PATH_MAX, "%s/", hl_machine_root(machine, root));
    if (used < PATH_MAX)
        used += vsnprintf(path + used, (size_t)(PATH_MAX - used), format, arguments);
    if (used >= PATH_MAX)
        errno = ENAMETOOLONG;
    return used < PATH_MAX;
}

static bool no_memory(struct hl_machine *machine)
{
    pthread_mutex_lock(&machine->lock);
    machine->out_of_memory = true;
    pthread_mutex_unlock(&machine->lock);
    errno = ENOMEM;
    return false;
}

static bool read_text(struct hl_machine *machine, const char *path, struct hl_buffer *contents)
{
    contents->size = 0;
    /* Without blocking, since a copied tree could hold a FIFO. */
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
    if (descriptor < 0)
        return false;
    struct hl_error error;
    bool whole = hl_read_to_end(descriptor, path, MOST_FILE_BYTES, contents, &error);
    close(descriptor);
    if (!whole) {
        contents->size = 0;
        errno = error.error_number ? error.error_number : EFBIG;
        return error.kind == HL_ERROR_MEMORY ? no_memory(machine) : false;
    }
    while (contents->size > 0 && hl_is_space(contents->data[contents->size - 1]))
        contents->size--;
    return true;
}

bool hl_machine_read_text(struct hl_machine *machine, struct hl_buffer *contents, enum hl_root root,
                          const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    bool named = make_path(machine, path, root, path_format, arguments);
    va_end(arguments);
    return named && read_text(machine, path, contents);
}

static bool parse_signed(struct hl_span text, int64_t *number)
{
    bool negative = text.length > 0 && text.text[0] == '-';
    struct hl_span digits = {text.text + negative, text.length - negative};
    uint64_t magnitude;
    if (!hl_parse_unsigned(digits, 0, &magnitude) || magnitude > INT64_MAX)
        return false;
    *number = negative ? -(int64_t)magnitude : (int64_t)magnitude;
    return true;
}

bool hl_machine_read_number(struct hl_machine *machine, int64_t *number, enum hl_root root,
                            const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    bool found = make_path(machine, path, root, path_format, arguments);
    va_end(arguments);

    struct hl_buffer text = {0};
    found = found && read_text(machine, path, &text);
    if (found && !parse_signed(hl_span_trim(hl_span_of(hl_buffer_string(&text))), number)) {
        errno = EINVAL;
        found = false;
    }
    hl_buffer_free(&text);
    return found;
}

bool hl_machine_read_cpus(struct hl_machine *machine, struct hl_cpu_list *cpus,
                          const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    bool found = make_path(machine, path, HL_ROOT_SYSFS, path_format, arguments);
    va_end(arguments);

    struct hl_buffer text = {0};
    struct hl_error error;
    found = found && read_text(machine, path, &text);
    if (found && !hl_cpu_list_parse(cpus, hl_span_of(hl_buffer_string(&text)), &error)) {
        if (hl_machine_allocated(machine, error.kind != HL_ERROR_MEMORY))
            hl_warn(&machine->warnings, "%s is ignored: %s", path, error.message);
        found = false;
    }
    hl_buffer_free(&text);
    return found;
}

static int compare_naturally(const void *left, const void *right)
{
    return strverscmp(*(const char *const *)left, *(const char *const *)right);
}

bool hl_machine_list_folder(struct hl_machine *machine, struct hl_string_list *names,
                            struct hl_arena *arena, enum hl_root root, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    bool named = make_path(machine, path, root, path_format, arguments);
    va_end(arguments);
    DIR *folder = named ? opendir(path) : NULL;
    if (!folder)
        return false;

    size_t first = names->count;
    bool allocated = true;
    for (const struct dirent *entry; allocated && (entry = readdir(folder));) {
        if (entry->d_name[0] == '.')
            continue;
        const char *name = hl_arena_string(arena, entry->d_name);
        allocated = name && hl_array_push(names, name);
    }
    closedir(folder);
    if (names->count > first)
        hl_sort((void *)(names->items + first), names->count - first, sizeof(*names->items),
                compare_naturally);
    return allocated || no_memory(machine);
}

struct hl_span hl_find_field(const char *text, const char *key)
{
    struct hl_span rest = hl_span_of(text);
    for (struct hl_span line; hl_span_split(&rest, '\n', &line);) {
        const char *colon = memchr(line.text, ':', line.length);
        if (!colon)
            continue;
        size_t key_length = (size_t)(colon - line.text);
        if (hl_span_is(hl_span_trim((struct hl_span){line.text, key_length}), key))
            return hl_span_trim((struct hl_span){colon + 1, line.length - key_length - 1});
    }
    return (struct hl_span){0};
}
