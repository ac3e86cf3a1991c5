#include "cli/source_options.h"

#include <sys/stat.h>

#include "base/array.h"

bool hl_parse_source_path(const char *value, void *folders, struct hl_error *error)
{
    struct stat status;
    if (stat(value, &status) != 0 || !S_ISDIR(status.st_mode))
        return hl_fail(error, HL_ERROR_USAGE, "'%s' is not a folder", value);
    return hl_array_push((struct hl_string_list *)folders, value) || hl_fail_memory(error);
}
