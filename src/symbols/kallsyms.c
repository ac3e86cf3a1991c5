#include "symbols/kallsyms.h"

#include <elf.h>

#include "symbols/elf/symbol_section.h"
#include "symbols/lines.h"

/* "ffffffffc0a01000 t ext4_map_blocks\t[ext4]" */
static bool parse_line(char *line, struct hl_symbol *symbol, struct hl_span *module)
{
    *symbol = (struct hl_symbol){0};
    if (!hl_take_hex(&line, &symbol->address) || symbol->address == 0)
        return false;
    struct hl_span letter = hl_take_line_word(&line);
    symbol->name = hl_take_line_word(&line).text;
    *module = hl_take_line_word(&line);
    if (letter.length != 1 || symbol->name[0] == '\0')
        return false;

    char kind = hl_lower(letter.text[0]);
    symbol->type = kind == 't' || kind == 'w' ? STT_FUNC : STT_OBJECT;
    if (letter.text[0] == 'W')
        symbol->binding = STB_WEAK;
    else
        symbol->binding = kind == letter.text[0] ? STB_LOCAL : STB_GLOBAL;
    return strchr("twdbr", kind) && !hl_is_assembler_label(symbol->name);
}

static struct hl_symbol_table *table_of(struct hl_kernel_modules *modules, struct hl_span bracketed)
{
    uint32_t number = hl_names_add(&modules->names, bracketed.text + 1, bracketed.length - 2);
    if (number == HL_NO_NAME || (number == modules->tables.count &&
                                 !hl_array_push(&modules->tables, (struct hl_symbol_table){0})))
        return NULL;
    return &modules->tables.items[number];
}

bool hl_kallsyms_parse(struct hl_buffer *text, struct hl_symbol_table *kernel,
                       struct hl_kernel_modules *modules, const char *anchor,
                       uint64_t *anchor_address)
{
    *anchor_address = 0;
    struct hl_symbol_lines lines = hl_symbol_lines_of(text);
    for (char *line; (line = hl_symbol_lines_next(&lines));) {
        struct hl_symbol symbol;
        struct hl_span module;
        if (!parse_line(line, &symbol, &module))
            continue;
        struct hl_symbol_table *table = module.length > 2 ? table_of(modules, module) : kernel;
        if (!table || !hl_array_push(table, symbol))
            return false;
        if (*anchor_address == 0 && table == kernel && strcmp(symbol.name, anchor) == 0)
            *anchor_address = symbol.address;
    }
    for (size_t i = 0; i < modules->tables.count; i++) {
        if (!hl_symbol_table_finish(&modules->tables.items[i], HL_ALIAS_BEST))
            return false;
    }
    return hl_symbol_table_finish(kernel, HL_ALIAS_BEST);
}

void hl_kernel_modules_free(struct hl_kernel_modules *modules)
{
    for (size_t i = 0; i < modules->tables.count; i++)
        hl_array_free(&modules->tables.items[i]);
    hl_array_free(&modules->tables);
    hl_names_free(&modules->names);
    *modules = (struct hl_kernel_modules){0};
}
