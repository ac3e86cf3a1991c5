#include "machine/memory_marker.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define VERSION "1 "
#define PATH_START "/memfd:" HL_MEMORY_MARKER VERSION
#define PATH_END " (deleted)"

void *hl_memory_marker_map(uint64_t start, uint64_t size, const char *name)
{
    char text[250];
    snprintf(text, sizeof(text), HL_MEMORY_MARKER VERSION "%" PRIx64 " %" PRIx64 " %.*s", start,
             size, HL_LONGEST_MEMORY_NAME, name);
    int file = memfd_create(text, MFD_CLOEXEC);
    if (file < 0)
        return NULL;
    void *marker = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE, file, 0);
    int cause = errno;
    close(file);
    errno = cause;
    return marker == MAP_FAILED ? NULL : marker;
}

void hl_memory_marker_unmap(void *marker)
{
    munmap(marker, 1);
}

bool hl_memory_marker_parse(const char *path, uint64_t *start, uint64_t *size, struct hl_span *name)
{
    if (!hl_starts_with(path, PATH_START) || !hl_ends_with(path + strlen(PATH_START), PATH_END))
        return false;
    struct hl_span rest = hl_span_of(path + strlen(PATH_START)), first, second;
    rest.length -= strlen(PATH_END);
    if (!hl_span_split(&rest, ' ', &first) || !hl_span_split(&rest, ' ', &second))
        return false;
    *name = rest.text ? rest : hl_span_of("");
    return hl_parse_unsigned(first, 16, start) && hl_parse_unsigned(second, 16, size);
}
