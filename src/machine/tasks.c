#include "machine/tasks.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>

#include "machine/state.h"

static bool parse_task(struct hl_span text, pid_t *task)
{
    uint64_t number;
    if (!hl_parse_unsigned(hl_span_trim(text), 10, &number) || number == 0 || number > INT_MAX)
        return false;
    *task = (pid_t)number;
    return true;
}

/* Only the first `known` tasks can be repeats. */
static bool add_task(struct hl_task_list *tasks, size_t known, pid_t task)
{
    for (size_t i = 0; i < known; i++) {
        if (tasks->items[i] == task)
            return true;
    }
    return hl_array_push(tasks, task);
}

bool hl_task_list_parse(struct hl_task_list *tasks, const char *text, struct hl_error *error)
{
    struct hl_span rest = hl_span_of(text);
    struct hl_span piece = rest;
    bool parsed = false;
    while (hl_span_split(&rest, ',', &piece)) {
        pid_t task;
        parsed = parse_task(piece, &task);
        if (!parsed)
            break;
        if (!add_task(tasks, tasks->count, task))
            return hl_fail_memory(error);
    }
    return parsed ||
           hl_fail(error, HL_ERROR_USAGE, "'%.*s' is not the number of a process or thread",
                   HL_SPAN_ARGUMENTS(piece));
}

bool hl_machine_add_threads(struct hl_machine *machine, pid_t process, struct hl_task_list *threads,
                            struct hl_error *error)
{
    struct hl_arena arena = {0};
    struct hl_string_list names = {0};
    bool added =
        hl_machine_list_folder(machine, &names, &arena, HL_ROOT_PROCESSES, "%d/task", (int)process);
    if (!added && errno == ENOENT)
        hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION, "there is no process %d",
                     (int)process);
    else if (!added)
        hl_error_set_errno(error, "cannot list the threads of process %d", (int)process);

    size_t known = threads->count;
    for (size_t i = 0; added && i < names.count; i++) {
        pid_t thread;
        if (parse_task(hl_span_of(names.items[i]), &thread) && !add_task(threads, known, thread))
            added = hl_fail_memory(error);
    }
    hl_array_free(&names);
    hl_arena_free(&arena);
    return added;
}

static bool runs(struct hl_machine *machine, pid_t task, bool or_its_threads)
{
    struct hl_buffer file = {0};
    bool running = hl_machine_read_text(machine, &file, HL_ROOT_PROCESSES, "%d/status", (int)task);
    struct hl_span state = hl_find_field(hl_buffer_string(&file), "State");
    /* A main thread that exits first stays a zombie while the others go on. */
    if (state.length > 0 && (state.text[0] == 'Z' || state.text[0] == 'X'))
        running = or_its_threads && !hl_span_is(hl_find_field(file.data, "Threads"), "1");
    hl_buffer_free(&file);
    return running;
}

bool hl_machine_process_runs(struct hl_machine *machine, pid_t process)
{
    return runs(machine, process, true);
}

bool hl_machine_thread_runs(struct hl_machine *machine, pid_t thread)
{
    return runs(machine, thread, false);
}

/* A version 1 hierarchy with the perf_event controller takes it away from version 2. */
static struct hl_span find_cgroup_mount(const char *mounts)
{
    enum { SOURCE, FOLDER, TYPE, OPTIONS, FIELD_COUNT };
    struct hl_span unified = {0};
    struct hl_span rest = hl_span_of(mounts);
    for (struct hl_span line; hl_span_split(&rest, '\n', &line);) {
        struct hl_span fields[FIELD_COUNT];
        size_t count = 0;
        while (count < FIELD_COUNT && hl_span_split(&line, ' ', &fields[count]))
            count++;
        if (count < FIELD_COUNT)
            continue;
        if (hl_span_is(fields[TYPE], "cgroup2") && !unified.text)
            unified = fields[FOLDER];
        for (struct hl_span option; hl_span_split(&fields[OPTIONS], ',', &option);) {
            if (hl_span_is(fields[TYPE], "cgroup") && hl_span_is(option, "perf_event"))
                return fields[FOLDER];
        }
    }
    return unified;
}

int hl_machine_open_cgroup(struct hl_machine *machine, const char *name, struct hl_error *error)
{
    struct hl_buffer mounts = {0};
    hl_machine_read_text(machine, &mounts, HL_ROOT_PROCESSES, "self/mounts");
    struct hl_span root = find_cgroup_mount(hl_buffer_string(&mounts));

    int descriptor = -1;
    char path[PATH_MAX];
    if (!root.text) {
        hl_error_set(error, HL_ERROR_UNSUPPORTED, HL_NO_POSITION,
                     "no cgroup hierarchy with perf events is mounted; mount one with "
                     "'sudo mount -t cgroup2 none /sys/fs/cgroup'");
    } else if (snprintf(path, sizeof(path), "%.*s/%s", HL_SPAN_ARGUMENTS(root), name) >= PATH_MAX) {
        hl_error_set(error, HL_ERROR_LIMIT, HL_NO_POSITION, "the cgroup's name is too long");
    } else {
        descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
        if (descriptor < 0)
            hl_error_set_errno(error, "cannot open the cgroup %s at %s", name, path);
    }
    hl_buffer_free(&mounts);
    return descriptor;
}

bool hl_machine_list_threads(struct hl_machine *machine, const struct hl_task_list *processes,
                             const struct hl_task_list *threads, struct hl_task_list *all,
                             struct hl_error *error)
{
    for (size_t i = 0; i < threads->count; i++) {
        if (!hl_machine_thread_runs(machine, threads->items[i]))
            return hl_fail(error, HL_ERROR_NOT_FOUND, "there is no thread %d",
                           (int)threads->items[i]);
        if (!hl_array_push(all, threads->items[i]))
            return hl_fail_memory(error);
    }
    for (size_t i = 0; i < processes->count; i++) {
        if (!hl_machine_add_threads(machine, processes->items[i], all, error))
            return false;
    }
    return true;
}
