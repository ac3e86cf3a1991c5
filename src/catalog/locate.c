#include "catalog/locate.h"

#include <link.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VARIABLE "HWLENS_CATALOG"
#define IN_DATA_FOLDER "hwlens/vendor.catalog"
#define IN_PREFIX "share/" IN_DATA_FOLDER

/* From PREFIX/lib/x86_64-linux-gnu/hwlens, the deepest folder that we install code in. */
#define MOST_FOLDERS_UP 3

HL_PRINTF(2, 3) static bool set_path(struct hl_catalog_path *path, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(path->text, sizeof(path->text), format, arguments);
    va_end(arguments);
    return length > 0 && (size_t)length < sizeof(path->text);
}

static bool exists(const struct hl_catalog_path *path)
{
    return access(path->text, F_OK) == 0;
}

static bool go_up(struct hl_catalog_path *path)
{
    char *slash = strrchr(path->text, '/');
    if (slash)
        *slash = '\0';
    return slash != NULL;
}

static int note_own_object(struct dl_phdr_info *object, size_t size, void *name)
{
    (void)size;
    uintptr_t own_address = (uintptr_t)note_own_object - object->dlpi_addr;
    for (size_t i = 0; i < object->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD && own_address - segment->p_vaddr < segment->p_memsz) {
            *(const char **)name = object->dlpi_name;
            return 1;
        }
    }
    return 0;
}

/* The folder of the program or shared library that holds this code. */
static bool find_own_folder(struct hl_catalog_path *folder)
{
    const char *library = NULL;
    dl_iterate_phdr(note_own_object, (void *)&library);
    if (library && *library)
        return realpath(library, folder->text) && go_up(folder);

    ssize_t length = readlink("/proc/self/exe", folder->text, sizeof(folder->text) - 1);
    folder->text[length > 0 ? length : 0] = '\0';
    return go_up(folder);
}

static bool in_data_folder(struct hl_catalog_path *path)
{
    const char *data = secure_getenv("XDG_DATA_HOME");
    if (data && data[0] == '/')
        return set_path(path, "%s/" IN_DATA_FOLDER, data);
    const char *home = secure_getenv("HOME");
    return home && *home && set_path(path, "%s/.local/share/" IN_DATA_FOLDER, home);
}

static bool found_in_prefix(struct hl_catalog_path *path, const char *prefix)
{
    return set_path(path, "%s/" IN_PREFIX, prefix) && exists(path);
}

bool hl_catalog_locate(struct hl_catalog_path *path)
{
    const char *chosen = secure_getenv(VARIABLE);
    if (chosen)
        return set_path(path, "%s", chosen);

    struct hl_catalog_path folder;
    bool has_folder = find_own_folder(&folder);
    if (has_folder && found_in_prefix(path, folder.text))
        return true;
    if (in_data_folder(path) && exists(path))
        return true;
    for (int up = 0; has_folder && up < MOST_FOLDERS_UP && go_up(&folder); up++) {
        if (found_in_prefix(path, folder.text))
            return true;
    }
    return found_in_prefix(path, "/usr/local") || found_in_prefix(path, "/usr");
}

static bool in_build_tree(struct hl_catalog_path *path)
{
    struct hl_catalog_path folder;
    struct hl_catalog_path marker;
    return find_own_folder(&folder) && set_path(path, "%s/" IN_PREFIX, folder.text) &&
           (exists(path) ||
            (set_path(&marker, "%s/CMakeCache.txt", folder.text) && exists(&marker)));
}

bool hl_catalog_destination(struct hl_catalog_path *path, struct hl_error *error)
{
    const char *chosen = secure_getenv(VARIABLE);
    if (chosen)
        return set_path(path, "%s", chosen) ||
               hl_fail(error, HL_ERROR_USAGE,
                       VARIABLE " is empty or too long; unset it, or name a file with --catalog");
    return in_build_tree(path) || in_data_folder(path) ||
           hl_fail(error, HL_ERROR_USAGE,
                   "neither HOME nor XDG_DATA_HOME is set; name a file with --catalog");
}
