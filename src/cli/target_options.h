/* Parsers for the options that say what to measure, which `stat` and `record` share. */
#pragma once

#include "base/error.h"

/* The targets are a struct hl_task_list and a struct hl_cpu_list. */
bool hl_parse_tasks(const char *value, void *tasks, struct hl_error *error);
bool hl_parse_cpus(const char *value, void *cpus, struct hl_error *error);
