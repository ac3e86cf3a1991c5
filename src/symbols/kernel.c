#include "symbols/kernel.h"

#include "base/file.h"
#include "base/text.h"
#include "symbols/file_symbols.h"
#include "symbols/search.h"

enum { LARGEST_NOTES = 1 << 20, LONGEST_MODULE_NAME = 64, SMALLEST_PAGE = 4096 };

/* The symbol whose address the recorder noted. */
static const char *anchor_name(const struct hl_object *kernel)
{
    const char *bracket = strrchr(kernel->identity.path, ']');
    return bracket && bracket[1] != '\0' ? bracket + 1 : "_text";
}

static void use_table(struct hl_object *kernel, uint64_t anchor_address)
{
    kernel->table = &kernel->own.placed;
    if (anchor_address != 0 && kernel->identity.address != 0)
        kernel->shift = anchor_address - kernel->identity.address;
    else
        hl_warn(&kernel->warnings,
                "the %s not give the address of %s, so kernel symbols are right only if the "
                "kernel lay at the same place both times",
                anchor_address == 0 ? "kernel's symbols do" : "recording does",
                anchor_name(kernel));
}

/* Leaves the kernel without a table when the text gives no addresses. */
static bool parse_kallsyms(struct hl_object *kernel)
{
    uint64_t anchor_address;
    hl_kernel_modules_free(&kernel->modules);
    if (!hl_kallsyms_parse(&kernel->text, &kernel->own.placed, &kernel->modules,
                           anchor_name(kernel), &anchor_address))
        return false;
    if (kernel->own.placed.count > 0)
        use_table(kernel, anchor_address);
    return true;
}

static bool load_given_kallsyms(struct hl_object *kernel)
{
    const char *path = kernel->options->kallsyms;
    struct hl_error error;
    if (!hl_read_file(path, HL_LARGEST_SYMBOL_LIST, &kernel->text, &error)) {
        hl_warn(&kernel->warnings, "no kernel symbols: %s", error.message);
        return true;
    }
    if (!parse_kallsyms(kernel))
        return false;
    if (!kernel->table)
        hl_warn(&kernel->warnings,
                "no kernel symbols: %s gives no addresses; copy /proc/kallsyms as root", path);
    return true;
}

static bool is_running_here(const struct hl_object *kernel)
{
    struct hl_buffer notes = {0};
    struct hl_error ignored;
    struct hl_binary_id running = {0};
    if (hl_read_file("/sys/kernel/notes", LARGEST_NOTES, &notes, &ignored))
        running = hl_binary_id_from_notes(notes.data, notes.size);
    hl_buffer_free(&notes);
    return hl_binary_id_matches(&kernel->identity.id, &running);
}

/* Looks in the section itself, since the anchor has aliases that the table keeps instead. */
static uint64_t find_in_vmlinux(const struct hl_elf *vmlinux, const char *wanted)
{
    struct hl_elf_section section;
    struct hl_symbol_section symbols;
    if (!hl_elf_find_section(vmlinux, ".symtab", &section) ||
        !hl_symbol_section_open(&symbols, vmlinux, section.handle))
        return 0;
    for (size_t i = 0; i < symbols.count; i++) {
        GElf_Sym entry;
        const char *name = hl_symbol_section_get(&symbols, i, &entry);
        if (name && strcmp(name, wanted) == 0)
            return entry.st_value;
    }
    return 0;
}

static bool load_vmlinux(struct hl_object *kernel)
{
    kernel->table = NULL;
    kernel->own.placed.count = 0;
    if (!hl_file_symbols_load(kernel))
        return false;
    const struct hl_elf *file = kernel->symbol_file.handle ? &kernel->symbol_file : &kernel->binary;
    use_table(kernel, find_in_vmlinux(file, anchor_name(kernel)));
    return true;
}

static void explain_absence(struct hl_object *kernel, bool running_here)
{
    if (running_here)
        hl_warn(&kernel->warnings, "no kernel symbols: /proc/kallsyms hides its addresses from "
                                   "this user; pass --kallsyms with a copy made as root");
    else
        hl_warn(&kernel->warnings,
                "no kernel symbols: %s; pass --kallsyms with a copy of the recorded machine's "
                "/proc/kallsyms",
                kernel->identity.id.size > 0 ? "the recording is from another kernel"
                                             : "the recording has no build ID for its kernel");
}

bool hl_kernel_load(struct hl_object *kernel)
{
    if (kernel->options->kallsyms)
        return load_given_kallsyms(kernel);

    bool running_here = is_running_here(kernel);
    if (running_here && hl_search_read_text(kernel, "/proc/kallsyms") && !parse_kallsyms(kernel))
        return false;
    if (!kernel->table && hl_search_cached_kallsyms(kernel) && !parse_kallsyms(kernel))
        return false;
    /* A vmlinux is better, having sizes and source lines, but kallsyms still gives the modules. */
    if (hl_search_binary(kernel) && !load_vmlinux(kernel))
        return false;
    if (!kernel->table)
        explain_absence(kernel, running_here);
    return true;
}

/* "[snd_hda]" and "/lib/modules/.../snd-hda.ko.xz" are both snd_hda. */
static const struct hl_symbol_table *find_listed(const struct hl_object *kernel, const char *path)
{
    char name[LONGEST_MODULE_NAME];
    const char *base = hl_base_name(path);
    base += base[0] == '[';
    size_t length = HL_MIN(strcspn(base, ".]"), sizeof(name));
    for (size_t i = 0; i < length; i++)
        name[i] = (char)(base[i] == '-' ? '_' : base[i]);
    uint32_t number = hl_names_find(&kernel->modules.names, name, length);
    return number < kernel->modules.tables.count ? &kernel->modules.tables.items[number] : NULL;
}

/* Modules move at every boot, each on its own, so a list from another boot is of no use. */
static bool starts_at(const struct hl_symbol_table *table, uint64_t start)
{
    for (size_t i = 0; i < table->count; i++) {
        if (table->items[i].address - start < SMALLEST_PAGE)
            return true;
    }
    return false;
}

bool hl_kernel_module_load(struct hl_object *module)
{
    struct hl_object *kernel = module->identity.kernel;
    if (kernel) {
        const struct hl_symbol_table *listed =
            kernel->table ? find_listed(kernel, module->identity.path) : NULL;
        if (listed && starts_at(listed, module->identity.address)) {
            module->table = listed;
            return true;
        }
    }
    if (!hl_search_binary(module))
        return true;
    module->shift = -module->identity.address;
    return hl_file_symbols_load(module);
}
