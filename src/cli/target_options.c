#include "cli/target_options.h"

#include "machine/tasks.h"

bool hl_parse_tasks(const char *value, void *tasks, struct hl_error *error)
{
    return hl_task_list_parse(tasks, value, error);
}

bool hl_parse_cpus(const char *value, void *cpus, struct hl_error *error)
{
    struct hl_cpu_list *list = cpus;
    return hl_cpu_list_parse(list, hl_span_of(value), error) &&
           (list->count > 0 || hl_fail(error, HL_ERROR_USAGE, "the list of CPUs is empty"));
}
