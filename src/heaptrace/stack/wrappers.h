/*
 * Tells the program's functions that allocate on behalf of their callers, by their names. Saying
 * yes too often only stores a longer stack: the report chooses the site among the frames.
 */
#pragma once

#include "heaptrace/loader/modules.h"

enum hl_function_kind { HL_FUNCTION_UNKNOWN, HL_FUNCTION_WRAPPER, HL_FUNCTION_ORDINARY };

/* Reads the program's symbol table. Call at the start, while system calls are safe. */
void hl_wrappers_find(const struct hl_module *program);

enum hl_function_kind hl_program_function_at(uintptr_t address);
