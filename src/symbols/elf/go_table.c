#include "symbols/elf/go_table.h"

#include "symbols/dwarf/forms.h"

enum { HEADER_SIZE = 8 };

static struct hl_cursor after(struct hl_cursor cursor, uint64_t size)
{
    hl_cursor_bytes(&cursor, size);
    return cursor;
}

static unsigned format_of(uint32_t magic)
{
    switch (magic) {
    case 0xfffffffb:
        return 2;
    case 0xfffffffa:
        return 16;
    case 0xfffffff0:
        return 18;
    case 0xfffffff1:
        return 20;
    default:
        return 0;
    }
}

/* From Go 1.18, addresses are 32-bit offsets from the start of the code. */
static size_t field_size(const struct hl_go_table *table)
{
    return table->format >= 18 ? sizeof(uint32_t) : table->pointer_size;
}

/* The list has a start and a description's offset for each function, and then the last one's end.
 */
static uint64_t function_start(const struct hl_go_table *table, uint64_t index)
{
    return table->text_start + hl_number_at(table->functions, 2 * index, field_size(table));
}

enum description_field { NAME = 0, FILE_PROGRAM = 4, LINE_PROGRAM = 5, FIRST_FILE = 7 };

static uint64_t described(const struct hl_go_table *table, uint64_t index,
                          enum description_field field)
{
    uint64_t offset = hl_number_at(table->functions, 2 * index + 1, field_size(table));
    return hl_number_at(after(after(table->descriptions, offset), field_size(table)), field,
                        sizeof(uint32_t));
}

static const char *text_at(struct hl_cursor texts, uint64_t offset)
{
    texts = after(texts, offset);
    return hl_read_string(&texts);
}

static bool read_header(struct hl_go_table *table, const struct hl_cursor whole)
{
    struct hl_cursor header = whole;
    *table = (struct hl_go_table){.format = format_of(hl_cursor_u32(&header))};
    bool padded = hl_cursor_u16(&header) == 0;
    table->instruction_size = hl_cursor_u8(&header);
    size_t word = table->pointer_size = hl_cursor_u8(&header);
    if (table->format == 0 || !padded || table->instruction_size == 0 ||
        table->instruction_size > sizeof(uint32_t) ||
        (word != sizeof(uint32_t) && word != sizeof(uint64_t)))
        return false;
    table->function_count = hl_read_sized(&header, word);
    if (table->format == 2) {
        table->functions = header;
        table->descriptions = table->names = table->files = table->programs = whole;
        struct hl_cursor end = after(header, (2 * table->function_count + 1) * word);
        table->units = after(whole, hl_cursor_u32(&end));
    } else {
        hl_read_sized(&header, word); /* the number of files */
        table->text_start = table->format >= 18 ? hl_read_sized(&header, word) : 0;
        table->names = after(whole, hl_read_sized(&header, word));
        table->units = after(whole, hl_read_sized(&header, word));
        table->files = after(whole, hl_read_sized(&header, word));
        table->programs = after(whole, hl_read_sized(&header, word));
        table->functions = table->descriptions = after(whole, hl_read_sized(&header, word));
    }
    return table->function_count > 0 && table->names.left > 0 && table->files.left > 0 &&
           table->function_count < table->functions.left / (2 * field_size(table));
}

/* The system's linker merges the table with other data, in a PIE or a library that has C code. */
static bool find_among_data(struct hl_go_table *table, const struct hl_elf *elf,
                            struct hl_cursor *found)
{
    struct hl_elf_section section;
    if (!hl_elf_find_section(elf, ".go.buildinfo", &section) ||
        !hl_elf_find_section(elf, ".data.rel.ro", &section))
        return false;
    for (*found = hl_elf_contents(elf, &section); found->left > 0;
         hl_cursor_bytes(found, HEADER_SIZE)) {
        if (read_header(table, *found) && text_at(table->names, described(table, 0, NAME)))
            return true;
    }
    return false;
}

/* In position-independent code a field may be left for the dynamic linker to fill in. */
static uint64_t relocated_value(const struct hl_elf *elf, uint64_t address)
{
    struct hl_elf_section section = {0};
    while (hl_elf_next_section(elf, &section)) {
        Elf_Data *data =
            section.header.sh_type == SHT_RELA ? elf_getdata(section.handle, NULL) : NULL;
        GElf_Rela entry;
        for (int i = 0; data && gelf_getrela(data, i, &entry); i++) {
            if (entry.r_offset == address && GELF_R_SYM(entry.r_info) == 0)
                return (uint64_t)entry.r_addend;
        }
    }
    return 0;
}

/* Go 1.26 moved the start of the code from the table's header to a section of its own. */
static bool find_text_start(struct hl_go_table *table, const struct hl_elf *elf, uint64_t address)
{
    enum { WORD_IN_HEADER = 2, WORD_IN_MODULE = 22 };
    struct hl_elf_section module;
    uint64_t word = table->pointer_size;
    if (table->format < 18 || table->text_start != 0)
        return true;
    address += HEADER_SIZE + WORD_IN_HEADER * word;
    if (hl_elf_find_section(elf, ".go.module", &module)) {
        address = module.header.sh_addr + WORD_IN_MODULE * word;
        table->text_start =
            hl_number_at(hl_elf_contents(elf, &module), WORD_IN_MODULE, (size_t)word);
    }
    if (table->text_start == 0)
        table->text_start = relocated_value(elf, address);
    return table->text_start != 0;
}

bool hl_go_table_open(struct hl_go_table *table, const struct hl_elf *elf, struct hl_error *error)
{
    struct hl_elf_section section;
    struct hl_cursor bytes;
    bool sound = true;
    if (hl_elf_find_section(elf, ".gopclntab", &section) ||
        hl_elf_find_section(elf, ".data.rel.ro.gopclntab", &section)) {
        bytes = hl_elf_contents(elf, &section);
        sound = read_header(table, bytes);
    } else if (!find_among_data(table, elf, &bytes) ||
               !hl_elf_find_section(elf, ".data.rel.ro", &section)) {
        *table = (struct hl_go_table){0};
        return hl_fail(error, HL_ERROR_NOT_FOUND, "it has no .gopclntab");
    }
    if (sound &&
        find_text_start(table, elf, section.header.sh_addr + section.header.sh_size - bytes.left))
        return true;
    *table = (struct hl_go_table){0};
    return hl_fail(error, HL_ERROR_INPUT, "its .gopclntab is damaged, or of an unknown version");
}

bool hl_go_table_add_functions(const struct hl_go_table *table, struct hl_symbol_table *symbols)
{
    for (uint64_t i = 0; i < table->function_count; i++) {
        uint64_t start = function_start(table, i), end = function_start(table, i + 1);
        struct hl_symbol symbol = {
            .address = start,
            .size = end - start,
            .name = text_at(table->names, described(table, i, NAME)),
            .type = STT_FUNC,
            .binding = STB_GLOBAL,
        };
        if (symbol.name && start < end && !hl_array_push(symbols, symbol))
            return false;
    }
    return true;
}

/* A program is pairs of steps, one of the value and one of the address. Negative when unknown. */
static int32_t value_at(const struct hl_go_table *table, uint64_t program, uint64_t distance)
{
    struct hl_cursor steps = after(table->programs, program);
    uint32_t value = UINT32_MAX;
    for (uint64_t reached = 0; program != 0 && steps.left > 0;) {
        uint32_t zigzag = (uint32_t)hl_read_uleb128(&steps);
        if (zigzag == 0 && reached > 0)
            break;
        value += zigzag >> 1 ^ -(zigzag & 1);
        reached += table->instruction_size * hl_read_uleb128(&steps);
        if (distance < reached)
            return (int32_t)value;
    }
    return -1;
}

bool hl_go_table_line(const struct hl_go_table *table, uint64_t address,
                      struct hl_source_line *line)
{
    size_t later =
        hl_partition_point(i, (size_t)table->function_count, function_start(table, i) <= address);
    if (later == 0 || address >= function_start(table, later))
        return false;
    size_t function = later - 1;
    uint64_t distance = address - function_start(table, function);
    int32_t file = value_at(table, described(table, function, FILE_PROGRAM), distance);
    int32_t number = value_at(table, described(table, function, LINE_PROGRAM), distance);
    if (file < 0 || number < 0)
        return false;
    uint64_t first_file = table->format >= 16 ? described(table, function, FIRST_FILE) : 0;
    line->file = text_at(table->files,
                         hl_number_at(table->units, first_file + (uint64_t)file, sizeof(uint32_t)));
    line->line = (unsigned)number;
    return line->file != NULL;
}
