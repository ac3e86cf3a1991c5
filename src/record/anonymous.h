/*
 * An anonymous recording can be sent to strangers. It has no host name, no folder in any path, and
 * neither samples nor mappings of the kernel, which would show its addresses and its other work.
 */
#pragma once

#include "perfdata/encode.h"

/* Writes a mapping's record with only the last part of its path. False for any other record. */
bool hl_write_anonymous_mapping(struct hl_packer *out, const struct hl_record *record);
