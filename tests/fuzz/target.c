#include "target.h"

#include "fuzz/target.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "print/table.h"

const char *fuzz_file(const uint8_t *bytes, size_t size)
{
    static int descriptor = -1;
    static char path[64];
    if (descriptor < 0)
        descriptor = memfd_create("fuzz", MFD_CLOEXEC);
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, bytes, size, 0) != (ssize_t)size)
        abort();
    snprintf(path, sizeof(path), "/proc/self/fd/%d", descriptor);
    return path;
}

const char *fuzz_text(const uint8_t *bytes, size_t size)
{
    /* Of exactly the size, so that the sanitizer sees a read past the end. */
    static char *text;
    free(text);
    text = strndup((const char *)bytes, size);
    return text;
}

void fuzz_render(struct hl_table *table)
{
    struct hl_output output = {.descriptor = -1, .width = 80};
    for (enum hl_format format = HL_FORMAT_TEXT; table && format <= HL_FORMAT_CSV; format++)
        hl_render_table(&output, table, format, 0);
    hl_buffer_free(&output.text);
    hl_table_free(table);
}
