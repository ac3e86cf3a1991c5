/* An ELF file of any class, byte order and architecture, mapped for reading. Zeroed is closed. */
#pragma once

#include <gelf.h>

#include "base/cursor.h"
#include "base/error.h"
#include "symbols/binary_id.h"

struct hl_elf {
    Elf *handle;
    GElf_Ehdr header;
    struct hl_binary_id id;
    bool swapped;
    char *path;           /* with links followed; may be NULL */
    const uint8_t *bytes; /* of a file */
    size_t size;
    void *copy; /* the bytes, when they are not a file's */
};

/* A missing file is HL_ERROR_NOT_FOUND, and a file of another kind HL_ERROR_UNSUPPORTED. */
bool hl_elf_open(struct hl_elf *elf, const char *path, struct hl_error *error);

/* Reads each part when it is first used, so the descriptor must stay open for as long. */
bool hl_elf_open_unmapped(struct hl_elf *elf, int descriptor);

/* Another handle for an open file. It fails if the path has come to name a different one. */
bool hl_elf_open_again(struct hl_elf *elf, const struct hl_elf *open, struct hl_error *error);

/* Takes over `bytes`, which come from malloc, also when it fails. */
bool hl_elf_open_bytes(struct hl_elf *elf, void *bytes, size_t size);

/* Opens the vDSO that this process was given. */
bool hl_elf_open_own_vdso(struct hl_elf *elf);

void hl_elf_close(struct hl_elf *elf);

struct hl_elf_section {
    Elf_Scn *handle;
    GElf_Shdr header;
    const char *name; /* never NULL */
};

/* Steps through the sections, starting from a zeroed one. */
bool hl_elf_next_section(const struct hl_elf *elf, struct hl_elf_section *section);

/* Finds a section that has contents in this file: debug files keep the others as empty shells. */
bool hl_elf_find_section(const struct hl_elf *elf, const char *name,
                         struct hl_elf_section *section);

/* The section's bytes as they are stored; none when the file is damaged. */
struct hl_cursor hl_elf_contents(const struct hl_elf *elf, const struct hl_elf_section *section);

/* Lets the kernel take back the memory of a part of the file. It can still be read. */
void hl_elf_release(const struct hl_elf *elf, const void *bytes, size_t size);

/* .debug_sup: the name and ID of the supplementary file. In that file itself, the name is empty. */
bool hl_elf_read_debug_sup(const struct hl_elf *elf, const char **name, struct hl_binary_id *id);

bool hl_elf_has_symbol_table(const struct hl_elf *elf);
bool hl_elf_has_dwarf(const struct hl_elf *elf);

/* Whether a machine with this `uname -m` could have run the file. True for one we do not know. */
bool hl_elf_runs_on(const struct hl_elf *elf, const char *architecture);

/* The CRC-32 of the whole file, as .gnu_debuglink gives it. */
uint32_t hl_elf_checksum(const struct hl_elf *elf);
