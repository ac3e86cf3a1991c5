#include "symbols/elf/file.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "symbols/dwarf/forms.h"

static void set_version(void)
{
    elf_version(EV_CURRENT);
}

/* libelf keeps the version in a global, which threads must not race to set. */
static void start_libelf(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_version);
}

static bool read_header(struct hl_elf *elf)
{
    if (!elf->handle || !gelf_getehdr(elf->handle, &elf->header))
        return false;
    bool host_is_little = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
    elf->swapped = (elf->header.e_ident[EI_DATA] == ELFDATA2LSB) != host_is_little;

    const void *id;
    ssize_t id_size = dwelf_elf_gnu_build_id(elf->handle, &id);
    if (id_size > 0)
        elf->id = hl_binary_id_make(id, (size_t)id_size);
    const char *name;
    struct hl_binary_id checksum;
    if (id_size <= 0 && hl_elf_read_debug_sup(elf, &name, &checksum) && name[0] == '\0')
        elf->id = checksum;
    return true;
}

static bool starts_like_elf(int descriptor)
{
    char magic[SELFMAG];
    return pread(descriptor, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
}

bool hl_elf_open(struct hl_elf *elf, const char *path, struct hl_error *error)
{
    *elf = (struct hl_elf){0};
    int descriptor = hl_open_regular(path, NULL, error);
    if (descriptor < 0)
        return false;
    if (!starts_like_elf(descriptor)) {
        close(descriptor);
        return hl_fail(error, HL_ERROR_UNSUPPORTED, "%s is not an ELF file", path);
    }

    start_libelf();
    elf->handle = elf_begin(descriptor, ELF_C_READ_MMAP, NULL);
    /* A recording can name more files than a process may keep open. */
    bool usable = read_header(elf) && elf_cntl(elf->handle, ELF_C_FDREAD) == 0;
    elf->bytes = usable ? (const uint8_t *)elf_rawfile(elf->handle, &elf->size) : NULL;
    close(descriptor);
    elf->path = realpath(path, NULL);
    if (usable)
        return true;
    hl_elf_close(elf);
    return hl_fail(error, HL_ERROR_INPUT, "%s is damaged: its ELF header cannot be read", path);
}

bool hl_elf_open_unmapped(struct hl_elf *elf, int descriptor)
{
    start_libelf();
    *elf = (struct hl_elf){.handle = elf_begin(descriptor, ELF_C_READ, NULL)};
    if (read_header(elf))
        return true;
    hl_elf_close(elf);
    return false;
}

bool hl_elf_open_again(struct hl_elf *elf, const struct hl_elf *open, struct hl_error *error)
{
    if (!open->path)
        return hl_fail(error, HL_ERROR_NOT_FOUND, "it is not in a file");
    if (!hl_elf_open(elf, open->path, error))
        return false;
    if (elf->size == open->size &&
        memcmp(elf->id.bytes, open->id.bytes, sizeof(elf->id.bytes)) == 0)
        return true;
    hl_elf_close(elf);
    return hl_fail(error, HL_ERROR_INPUT, "%s changed while it was being read", open->path);
}

bool hl_elf_open_bytes(struct hl_elf *elf, void *bytes, size_t size)
{
    start_libelf();
    *elf = (struct hl_elf){.copy = bytes, .handle = elf_memory(bytes, size)};
    if (read_header(elf))
        return true;
    hl_elf_close(elf);
    return false;
}

bool hl_elf_open_own_vdso(struct hl_elf *elf)
{
    *elf = (struct hl_elf){0};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the kernel passes the address as a number
    const ElfW(Ehdr) *image = (const void *)getauxval(AT_SYSINFO_EHDR);
    if (!image)
        return false;
    /* The section headers come last. */
    size_t size = image->e_shoff + (size_t)image->e_shnum * image->e_shentsize;
    void *copy = malloc(size);
    return copy && hl_elf_open_bytes(elf, memcpy(copy, image, size), size);
}

void hl_elf_close(struct hl_elf *elf)
{
    elf_end(elf->handle);
    free(elf->path);
    free(elf->copy);
    *elf = (struct hl_elf){0};
}

bool hl_elf_next_section(const struct hl_elf *elf, struct hl_elf_section *section)
{
    size_t names;
    section->handle = elf_nextscn(elf->handle, section->handle);
    if (!section->handle || !gelf_getshdr(section->handle, &section->header) ||
        elf_getshdrstrndx(elf->handle, &names) != 0)
        return false;
    const char *name = elf_strptr(elf->handle, names, section->header.sh_name);
    section->name = name ? name : "";
    return true;
}

bool hl_elf_find_section(const struct hl_elf *elf, const char *name, struct hl_elf_section *section)
{
    *section = (struct hl_elf_section){0};
    while (hl_elf_next_section(elf, section)) {
        if (section->header.sh_type != SHT_NOBITS && strcmp(section->name, name) == 0)
            return true;
    }
    return false;
}

struct hl_cursor hl_elf_contents(const struct hl_elf *elf, const struct hl_elf_section *section)
{
    const Elf_Data *data = elf_rawdata(section->handle, NULL);
    if (!data || !data->d_buf)
        return hl_cursor_over(NULL, 0, elf->swapped);
    return hl_cursor_over(data->d_buf, data->d_size, elf->swapped);
}

void hl_elf_release(const struct hl_elf *elf, const void *bytes, size_t size)
{
    /* The kernel maps the neighbours of a page with it. */
    enum { MARGIN = 2 << 20, SMALLEST_RELEASE = 4096 };
    size_t offset = (uintptr_t)bytes - (uintptr_t)elf->bytes;
    /* Where libelf could not map the file, it has read it to a place that is not page-aligned. */
    if (offset >= elf->size || (uintptr_t)elf->bytes % (size_t)getpagesize() != 0)
        return;
    size_t start = offset / MARGIN * MARGIN;
    size_t end = HL_MIN(((offset + size) / MARGIN + 1) * MARGIN, elf->size);
    if (size >= SMALLEST_RELEASE)
        madvise((void *)(elf->bytes + start), end - start, MADV_DONTNEED);
}

bool hl_elf_read_debug_sup(const struct hl_elf *elf, const char **name, struct hl_binary_id *id)
{
    struct hl_elf_section section;
    if (!hl_elf_find_section(elf, ".debug_sup", &section))
        return false;
    struct hl_cursor link = hl_elf_contents(elf, &section);
    hl_cursor_bytes(&link, 3); /* the version, and whether this is the supplementary file */
    *name = hl_read_string(&link);
    struct hl_cursor checksum = hl_cursor_part(&link, hl_read_uleb128(&link));
    *id = hl_binary_id_make(checksum.next, checksum.left);
    return !link.overrun;
}

bool hl_elf_has_symbol_table(const struct hl_elf *elf)
{
    struct hl_elf_section section;
    return hl_elf_find_section(elf, ".symtab", &section);
}

bool hl_elf_has_dwarf(const struct hl_elf *elf)
{
    struct hl_elf_section section;
    return hl_elf_find_section(elf, ".debug_info", &section) ||
           hl_elf_find_section(elf, ".zdebug_info", &section);
}

bool hl_elf_runs_on(const struct hl_elf *elf, const char *architecture)
{
    static const struct {
        const char *prefix;
        unsigned machines[2];
    } families[] = {
        {"x86", {EM_X86_64, EM_386}},    {"i386", {EM_386, EM_386}},
        {"i686", {EM_386, EM_386}},      {"aarch64", {EM_AARCH64, EM_ARM}},
        {"arm64", {EM_AARCH64, EM_ARM}}, {"arm", {EM_ARM, EM_ARM}},
        {"ppc", {EM_PPC64, EM_PPC}},     {"s390", {EM_S390, EM_S390}},
        {"riscv", {EM_RISCV, EM_RISCV}}, {"mips", {EM_MIPS, EM_MIPS}},
    };
    for (size_t i = 0; architecture && i < HL_COUNT(families); i++) {
        if (hl_starts_with(architecture, families[i].prefix))
            return elf->header.e_machine == families[i].machines[0] ||
                   elf->header.e_machine == families[i].machines[1];
    }
    return true;
}

uint32_t hl_elf_checksum(const struct hl_elf *elf)
{
    uint32_t remainders[256];
    for (uint32_t byte = 0; byte < HL_COUNT(remainders); byte++) {
        remainders[byte] = byte;
        for (int bit = 0; bit < 8; bit++)
            remainders[byte] = (remainders[byte] >> 1) ^ (remainders[byte] & 1 ? 0xedb88320 : 0);
    }
    size_t size = 0;
    const uint8_t *bytes = (const uint8_t *)elf_rawfile(elf->handle, &size);
    uint32_t sum = UINT32_MAX;
    for (size_t i = 0; bytes && i < size; i++)
        sum = remainders[(sum ^ bytes[i]) & 0xff] ^ (sum >> 8);
    return ~sum;
}
