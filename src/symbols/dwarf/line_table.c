#include "symbols/dwarf/line_table.h"

#include <dwarf.h>

struct hl_line_row {
    uint32_t offset; /* from the start of its sequence */
    uint32_t file;
    uint32_t line;
};

struct hl_line_sequence {
    uint64_t start, end;
    size_t first_row, row_count;
};

struct hl_line_file {
    const char *name;
    uint64_t folder;
    const char *path; /* NULL until it is asked for */
};

struct program {
    struct hl_line_table *table;
    struct hl_cursor cursor;
    struct hl_dwarf_encoding encoding;
    uint8_t instruction_size;
    int8_t line_base;
    uint8_t line_range, opcode_base;
    const uint8_t *operand_counts;
    uint64_t first_code;

    uint64_t address;
    uint32_t file, line;
    struct hl_line_sequence sequence;
    bool out_of_memory;
};

static void add_file(struct program *program, bool is_folder, struct hl_line_file file)
{
    program->out_of_memory |= is_folder ? !hl_array_push(&program->table->folders, file.name)
                                        : !hl_array_push(&program->table->files, file);
}

/* Before DWARF 5, both lists count from 1. */
static void read_old_lists(struct program *program, struct hl_cursor *header, const char *folder)
{
    add_file(program, true, (struct hl_line_file){folder});
    add_file(program, false, (struct hl_line_file){0});
    for (const char *name; (name = hl_read_string(header)) && name[0];)
        add_file(program, true, (struct hl_line_file){name});
    for (const char *name; (name = hl_read_string(header)) && name[0];) {
        add_file(program, false, (struct hl_line_file){name, hl_read_uleb128(header)});
        hl_read_uleb128(header); /* the time and the size */
        hl_read_uleb128(header);
    }
}

static void read_list(struct program *program, struct hl_cursor *header,
                      const struct hl_dwarf_sections *sections, bool of_folders)
{
    uint8_t column_count = hl_cursor_u8(header);
    const struct hl_cursor columns = *header;
    for (unsigned i = 0; i < 2U * column_count; i++)
        hl_read_uleb128(header);
    uint64_t count = hl_read_uleb128(header);
    if (count > header->left)
        hl_cursor_bytes(header, count);
    for (; count > 0 && !header->overrun; count--) {
        struct hl_line_file file = {0};
        struct hl_cursor column = columns;
        for (unsigned i = 0; i < column_count; i++) {
            uint64_t content = hl_read_uleb128(&column);
            struct hl_form_value value =
                hl_form_read(header, (unsigned)hl_read_uleb128(&column), &program->encoding);
            if (content == DW_LNCT_path)
                file.name = hl_dwarf_sections_string(sections, value);
            else if (content == DW_LNCT_directory_index)
                file.folder = value.number;
        }
        add_file(program, of_folders, file);
    }
}

static bool read_header(struct program *program, const struct hl_dwarf_sections *sections,
                        const char *folder, struct hl_arena *arena)
{
    struct hl_cursor *cursor = &program->cursor;
    struct hl_dwarf_encoding *encoding = &program->encoding;
    *cursor = hl_cursor_part(cursor, hl_read_initial_length(cursor, encoding));
    encoding->version = hl_cursor_u16(cursor);
    if (encoding->version >= 5) {
        encoding->address_size = hl_cursor_u8(cursor);
        hl_cursor_u8(cursor); /* the size of a segment selector */
    }
    struct hl_cursor header = hl_cursor_part(cursor, hl_read_sized(cursor, encoding->offset_size));
    /* Names may be in the header itself, so that is kept. */
    if (header.left > 0 && !(header.next = hl_arena_copy(arena, header.next, header.left))) {
        program->out_of_memory = true;
        return false;
    }
    program->instruction_size = hl_cursor_u8(&header);
    /* The operations in an instruction, from version 4, and whether rows start as statements. */
    hl_cursor_bytes(&header, encoding->version >= 4 ? 2 : 1);
    program->line_base = (int8_t)hl_cursor_u8(&header);
    program->line_range = hl_cursor_u8(&header);
    program->opcode_base = hl_cursor_u8(&header);
    program->operand_counts = hl_cursor_bytes(&header, (uint64_t)program->opcode_base - 1);
    if (encoding->version >= 5) {
        read_list(program, &header, sections, true);
        read_list(program, &header, sections, false);
    } else {
        read_old_lists(program, &header, folder);
    }
    return !header.overrun && program->line_range != 0 && encoding->version >= 2 &&
           encoding->version <= 5;
}

static void start_sequence(struct program *program)
{
    program->address = 0;
    program->file = program->line = 1;
    program->sequence = (struct hl_line_sequence){.first_row = program->table->rows.count};
}

/* Of the rows for one address the last holds, and one that changes nothing is not kept. */
static void add_row(struct program *program)
{
    struct hl_line_table *table = program->table;
    if (table->rows.count == program->sequence.first_row)
        program->sequence.start = program->address;
    struct hl_line_row row = {(uint32_t)(program->address - program->sequence.start), program->file,
                              program->line};
    if (table->rows.count > program->sequence.first_row) {
        struct hl_line_row *last = &table->rows.items[table->rows.count - 1];
        if (last->offset == row.offset)
            *last = row;
        if (last->file == row.file && last->line == row.line)
            return;
    }
    program->out_of_memory |= !hl_array_push(&table->rows, row);
}

static void end_sequence(struct program *program)
{
    struct hl_line_table *table = program->table;
    struct hl_line_sequence *sequence = &program->sequence;
    sequence->end = program->address;
    sequence->row_count = table->rows.count - sequence->first_row;
    if (sequence->start >= program->first_code && sequence->start < sequence->end &&
        sequence->end - sequence->start <= UINT32_MAX && sequence->row_count > 0)
        program->out_of_memory |= !hl_array_push(&table->sequences, *sequence);
    else
        table->rows.count = sequence->first_row;
    start_sequence(program);
}

static void run_extended(struct program *program)
{
    struct hl_cursor operation =
        hl_cursor_part(&program->cursor, hl_read_uleb128(&program->cursor));
    uint8_t opcode = hl_cursor_u8(&operation);
    if (opcode == DW_LNE_end_sequence)
        end_sequence(program);
    else if (opcode == DW_LNE_set_address)
        program->address = hl_read_sized(&operation, operation.left);
}

static void run_standard(struct program *program, uint8_t opcode)
{
    struct hl_cursor *cursor = &program->cursor;
    switch (opcode) {
    case DW_LNS_copy:
        add_row(program);
        break;
    case DW_LNS_advance_pc:
        program->address += program->instruction_size * hl_read_uleb128(cursor);
        break;
    case DW_LNS_advance_line:
        program->line += (uint32_t)hl_read_leb128(cursor, true);
        break;
    case DW_LNS_set_file:
        program->file = (uint32_t)hl_read_uleb128(cursor);
        break;
    case DW_LNS_const_add_pc:
        program->address += (uint64_t)program->instruction_size *
                            ((255U - program->opcode_base) / program->line_range);
        break;
    case DW_LNS_fixed_advance_pc:
        program->address += hl_cursor_u16(cursor);
        break;
    default:
        for (unsigned i = 0; i < program->operand_counts[opcode - 1]; i++)
            hl_read_uleb128(cursor);
    }
}

static void run(struct program *program)
{
    start_sequence(program);
    while (program->cursor.left > 0) {
        uint8_t opcode = hl_cursor_u8(&program->cursor);
        if (opcode >= program->opcode_base) {
            unsigned special = opcode - program->opcode_base;
            program->address +=
                (uint64_t)program->instruction_size * (special / program->line_range);
            program->line += (uint32_t)(program->line_base + (int)(special % program->line_range));
            add_row(program);
        } else if (opcode == 0) {
            run_extended(program);
        } else {
            run_standard(program, opcode);
        }
    }
}

static int compare_sequences(const void *left_pointer, const void *right_pointer)
{
    const struct hl_line_sequence *left = left_pointer, *right = right_pointer;
    /* Of identical functions that the linker folded, the first keeps its lines. */
    return left->start != right->start ? HL_COMPARE(left->start, right->start)
                                       : HL_COMPARE(right->first_row, left->first_row);
}

bool hl_line_table_read(struct hl_line_table *table, const struct hl_line_source *source,
                        struct hl_arena *arena, struct hl_error *error)
{
    struct program program = {
        .table = table,
        .cursor =
            hl_cursor_over(source->bytes->data, source->bytes->size, source->sections->elf.swapped),
        .first_code = source->first_code,
    };
    bool sound = read_header(&program, source->sections, source->folder, arena);
    if (sound)
        run(&program);
    hl_array_sort(&table->sequences, compare_sequences);
    if (sound && !program.cursor.overrun && !program.out_of_memory)
        return true;
    hl_line_table_free(table);
    return program.out_of_memory ? hl_fail_memory(error)
                                 : hl_fail(error, HL_ERROR_INPUT, "a table of lines is damaged");
}

const char *hl_line_table_file(struct hl_line_table *table, uint64_t number, struct hl_arena *arena)
{
    if (number >= table->files.count || !table->files.items[number].name)
        return NULL;
    struct hl_line_file *file = &table->files.items[number];
    const char *const *folders = table->folders.items;
    const char *folder = file->folder < table->folders.count ? folders[file->folder] : NULL;
    if (file->name[0] == '/' || !folder)
        return file->name;
    /* The first folder is where the unit was compiled, and the others may be relative to it. */
    const char *root = file->folder > 0 && folder[0] != '/' ? folders[0] : NULL;
    if (!file->path)
        file->path = hl_arena_format(arena, "%s%s%s/%s", root ? root : "", root ? "/" : "", folder,
                                     file->name);
    return file->path;
}

bool hl_line_table_find(struct hl_line_table *table, uint64_t address, struct hl_arena *arena,
                        struct hl_source_line *line)
{
    const struct hl_line_sequence *sequences = table->sequences.items;
    size_t after = hl_partition_point(i, table->sequences.count, sequences[i].start <= address);
    if (after == 0 || address >= sequences[after - 1].end)
        return false;
    const struct hl_line_sequence *sequence = &sequences[after - 1];
    const struct hl_line_row *rows = table->rows.items + sequence->first_row;
    after = hl_partition_point(i, sequence->row_count, rows[i].offset <= address - sequence->start);
    const char *file = after > 0 ? hl_line_table_file(table, rows[after - 1].file, arena) : NULL;
    if (file)
        *line = (struct hl_source_line){.file = file, .line = rows[after - 1].line};
    return file != NULL;
}

void hl_line_table_free(struct hl_line_table *table)
{
    hl_array_free(&table->rows);
    hl_array_free(&table->sequences);
    hl_array_free(&table->folders);
    hl_array_free(&table->files);
}
