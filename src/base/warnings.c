#include "base/warnings.h"

#include "base/buffer.h"

enum { MOST_WARNINGS = 1000 };

static void add(struct hl_warnings *warnings, const char *text, size_t length)
{
    uint32_t number = hl_warnings_count(warnings) < MOST_WARNINGS
                          ? hl_names_add(&warnings->messages, text, length)
                          : hl_names_find(&warnings->messages, text, length);
    warnings->dropped += number == HL_NO_NAME;
}

void hl_warn(struct hl_warnings *warnings, const char *format, ...)
{
    if (!warnings)
        return;
    struct hl_buffer message = {0};
    va_list arguments;
    va_start(arguments, format);
    hl_buffer_vformat(&message, format, arguments);
    va_end(arguments);
    if (message.failed)
        warnings->dropped++;
    else
        add(warnings, message.data, message.size);
    hl_buffer_free(&message);
}

void hl_warnings_merge(struct hl_warnings *into, const struct hl_warnings *from)
{
    for (size_t index = 0; index < hl_warnings_count(from); index++)
        add(into, from->messages.list.items[index].text, from->messages.list.items[index].length);
    into->dropped += from->dropped;
}

void hl_warnings_free(struct hl_warnings *warnings)
{
    hl_names_free(&warnings->messages);
    warnings->dropped = 0;
}
