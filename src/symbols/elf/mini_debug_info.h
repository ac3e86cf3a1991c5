/* .gnu_debugdata, in which Fedora and its kin keep a stripped file's function symbols, under xz. */
#pragma once

#include "symbols/elf/file.h"

/* A file that has none is HL_ERROR_NOT_FOUND. */
bool hl_mini_debug_info_open(struct hl_elf *inner, const struct hl_elf *binary,
                             struct hl_error *error);
