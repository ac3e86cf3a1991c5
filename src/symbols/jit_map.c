#include "symbols/jit_map.h"

#include <sys/stat.h>

#include "symbols/lines.h"
#include "symbols/search.h"

static bool parse(struct hl_buffer *text, struct hl_symbol_table *table)
{
    struct hl_symbol_lines lines = hl_symbol_lines_of(text);
    for (char *line; (line = hl_symbol_lines_next(&lines));) {
        struct hl_symbol symbol = {.type = STT_FUNC, .binding = STB_GLOBAL};
        if (!hl_take_hex(&line, &symbol.address) || !hl_take_hex(&line, &symbol.size))
            continue;
        symbol.name = line + strspn(line, " \t");
        if (symbol.size > 0 && symbol.name[0] != '\0' && !hl_array_push(table, symbol))
            return false;
    }
    return hl_symbol_table_finish(table, HL_ALIAS_LATEST);
}

/* False, with a warning, when there is none. */
static bool read_file(struct hl_object *object, const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        hl_warn(&object->warnings,
                "some code ran from anonymous memory and has no names: have the JIT compiler "
                "write /tmp/perf-PID.map");
    else if ((uint64_t)status.st_mtime < object->identity.process_start)
        hl_warn(&object->warnings,
                "some JIT code has no names: %s was left by an earlier process with that PID",
                path);
    else
        return hl_search_read_text(object, path);
    return false;
}

bool hl_jit_map_load(struct hl_object *object)
{
    const struct hl_buffer *stored = object->identity.jit_map;
    const char *path =
        hl_arena_format(&object->arena, "%s%s", object->options->symfs, object->identity.path);
    if (stored && stored->size > 0)
        hl_buffer_add(&object->text, stored->data, stored->size);
    else if (path && !read_file(object, path))
        return true;
    if (!path || object->text.failed || !parse(&object->text, &object->own.placed))
        return false;
    object->table = &object->own.placed;
    return true;
}
