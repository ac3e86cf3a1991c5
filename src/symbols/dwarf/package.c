#include "symbols/dwarf/package.h"

#include <sys/mman.h>
#include <unistd.h>

#include "base/buffer.h"

struct extract {
    const struct hl_elf *source;
    struct hl_buffer of[HL_DEBUG_SECTION_COUNT];
};

static bool add_section(Elf *elf, unsigned type, size_t name, const struct hl_buffer *contents)
{
    Elf_Scn *section = elf_newscn(elf);
    Elf_Data *data = elf_newdata(section);
    GElf_Shdr header = {.sh_name = (GElf_Word)name, .sh_type = type};
    if (!data || contents->failed)
        return false;
    data->d_buf = contents->data;
    data->d_size = contents->size;
    data->d_align = 1;
    return gelf_update_shdr(section, &header);
}

static bool write_elf(Elf *elf, const struct extract *extract, struct hl_buffer *names)
{
    const GElf_Ehdr *source = &extract->source->header;
    GElf_Ehdr header = {.e_type = ET_REL, .e_machine = source->e_machine, .e_version = EV_CURRENT};
    memcpy(header.e_ident, source->e_ident, EI_NIDENT);
    if (!gelf_newehdr(elf, header.e_ident[EI_CLASS]))
        return false;
    hl_buffer_add_char(names, '\0');
    header.e_shstrndx = 1;
    for (enum hl_dwarf_section i = 0; i < HL_DEBUG_SECTION_COUNT; i++) {
        if (extract->of[i].size == 0 && !extract->of[i].failed)
            continue;
        if (!add_section(elf, SHT_PROGBITS, names->size, &extract->of[i]))
            return false;
        hl_buffer_format(names, ".debug_%s.dwo%c", hl_dwarf_section_name(i), '\0');
        header.e_shstrndx++;
    }
    return add_section(elf, SHT_STRTAB, 0, names) && gelf_update_ehdr(elf, &header) &&
           elf_update(elf, ELF_C_WRITE) >= 0;
}

/* Frees the extract, which is written only if it is `whole`. */
static int finish(struct extract *extract, bool whole, struct hl_error *error)
{
    int descriptor = whole ? memfd_create("unit.dwo", MFD_CLOEXEC) : -1;
    struct hl_buffer names = {0};
    Elf *elf = descriptor >= 0 ? elf_begin(descriptor, ELF_C_WRITE, NULL) : NULL;
    if (whole && (!elf || !write_elf(elf, extract, &names))) {
        hl_error_set_errno(error, "cannot unpack a unit");
        if (descriptor >= 0)
            close(descriptor);
        descriptor = -1;
    }
    elf_end(elf);
    hl_buffer_free(&names);
    for (size_t i = 0; i < HL_DEBUG_SECTION_COUNT; i++)
        hl_buffer_free(&extract->of[i]);
    return descriptor;
}

static bool copy_section(const struct hl_elf *elf, const struct hl_elf_section *section,
                         struct hl_buffer *copy, struct hl_error *error)
{
    struct hl_section_contents contents;
    bool done =
        hl_contents_open(&contents, elf, section, error) && hl_contents_load_all(&contents, error);
    if (done)
        hl_buffer_add(copy, contents.bytes, contents.size);
    hl_contents_free(&contents);
    return done;
}

/* Each type unit has a section of its own, and libdw would read only the first of that name. */
int hl_extract_from_dwo(const struct hl_elf *dwo, struct hl_error *error)
{
    struct extract extract = {dwo};
    struct hl_elf_section section = {0};
    bool whole = true;
    while (whole && hl_elf_next_section(dwo, &section)) {
        enum hl_dwarf_section kind = hl_dwarf_section_of(&section);
        if (kind < HL_DEBUG_SECTION_COUNT)
            whole = copy_section(dwo, &section, &extract.of[kind], error);
    }
    return finish(&extract, whole, error);
}

/* .debug_cu_index: a hash table from a unit's ID to a row of offsets and sizes in each section. */
struct package_index {
    bool is_standard; /* DWARF 5's, and not the GNU extension of DWARF 4 */
    uint32_t column_count, slot_count;
    struct hl_cursor ids, rows, columns, offsets, sizes;
};

static bool read_index(struct package_index *index, struct hl_cursor bytes)
{
    struct hl_cursor version = bytes;
    index->is_standard = hl_cursor_u16(&version) == 5;
    bool known = hl_cursor_u32(&bytes) == 2 || index->is_standard;
    index->column_count = hl_cursor_u32(&bytes);
    uint64_t cells = (uint64_t)index->column_count * hl_cursor_u32(&bytes);
    index->slot_count = hl_cursor_u32(&bytes);
    index->ids = hl_cursor_part(&bytes, (uint64_t)index->slot_count * sizeof(uint64_t));
    index->rows = hl_cursor_part(&bytes, (uint64_t)index->slot_count * sizeof(uint32_t));
    index->columns = hl_cursor_part(&bytes, (uint64_t)index->column_count * sizeof(uint32_t));
    index->offsets = hl_cursor_part(&bytes, cells * sizeof(uint32_t));
    index->sizes = hl_cursor_part(&bytes, cells * sizeof(uint32_t));
    return known && !bytes.overrun && index->column_count <= HL_DEBUG_SECTION_COUNT;
}

/* Rows count from 1, and 0 is none. */
static uint64_t find_row(const struct package_index *index, uint64_t id)
{
    for (uint64_t probe = 0; probe < index->slot_count; probe++) {
        uint64_t slot = (id + probe * (id >> 32 | 1)) & (index->slot_count - 1);
        uint64_t row = hl_number_at(index->rows, slot, sizeof(uint32_t));
        if (row == 0 || hl_number_at(index->ids, slot, sizeof(uint64_t)) == id)
            return row;
    }
    return 0;
}

static enum hl_dwarf_section section_of_column(const struct package_index *index, uint32_t column)
{
    enum { INFO = 1, ABBREV = 3, LOCATIONS = 5, STR_OFFSETS = 6, STANDARD_RNGLISTS = 8 };
    switch (hl_number_at(index->columns, column, sizeof(uint32_t))) {
    case INFO:
        return HL_DEBUG_INFO;
    case ABBREV:
        return HL_DEBUG_ABBREV;
    case LOCATIONS:
        return index->is_standard ? HL_DEBUG_LOCLISTS : HL_DEBUG_LOC;
    case STR_OFFSETS:
        return HL_DEBUG_STR_OFFSETS;
    case STANDARD_RNGLISTS:
        return index->is_standard ? HL_DEBUG_RNGLISTS : HL_DEBUG_SECTION_COUNT;
    default:
        return HL_DEBUG_SECTION_COUNT;
    }
}

static bool copy_parts(struct extract *extract, struct hl_dwarf_sections *package,
                       const struct package_index *index, uint64_t row, struct hl_error *error)
{
    for (uint32_t column = 0; column < index->column_count; column++) {
        enum hl_dwarf_section kind = section_of_column(index, column);
        uint64_t cell = (row - 1) * index->column_count + column;
        uint64_t offset = hl_number_at(index->offsets, cell, sizeof(uint32_t));
        size_t size = (size_t)hl_number_at(index->sizes, cell, sizeof(uint32_t));
        if (kind == HL_DEBUG_SECTION_COUNT || size == 0)
            continue;
        if (!hl_contents_load(&package->of[kind], offset, size, error))
            return false;
        hl_buffer_add(&extract->of[kind], package->of[kind].bytes + offset, size);
    }
    return true;
}

/* All units share the package's strings. Only this one's are copied, so their offsets change. */
static void copy_strings(struct extract *extract, const struct hl_dwarf_sections *package,
                         size_t header_size)
{
    struct hl_buffer *offsets = &extract->of[HL_DEBUG_STR_OFFSETS];
    struct hl_buffer *strings = &extract->of[HL_DEBUG_STR];
    bool swapped = package->elf.swapped;
    size_t most = package->of[HL_DEBUG_STR].size * 2;
    for (size_t at = header_size; at + sizeof(uint32_t) <= offsets->size; at += sizeof(uint32_t)) {
        struct hl_cursor rest =
            hl_contents_at(&package->of[HL_DEBUG_STR], hl_load_u32(offsets->data + at, swapped));
        const char *text = strings->size <= most ? hl_read_string(&rest) : NULL;
        uint32_t moved = text ? (uint32_t)strings->size : UINT32_MAX;
        moved = hl_load_u32(&moved, swapped);
        memcpy(offsets->data + at, &moved, sizeof(moved));
        if (text)
            hl_buffer_add(strings, text, strlen(text) + 1);
    }
}

static bool copy_unit(struct extract *extract, struct hl_dwarf_sections *package, uint64_t unit_id,
                      struct hl_error *error)
{
    enum { STANDARD_OFFSETS_HEADER = 8 };
    struct package_index index;
    if (!hl_contents_load_all(&package->of[HL_DEBUG_CU_INDEX], error) ||
        !hl_contents_load_all(&package->of[HL_DEBUG_STR], error))
        return false;
    if (!read_index(&index, hl_contents_at(&package->of[HL_DEBUG_CU_INDEX], 0)))
        return hl_fail(error, HL_ERROR_INPUT, "its index of units is missing or damaged");
    uint64_t row = find_row(&index, unit_id);
    if (row == 0)
        return hl_fail(error, HL_ERROR_NOT_FOUND, "it is from another build, or incomplete");
    if (!copy_parts(extract, package, &index, row, error))
        return false;
    copy_strings(extract, package, index.is_standard ? STANDARD_OFFSETS_HEADER : 0);
    return true;
}

int hl_extract_from_package(struct hl_dwarf_sections *package, uint64_t unit_id,
                            struct hl_error *error)
{
    struct extract extract = {&package->elf};
    return finish(&extract, copy_unit(&extract, package, unit_id, error), error);
}

bool hl_package_has_type_units(const struct hl_dwarf_sections *package)
{
    struct hl_elf_section section;
    struct package_index index;
    return hl_elf_find_section(&package->elf, ".debug_tu_index", &section) &&
           read_index(&index, hl_elf_contents(&package->elf, &section)) && index.offsets.left > 0;
}
