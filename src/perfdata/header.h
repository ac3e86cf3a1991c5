/* The start of a recording: its byte order, its events, and where its data and features are. */
#pragma once

#include "perfdata/reader.h"

/* Tells from the first 16 bytes whether this is a recording, and says what it is if not. */
bool hl_header_identify(const char *name, const uint8_t *bytes, size_t size, bool *swapped,
                        struct hl_error *error);

/* Reads the header of the first source, and narrows that source to its records. */
bool hl_header_read(struct hl_recording *recording, struct hl_error *error);
