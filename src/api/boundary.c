#include "api/boundary.h"

#include <stdio.h>
#include <string.h>

enum { LARGEST_OPTIONS = 4096, LONGEST_TEXT = 1 << 20 };

int hl_api_fail(struct hwlens_error *error, const struct hl_error *cause)
{
    static const int statuses[] = {
        [HL_ERROR_NONE] = HWLENS_ERROR_SYSTEM,
        [HL_ERROR_MEMORY] = HWLENS_ERROR_MEMORY,
        [HL_ERROR_SYSTEM] = HWLENS_ERROR_SYSTEM,
        [HL_ERROR_USAGE] = HWLENS_ERROR_USAGE,
        [HL_ERROR_INPUT] = HWLENS_ERROR_INPUT,
        [HL_ERROR_NOT_FOUND] = HWLENS_ERROR_NOT_FOUND,
        [HL_ERROR_UNSUPPORTED] = HWLENS_ERROR_UNSUPPORTED,
        [HL_ERROR_LIMIT] = HWLENS_ERROR_LIMIT,
    };
    if (error) {
        *error = (struct hwlens_error){statuses[cause->kind], cause->error_number,
                                       cause->position > INT64_MAX ? -1 : (int64_t)cause->position};
        snprintf(error->message, sizeof(error->message), "%s", cause->message);
    }
    return statuses[cause->kind];
}

void *hl_api_null(struct hwlens_error *error, const struct hl_error *cause)
{
    hl_api_fail(error, cause);
    return NULL;
}

struct hwlens_table *hl_api_table(struct hl_table *table, struct hwlens_error *error,
                                  const struct hl_error *cause)
{
    return table ? (struct hwlens_table *)table : hl_api_null(error, cause);
}

bool hl_api_check_text(const char *text, const char *name, struct hl_error *cause)
{
    return !text || strnlen(text, LONGEST_TEXT + 1) <= LONGEST_TEXT ||
           hl_fail(cause, HL_ERROR_LIMIT, "%s is longer than the limit of %d bytes", name,
                   LONGEST_TEXT);
}

bool hl_api_options(void *ours, size_t our_size, const void *theirs, struct hl_error *cause)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return true;
    size_t size;
    memcpy(&size, theirs, sizeof(size));
    /* No struct has grown yet. When one does, its first size must stay acceptable. */
    if (size < our_size || size > LARGEST_OPTIONS)
        return hl_fail(cause, HL_ERROR_USAGE,
                       "the options have a size of %zu; set it to their sizeof", size);
    for (size_t at = our_size; at < size; at++) {
        if (((const char *)theirs)[at] != 0)
            return hl_fail(cause, HL_ERROR_UNSUPPORTED,
                           "the options set a member that hwlens " HWLENS_VERSION " does not have");
    }
    memcpy(ours, theirs, our_size);
    return true;
}

const char *hwlens_version(void)
{
    return HWLENS_VERSION;
}
