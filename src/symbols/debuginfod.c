#include "symbols/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct client_library {
    void *(*begin)(void);
    int (*find)(void *client, const unsigned char *id, int id_size, char **path);
    void (*end)(void *client);
};

const char *hl_debuginfod_file_name(enum hl_debuginfod_file file)
{
    return file == HL_DEBUGINFOD_BINARY ? "executable" : "debuginfo";
}

static bool load_function(void *library, const char *name, void *function)
{
    void *address = library ? dlsym(library, name) : NULL;
    memcpy(function, &address, sizeof(address));
    return address != NULL;
}

/* Linked in, it and its 30 dependencies would slow every start. It is never unloaded. */
static bool load(struct client_library *client, enum hl_debuginfod_file file,
                 struct hl_error *error)
{
    void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY);
    const char *find =
        file == HL_DEBUGINFOD_BINARY ? "debuginfod_find_executable" : "debuginfod_find_debuginfo";
    return (load_function(library, "debuginfod_begin", (void *)&client->begin) &&
            load_function(library, find, (void *)&client->find) &&
            load_function(library, "debuginfod_end", (void *)&client->end)) ||
           hl_fail(error, HL_ERROR_UNSUPPORTED, "--debuginfod needs libdebuginfod: %s", dlerror());
}

char *hl_debuginfod_fetch(const struct hl_binary_id *id, enum hl_debuginfod_file file,
                          struct hl_error *error)
{
    struct client_library library;
    if (!load(&library, file, error))
        return NULL;
    void *client = library.begin();
    char *path = NULL;
    int result = client ? library.find(client, id->bytes, (int)id->size, &path) : -ENOMEM;
    if (client)
        library.end(client);
    if (result >= 0) {
        close(result);
        return path;
    }
    errno = -result;
    hl_error_set_errno(error, "the debuginfod servers gave no file");
    error->kind = result == -ENOENT ? HL_ERROR_NOT_FOUND : HL_ERROR_SYSTEM;
    return NULL;
}
