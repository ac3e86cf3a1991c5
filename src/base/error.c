#include "base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

HL_PRINTF(2, 0) static void append(struct hl_error *error, const char *format, va_list arguments)
{
    size_t used = strlen(error->message);
    vsnprintf(error->message + used, sizeof(error->message) - used, format, arguments);
}

void hl_error_set(struct hl_error *error, enum hl_error_kind kind, uint64_t position,
                  const char *format, ...)
{
    /* Built aside, because the arguments may point into the old message. */
    struct hl_error fresh = {.kind = kind, .position = position};
    va_list arguments;
    va_start(arguments, format);
    append(&fresh, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void hl_error_set_errno(struct hl_error *error, const char *format, ...)
{
    int number = errno;
    struct hl_error fresh = {.kind = number == ENOMEM ? HL_ERROR_MEMORY : HL_ERROR_SYSTEM,
                             .error_number = number,
                             .position = HL_NO_POSITION};
    va_list arguments;
    va_start(arguments, format);
    append(&fresh, format, arguments);
    va_end(arguments);

    char cause[128];
    hl_error_append(&fresh, ": %s", strerror_r(number, cause, sizeof(cause)));
    *error = fresh;
}

void hl_error_set_memory(struct hl_error *error)
{
    hl_error_set(error, HL_ERROR_MEMORY, HL_NO_POSITION, "out of memory");
}

void hl_error_prefix(struct hl_error *error, const char *format, ...)
{
    struct hl_error fresh = *error;
    fresh.message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    append(&fresh, format, arguments);
    va_end(arguments);
    hl_error_append(&fresh, ": %s", error->message);
    *error = fresh;
}

void hl_error_append(struct hl_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    append(error, format, arguments);
    va_end(arguments);
}
