/* Turns what the user named into files that can be read at any offset. */
#pragma once

#include "perfdata/reader.h"

/* Sets the recording's name and adds its sources. The first one starts with the header. */
bool hl_input_open(struct hl_recording *recording, const char *path, struct hl_error *error);
