#include "symbols/jit_map.h"

#include <unistd.h>

#include "symbols/lines.h"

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

bool hl_jit_map_load(struct hl_object *object)
{
    const char *path =
        hl_arena_format(&object->arena, "%s%s", object->options->symfs, object->identity.path);
    if (!path)
        return false;
    if (access(path, F_OK) != 0) {
        hl_warn(&object->warnings,
                "some code ran from anonymous memory and has no names: have the JIT compiler "
                "write /tmp/perf-PID.map, and keep that file with the recording");
        return true;
    }
    if (!hl_object_read_text(object, path))
        return true;
    if (!parse(&object->text, &object->own.placed))
        return false;
    object->table = &object->own.placed;
    return true;
}
