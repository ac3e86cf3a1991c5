#include "print/number.h"

#include <math.h>

void hl_text_digits(struct hl_buffer *out, uint64_t digits, bool is_negative,
                    struct hl_number_form form)
{
    char room[48], *end = room + sizeof(room), *start = end;
    for (unsigned place = 0; digits > 0 || place <= form.decimals; place++, digits /= 10) {
        if (form.decimals > 0 && place == form.decimals)
            *--start = '.';
        else if (form.grouped && place > form.decimals && (place - form.decimals) % 3 == 0)
            *--start = ',';
        *--start = (char)('0' + digits % 10);
    }
    if (is_negative)
        *--start = '-';
    size_t length = (size_t)(end - start);
    hl_buffer_repeat(out, ' ', form.width > length ? form.width - length : 0);
    hl_buffer_add(out, start, length);
}

void hl_text_fixed(struct hl_buffer *out, double value, struct hl_number_form form)
{
    double scale = 1;
    for (unsigned place = 0; place < form.decimals; place++)
        scale *= 10;
    double rounded = fabs(value) * scale + 0.5;
    if (rounded < 0x1p63)
        hl_text_digits(out, (uint64_t)rounded, value < 0 && rounded >= 1, form);
    else
        hl_buffer_format(out, "%*.6g", (int)form.width, value);
}

void hl_text_rough_bytes(struct hl_buffer *out, uint64_t bytes)
{
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", " EiB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 1000; unit++)
        size /= 1024;
    hl_text_fixed(out, size, (struct hl_number_form){.decimals = unit > 0 && size < 9.95});
    hl_buffer_add_text(out, units[unit]);
}
