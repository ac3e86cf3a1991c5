/* The processes, threads and cgroups that events can be attached to. */
#pragma once

#include "machine/machine.h"

struct hl_task_list HL_ARRAY_OF(pid_t);

/* Appends the numbers in "12,345", leaving out those that the list has. */
bool hl_task_list_parse(struct hl_task_list *tasks, const char *text, struct hl_error *error);

/* Appends the threads of a process, likewise. HL_ERROR_NOT_FOUND when there is no such process. */
bool hl_machine_add_threads(struct hl_machine *machine, pid_t process, struct hl_task_list *threads,
                            struct hl_error *error);

/* Appends `threads`, which must exist, and the threads of `processes`. */
bool hl_machine_list_threads(struct hl_machine *machine, const struct hl_task_list *processes,
                             const struct hl_task_list *threads, struct hl_task_list *all,
                             struct hl_error *error);

/* A process runs for as long as any of its threads does. Zombies do not run. */
bool hl_machine_process_runs(struct hl_machine *machine, pid_t process);
bool hl_machine_thread_runs(struct hl_machine *machine, pid_t thread);

/* Opens a cgroup, named from the root of the hierarchy that has perf events. -1 on failure. */
int hl_machine_open_cgroup(struct hl_machine *machine, const char *name, struct hl_error *error);
