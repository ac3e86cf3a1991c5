#include "symbols/dwarf/split.h"

#include <dwarf.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/text.h"
#include "symbols/dwarf/entry.h"
#include "symbols/dwarf/package.h"
#include "symbols/search.h"

bool hl_is_skeleton(Dwarf_Die *unit)
{
    uint8_t kind;
    return dwarf_cu_info(unit->cu, NULL, &kind, NULL, NULL, NULL, NULL, NULL) == 0 &&
           kind == DW_UT_skeleton;
}

/* dwarf_attr_integrate would make libdw look for the split unit by itself. */
static Dwarf_Attribute *own_attribute(Dwarf_Die *skeleton, unsigned name, unsigned gnu_name,
                                      Dwarf_Attribute *attribute)
{
    return dwarf_attr(skeleton, name, attribute) ? attribute
                                                 : dwarf_attr(skeleton, gnu_name, attribute);
}

static const char *dwo_name(Dwarf_Die *skeleton)
{
    Dwarf_Attribute name;
    return dwarf_formstring(own_attribute(skeleton, DW_AT_dwo_name, DW_AT_GNU_dwo_name, &name));
}

static bool open_package(struct hl_debug_info *info, struct hl_error *error)
{
    struct hl_dwarf_sections *package = &info->package;
    if (info->has_sought_package)
        return true;
    info->has_sought_package = true;
    if (!hl_search_package(info->object, &info->main.sections.elf, &package->elf))
        return true;
    if (hl_package_has_type_units(package))
        hl_warn(&info->object->warnings,
                "%s has few types: type units (-fdebug-types-section) are read from .dwo files, "
                "but not from a .dwp package",
                hl_base_name(info->object->identity.path));
    return hl_dwarf_sections_open(package, error);
}

static int extract_from_package(struct hl_debug_info *info, Dwarf_Die *skeleton,
                                struct hl_error *error)
{
    uint64_t id;
    int descriptor = -1;
    if (open_package(info, error) && info->package.elf.handle &&
        dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, NULL, &id, NULL, NULL) == 0)
        descriptor = hl_extract_from_package(&info->package, id, error);
    if (descriptor < 0 && info->package.elf.path)
        hl_error_prefix(error, "%s", info->package.elf.path);
    return descriptor;
}

/* A descriptor of a file that has only this unit, or -1. */
static int extract(struct hl_debug_info *info, Dwarf_Die *skeleton, struct hl_error *error)
{
    hl_error_set(error, HL_ERROR_NOT_FOUND, HL_NO_POSITION,
                 "its .dwo files are not where it was built, and no .dwp file is beside it");
    int descriptor = extract_from_package(info, skeleton, error);
    Dwarf_Attribute folder;
    struct hl_elf dwo;
    if (descriptor < 0 && dwo_name(skeleton) &&
        hl_search_split_file(info->object,
                             dwarf_formstring(dwarf_attr(skeleton, DW_AT_comp_dir, &folder)),
                             dwo_name(skeleton), &dwo, error)) {
        descriptor = hl_extract_from_dwo(&dwo, error);
        hl_elf_close(&dwo);
    }
    return descriptor;
}

static Elf_Scn *section_of_strings(const struct hl_elf *elf)
{
    struct hl_elf_section section = {0};
    while (hl_elf_next_section(elf, &section)) {
        if (hl_dwarf_section_of(&section) == HL_DEBUG_STR)
            return section.handle;
    }
    return NULL;
}

/*
 * libdw ties a unit to its skeleton only if it opens the file itself, by the skeleton's name for
 * it. So for that one call it is shown a .debug_str in which the name is our descriptor's.
 */
static bool tie_to_skeleton(struct hl_debug_info *info, Dwarf_Die *skeleton, int descriptor,
                            Dwarf_Die *unit)
{
    enum { PATH_SIZE = sizeof("/proc/self/fd/2147483647") };
    Elf_Scn *strings = section_of_strings(&info->main.sections.elf);
    const Elf_Data *data = strings ? elf_getdata(strings, NULL) : NULL;
    if (!data)
        return false;
    const Elf_Data real = *data;
    size_t offset = (uintptr_t)dwo_name(skeleton) - (uintptr_t)real.d_buf;
    size_t size = real.d_size + PATH_SIZE;
    char *shown = offset < real.d_size
                      ? mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                      : MAP_FAILED;
    if (shown == MAP_FAILED)
        return false;
    snprintf(shown + offset, PATH_SIZE, "/proc/self/fd/%d", descriptor);
    hl_dwarf_section_show(strings, shown, real.d_size);
    bool tied = dwarf_cu_info(skeleton->cu, NULL, NULL, NULL, unit, NULL, NULL, NULL) == 0;
    hl_dwarf_section_show(strings, real.d_buf, real.d_size);
    munmap(shown, size);
    return tied && unit->addr;
}

Dwarf_Die hl_split_open(struct hl_debug_info *info, Dwarf_Die *skeleton)
{
    struct hl_error error;
    Dwarf_Die unit;
    /* Also without a file, or libdw would later open whatever has the name, even a FIFO. */
    int descriptor = extract(info, skeleton, &error);
    bool tied = tie_to_skeleton(info, skeleton, descriptor, &unit);
    if (descriptor >= 0)
        close(descriptor);
    if (tied)
        return unit;
    hl_warn(&info->object->warnings, "%s lacks types and inlined functions: %s",
            hl_base_name(info->object->identity.path),
            descriptor >= 0 ? "its .dwo files are from another build" : error.message);
    return *skeleton;
}

static bool skim_section(struct hl_dwarf_file *file, struct hl_raw_unit *unit,
                         enum hl_dwarf_section section)
{
    struct hl_cursor rest = hl_contents_at(&unit->sections->of[section], 0);
    unit->is_in_debug_types = section == HL_DEBUG_TYPES;
    while (rest.left > 0) {
        unit->bytes = hl_read_unit(&rest);
        unit->place = unit->bytes.next;
        if (!hl_skim_definitions(&file->skimmer, unit) ||
            !hl_definitions_add(&file->definitions, &file->skimmer))
            return false;
    }
    return true;
}

bool hl_split_skim(struct hl_debug_info *info, Dwarf_Die *skeleton, Dwarf_Die *unit)
{
    Dwarf *dwarf = dwarf_cu_getdwarf(unit->cu);
    hl_dwarf_list_units(dwarf);
    struct hl_dwarf_sections sections;

    Dwarf_Attribute attribute;
    uint64_t base = 0;
    dwarf_formudata(own_attribute(skeleton, DW_AT_addr_base, DW_AT_GNU_addr_base, &attribute),
                    &base);
    struct hl_raw_unit raw = {
        .sections = hl_dwarf_sections_view(&sections, dwarf, &info->main.sections.elf),
        .addresses = hl_contents_at(&info->main.sections.of[HL_DEBUG_ADDR], base),
    };
    return skim_section(&info->main, &raw, HL_DEBUG_INFO) &&
           skim_section(&info->main, &raw, HL_DEBUG_TYPES);
}
