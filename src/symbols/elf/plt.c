#include "symbols/elf/plt.h"

#include <inttypes.h>

#include "base/text.h"
#include "symbols/elf/symbol_section.h"

/* Where stubs cannot be decoded, they follow a header in the order of the slots that they use. */
static const struct layout {
    unsigned machine;
    unsigned jump_slot; /* the relocation types that have a stub */
    unsigned indirect;
    unsigned header_size;
    unsigned stub_sizes[2]; /* plain, and with branch protection or as lld makes them */
} layouts[] = {
    {EM_X86_64, R_X86_64_JUMP_SLOT, R_X86_64_IRELATIVE, 16, {16, 16}},
    {EM_386, R_386_JMP_SLOT, R_386_IRELATIVE, 16, {16, 16}},
    {EM_AARCH64, R_AARCH64_JUMP_SLOT, R_AARCH64_IRELATIVE, 32, {16, 24}},
    {EM_ARM, R_ARM_JUMP_SLOT, R_ARM_IRELATIVE, 20, {12, 16}},
    {EM_RISCV, R_RISCV_JUMP_SLOT, R_RISCV_IRELATIVE, 32, {16, 16}},
    {EM_S390, R_390_JMP_SLOT, R_390_IRELATIVE, 32, {32, 32}},
};

/* A word of the global offset table, and the function whose address it receives. */
struct slot {
    uint64_t address;
    const char *function; /* NULL when unknown */
};

struct plt {
    const struct hl_elf *elf;
    const struct layout *layout;
    const struct hl_symbol_table *known;
    HL_ARRAY(struct slot) slots;
    struct hl_symbol_table stubs;
    struct hl_arena *names;
};

static int compare_slots(const void *left, const void *right)
{
    return HL_COMPARE(((const struct slot *)left)->address, ((const struct slot *)right)->address);
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, relocation) != NULL;
    GElf_Rel plain;
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
}

static const char *resolver_name(const struct plt *plt, uint64_t address)
{
    const struct hl_symbol *resolver = hl_symbol_table_find(plt->known, address);
    return resolver && resolver->address == address ? resolver->name : NULL;
}

static bool add_slots(struct plt *plt, const char *section_name, unsigned named_type)
{
    struct hl_elf_section section;
    if (!hl_elf_find_section(plt->elf, section_name, &section))
        return true;
    /* Static programs have relocations and no symbols for them. */
    struct hl_symbol_section symbols;
    if (!hl_symbol_section_open(&symbols, plt->elf,
                                elf_getscn(plt->elf->handle, section.header.sh_link)))
        symbols = (struct hl_symbol_section){0};

    Elf_Data *data = elf_getdata(section.handle, NULL);
    GElf_Rela relocation;
    for (int i = 0; data && i < INT32_MAX && get_relocation(data, i, &relocation); i++) {
        struct slot slot = {.address = relocation.r_offset};
        GElf_Sym entry;
        if (GELF_R_TYPE(relocation.r_info) == named_type)
            slot.function = hl_symbol_section_get(&symbols, GELF_R_SYM(relocation.r_info), &entry);
        else if (GELF_R_TYPE(relocation.r_info) == plt->layout->indirect)
            slot.function = resolver_name(plt, (uint64_t)relocation.r_addend);
        else
            continue;
        if (!hl_array_push(&plt->slots, slot))
            return false;
    }
    hl_array_sort(&plt->slots, compare_slots);
    return true;
}

static bool add_symbol(struct plt *plt, uint64_t address, uint64_t size, const char *name)
{
    struct hl_symbol symbol = {
        .address = address, .size = size, .name = name, .type = STT_FUNC, .binding = STB_GLOBAL};
    return name && (size == 0 || hl_array_push(&plt->stubs, symbol));
}

static bool add_stub(struct plt *plt, const GElf_Shdr *section, uint64_t offset, uint64_t size,
                     const struct slot *slot)
{
    const char *name = slot->function ? hl_arena_format(plt->names, "%s@plt", slot->function)
                                      : hl_arena_format(plt->names, "offset_%#" PRIx64 "@plt",
                                                        section->sh_offset + offset);
    return add_symbol(plt, section->sh_addr + offset, size, name);
}

/* Whatever else a linker puts in an x86-64 stub, it holds `jmp *slot(%rip)`. */
static const struct slot *slot_of_stub(const struct plt *plt, struct hl_cursor stub,
                                       uint64_t address)
{
    uint64_t end = address + stub.left;
    while (stub.left > 0 && plt->slots.count > 0) {
        if (hl_cursor_u8(&stub) != 0xff)
            continue;
        struct hl_cursor jump = stub;
        if (hl_cursor_u8(&jump) != 0x25)
            continue;
        int32_t displacement = (int32_t)hl_cursor_u32(&jump);
        uint64_t target = end - jump.left + (uint64_t)displacement;
        const struct slot *slots = plt->slots.items;
        size_t at = hl_partition_point(i, plt->slots.count, slots[i].address < target);
        if (at < plt->slots.count && slots[at].address == target && !jump.overrun)
            return &slots[at];
    }
    return NULL;
}

static bool add_decoded_stubs(struct plt *plt, const char *section_name)
{
    struct hl_elf_section section;
    if (!hl_elf_find_section(plt->elf, section_name, &section))
        return true;
    const GElf_Shdr *header = &section.header;
    uint64_t size = header->sh_entsize == 8 || header->sh_addralign == 8 ? 8 : 16;
    /* The stubs replace this, or lie within it, and leave it what is not theirs. */
    if (!add_symbol(plt, header->sh_addr, header->sh_size, section.name))
        return false;

    struct hl_cursor code = hl_elf_contents(plt->elf, &section);
    for (uint64_t offset = 0; code.left >= size; offset += size) {
        const struct slot *slot =
            slot_of_stub(plt, hl_cursor_part(&code, size), header->sh_addr + offset);
        if (slot && !add_stub(plt, header, offset, size, slot))
            return false;
    }
    return true;
}

static bool add_x86_64_stubs(struct plt *plt)
{
    struct hl_elf_section section;
    if (hl_elf_find_section(plt->elf, ".plt.got", &section) &&
        !add_slots(plt, ".rela.dyn", R_X86_64_GLOB_DAT))
        return false;
    return add_decoded_stubs(plt, ".plt") && add_decoded_stubs(plt, ".plt.sec") &&
           add_decoded_stubs(plt, ".plt.got") && add_decoded_stubs(plt, ".iplt");
}

/* Names nothing unless the section's size bears the layout out. */
static bool add_ordered_stubs(struct plt *plt)
{
    enum { LONGEST_HEADER = 32, DESCRIPTOR_RESOLVER = 32 };
    struct hl_elf_section section;
    bool headless = hl_elf_find_section(plt->elf, ".plt.sec", &section);
    if (!headless && !hl_elf_find_section(plt->elf, ".plt", &section))
        return true;
    if (!add_symbol(plt, section.header.sh_addr, section.header.sh_size, section.name))
        return false;

    for (size_t i = 0; i < HL_COUNT(plt->layout->stub_sizes); i++) {
        uint64_t size = plt->layout->stub_sizes[i];
        uint64_t spare = section.header.sh_size - size * plt->slots.count;
        if (plt->layout->machine == EM_AARCH64 && spare == LONGEST_HEADER + DESCRIPTOR_RESOLVER)
            spare = LONGEST_HEADER;
        if (spare != 0 && spare != plt->layout->header_size && spare != LONGEST_HEADER)
            continue;
        for (size_t k = 0; k < plt->slots.count; k++) {
            if (!add_stub(plt, &section.header, spare + k * size, size, &plt->slots.items[k]))
                return false;
        }
        break;
    }
    return true;
}

bool hl_plt_add(struct hl_symbol_table *table, const struct hl_elf *binary, struct hl_arena *names)
{
    struct plt plt = {.elf = binary, .known = table, .names = names};
    for (size_t i = 0; i < HL_COUNT(layouts); i++) {
        if (layouts[i].machine == binary->header.e_machine)
            plt.layout = &layouts[i];
    }
    if (!plt.layout)
        return true;

    bool added =
        add_slots(&plt, ".rela.plt", plt.layout->jump_slot) &&
        add_slots(&plt, ".rel.plt", plt.layout->jump_slot) &&
        (plt.layout->machine == EM_X86_64 ? add_x86_64_stubs(&plt) : add_ordered_stubs(&plt)) &&
        hl_symbol_table_finish(&plt.stubs, HL_ALIAS_LATEST) &&
        hl_symbol_table_overlay(table, &plt.stubs);
    hl_array_free(&plt.slots);
    hl_array_free(&plt.stubs);
    return added;
}

bool hl_is_plt(const struct hl_elf_section *section)
{
    return hl_starts_with(section->name, ".plt") || strcmp(section->name, ".iplt") == 0;
}
