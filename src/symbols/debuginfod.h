/* Fetches debug files from the servers in $DEBUGINFOD_URLS, through libdebuginfod. */
#pragma once

#include "base/error.h"
#include "symbols/binary_id.h"

enum hl_debuginfod_file { HL_DEBUGINFOD_DEBUG_FILE, HL_DEBUGINFOD_BINARY };

/* What the file is called in its build ID's folder of the client's cache. */
const char *hl_debuginfod_file_name(enum hl_debuginfod_file file);

/* The path of the download, to be freed. One that no server has is HL_ERROR_NOT_FOUND. */
char *hl_debuginfod_fetch(const struct hl_binary_id *id, enum hl_debuginfod_file file,
                          struct hl_error *error);
