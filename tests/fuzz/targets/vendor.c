/* A vendor tree: the input is its map file, a zero byte, and its one JSON file. */
#include "fuzz/target.h"

#include <stdio.h>
#include <string.h>

#include "import/vendor/import.h"
#include "support/test.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const char *map, *json, *tree, *compiled;
    if (!map) {
        map = test_write_file("arch/x86/mapfile.csv", "", 0);
        json = test_write_file("arch/x86/sapphirerapids/events.json", "", 0);
        tree = test_path("arch");
        compiled = test_path("vendor.catalog");
    }
    size_t map_size = strnlen((const char *)bytes, size);
    const struct {
        const char *path;
        size_t start, end;
    } parts[] = {{map, 0, map_size}, {json, HL_MIN(map_size + 1, size), size}};
    for (size_t at = 0; at < HL_COUNT(parts); at++) {
        FILE *file = fopen(parts[at].path, "w");
        fwrite(bytes + parts[at].start, 1, parts[at].end - parts[at].start, file);
        fclose(file);
    }
    struct hl_error error;
    fuzz_render(hl_vendor_import(tree, compiled, NULL, &error));
    return 0;
}
