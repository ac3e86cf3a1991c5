/*
 * perf stat -j does not always write JSON: it prints 100,00 in some locales and nan in all, and
 * some versions leave out a comma or add one. This quotes every bare word and sets the commas anew.
 */
#pragma once

#include "base/buffer.h"
#include "base/text.h"

/* Starts zeroed, and carries over from one piece of the text to the next. */
struct hl_json_repair {
    bool in_string;
    bool in_word;
    bool after_backslash;
    bool after_value;
    size_t token_size; /* of the string or word so far */
};

void hl_repair_json(struct hl_json_repair *repair, struct hl_span text, struct hl_buffer *out);
