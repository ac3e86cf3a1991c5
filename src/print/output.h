/* Buffered output. Renderers append to `text` and call hl_output_drain between rows. */
#pragma once

#include "base/buffer.h"
#include "base/error.h"

struct hl_output {
    struct hl_buffer text;
    int descriptor;   /* negative: everything stays in `text` */
    const char *name; /* for messages */
    bool owns_descriptor;
    int error_number; /* of the first write that failed; later output is dropped */
    bool colour;
    size_t width; /* of the terminal; 0 when this is not one */
};

/* Whether this is a terminal whose user has not asked for plain text with NO_COLOR. */
bool hl_takes_escape_codes(int descriptor);

/* With no path, output goes to `fallback`. The path "-" is standard output. */
bool hl_output_open(struct hl_output *output, const char *path, int fallback,
                    struct hl_error *error);

/* Draining writes only when enough has gathered. Both are false once output has failed. */
bool hl_output_drain(struct hl_output *output);
bool hl_output_flush(struct hl_output *output);

/* Writes a large block that was prepared elsewhere, after what is waiting, without copying it. */
bool hl_output_write(struct hl_output *output, const void *bytes, size_t size);

/* Flushes, frees, and reports the first failure. */
bool hl_output_close(struct hl_output *output, struct hl_error *error);
