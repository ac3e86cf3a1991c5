/* Runs a fuzz target once on each file that is named, without libFuzzer. */
#include "target.h"

#include <stdio.h>

#include "base/file.h"

int main(int argc, char **argv)
{
    for (int at = 1; at < argc; at++) {
        struct hl_buffer contents = {0};
        struct hl_error error;
        if (!hl_read_file(argv[at], SIZE_MAX, &contents, &error)) {
            fprintf(stderr, "%s\n", error.message);
            return 1;
        }
        LLVMFuzzerTestOneInput((const uint8_t *)hl_buffer_string(&contents), contents.size);
        hl_buffer_free(&contents);
    }
    return 0;
}
