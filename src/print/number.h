/* Numbers for people to read. printf has no commas in the C locale, and is slower:
 * bench/metrics.py. */
#pragma once

#include "base/buffer.h"

struct hl_number_form {
    unsigned decimals;
    size_t width; /* padded with blanks in front */
    bool grouped; /* with a comma between thousands */
};

/* The last `decimals` of the digits go after the point. */
void hl_text_digits(struct hl_buffer *out, uint64_t digits, bool is_negative,
                    struct hl_number_form form);

/* Rounded, and with an exponent if it is too large for 64 bits. */
void hl_text_fixed(struct hl_buffer *out, double value, struct hl_number_form form);

/* "64 B", "1.5 MiB" or "120 MiB". */
void hl_text_rough_bytes(struct hl_buffer *out, uint64_t bytes);
