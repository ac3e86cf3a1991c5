#include "catalog/catalog.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "catalog/layers.h"
#include "catalog/locate.h"

static void *map_file(const char *path, size_t *size, struct hl_error *error)
{
    uint64_t file_size;
    int descriptor = hl_open_regular(path, &file_size, error);
    if (descriptor < 0)
        return NULL;

    void *mapping = MAP_FAILED;
    if (file_size == 0 || file_size > UINT32_MAX) {
        hl_error_set(error, HL_ERROR_INPUT, HL_NO_POSITION, "%s: not a compiled catalog", path);
    } else {
        *size = (size_t)file_size;
        mapping = mmap(NULL, *size, PROT_READ, MAP_PRIVATE, descriptor, 0);
        if (mapping == MAP_FAILED)
            hl_error_set_errno(error, "cannot map %s", path);
    }
    close(descriptor);
    return mapping == MAP_FAILED ? NULL : mapping;
}

static bool add_imported(struct hl_catalog *catalog, const char *path, struct hl_error *error)
{
    size_t size;
    void *mapping = map_file(path, &size, error);
    if (!mapping)
        return false;

    struct hl_catalog_image image;
    if (!hl_image_open(&image, mapping, size, error)) {
        hl_error_prefix(error, "%s", path);
    } else if (!(catalog->path = strdup(path))) {
        hl_error_set_memory(error);
    } else {
        catalog->imported = image;
        catalog->imported.imported = image.sections[HL_SECTION_ORIGIN].count > 0;
        catalog->mapping = mapping;
        catalog->mapping_size = size;
        return true;
    }
    munmap(mapping, size);
    return false;
}

struct hl_catalog *hl_catalog_open_file(const char *path, struct hl_error *error)
{
    struct hl_catalog *catalog = calloc(1, sizeof(*catalog));
    if (!catalog) {
        hl_error_set_memory(error);
        return NULL;
    }
    if (!hl_image_open(&catalog->built_in, hl_built_in_catalog, hl_built_in_catalog_size, error) ||
        (path && !add_imported(catalog, path, error))) {
        free(catalog);
        return NULL;
    }
    return catalog;
}

struct hl_catalog *hl_catalog_open(struct hl_warnings *warnings, struct hl_error *error)
{
    struct hl_catalog *catalog = hl_catalog_open_file(NULL, error);
    struct hl_catalog_path path;
    struct hl_error cause;
    if (catalog && hl_catalog_locate(&path) && !add_imported(catalog, path.text, &cause))
        hl_warn(warnings,
                "%s; only the built-in tables are used until `hwlens catalog import` replaces it",
                cause.message);
    return catalog;
}

void hl_catalog_close(struct hl_catalog *catalog)
{
    if (!catalog)
        return;
    if (catalog->mapping)
        munmap(catalog->mapping, catalog->mapping_size);
    free(catalog->path);
    free(catalog);
}

bool hl_catalog_origin(const struct hl_catalog *catalog, struct hl_catalog_origin *origin)
{
    struct hl_origin_record record;
    if (!hl_image_read(&catalog->imported, HL_SECTION_ORIGIN, 0, &record))
        return false;
    *origin = (struct hl_catalog_origin){
        .path = catalog->path,
        .source = hl_image_text(&catalog->imported, record.source),
        .licence = hl_image_text(&catalog->imported, record.licence),
    };
    return true;
}
