#include "catalog/store.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "catalog/catalog.h"
#include "catalog/compile/sections.h"
#include "catalog/layers.h"
#include "catalog/locate.h"

/* `descriptor` is that of the folder which holds `path`, or -1 where it cannot be read. */
static bool make_parents(const char *path, int *descriptor, struct hl_error *error)
{
    char *folder = strdup(path);
    if (!folder)
        return hl_fail_memory(error);
    bool done = true;
    for (char *slash = folder; done && *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(folder, 0777) != 0 && errno != EEXIST)
            done = hl_fail_errno(error, "cannot make the folder %s", folder);
    }
    folder[hl_base_name(folder) - folder] = '\0';
    *descriptor = done ? open(*folder ? folder : ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    free(folder);
    return done;
}

/* NULL when there is none, or it is damaged: an import is how that is mended. */
static struct hl_catalog *open_previous(const char *path)
{
    struct hl_error ignored;
    struct hl_catalog_path usual;
    if (access(path, F_OK) == 0)
        return hl_catalog_open_file(path, &ignored);
    bool takes_over = hl_catalog_destination(&usual, &ignored) && strcmp(usual.text, path) == 0;
    return takes_over ? hl_catalog_open(NULL, &ignored) : NULL;
}

static bool write_with(struct hl_catalog_image image, const struct hl_catalog *previous,
                       const char *path, struct hl_error *error)
{
    bool is_libpfms = image.sections[HL_SECTION_LIBPFM_ORIGIN].count > 0;
    for (enum hl_section i = 0; previous && i < HL_SECTION_COUNT; i++)
        if ((i >= HL_FIRST_LIBPFM_SECTION) != is_libpfms)
            image.sections[i] = previous->imported.sections[i];
    /* The first release refuses a catalog without any string. */
    if (image.sections[HL_SECTION_STRINGS].count == 0)
        image.sections[HL_SECTION_STRINGS] = (struct hl_image_section){(const uint8_t *)"", 1, 1};

    struct hl_buffer bytes = {0};
    bool done = hl_image_write(&image, &bytes, error) &&
                hl_replace_file(path, bytes.data, bytes.size, 0644, error);
    hl_buffer_free(&bytes);
    return done;
}

bool hl_catalog_store(const struct hl_catalog_image *image, const char *path,
                      struct hl_error *error)
{
    int folder;
    if (!make_parents(path, &folder, error))
        return false;
    /* Two imports at once must not lose each other's half. */
    if (folder >= 0)
        flock(folder, LOCK_EX);
    struct hl_catalog *previous = open_previous(path);
    bool done = write_with(*image, previous, path, error);
    hl_catalog_close(previous);
    if (folder >= 0)
        close(folder);
    return done;
}
