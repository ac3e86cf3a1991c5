/* The command that prints what a view shows, ready to be pasted into a shell. */
#pragma once

#include "terminal/path.h"

struct hl_shown_input {
    const char *path;              /* NULL for the default */
    struct hl_string_list options; /* the words of those that the browser cannot change */
};

/* It is ASCII, and continued with backslashes where it is wider than `width`. */
void hl_add_command_line(struct hl_buffer *out, const struct hl_shown_input *input,
                         const struct hl_path *path, size_t width);
