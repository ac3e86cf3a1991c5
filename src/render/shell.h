/* Commands that can be pasted into a shell. */
#pragma once

#include "base/array.h"
#include "base/buffer.h"

#define HL_NEEDS_NO_QUOTES \
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=,.:/@%"

/* On one line, and safe to show in a terminal. Only a word with control characters needs $'...'. */
void hl_add_shell_command(struct hl_buffer *out, const struct hl_string_list *words);
