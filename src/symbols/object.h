/* The inside of an object, shared by the files that load it. Private to this module. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "symbols/elf/data_sections.h"
#include "symbols/elf/segments.h"
#include "symbols/elf/symbol_section.h"
#include "symbols/kallsyms.h"

enum hl_object_stage {
    HL_OBJECT_DECLARED,
    HL_OBJECT_OPENED, /* `binary` and `segments` are final */
    HL_OBJECT_LOADED, /* so is everything else, but for `debug_info` and `warnings` */
};

struct hl_object {
    struct hl_object_identity identity;
    const struct hl_symbols_options *options; /* `symfs` is "" rather than NULL */
    pthread_mutex_t lock;
    _Atomic enum hl_object_stage stage;

    struct hl_elf binary; /* or its debug file, when that is all there is */
    struct hl_segments segments;
    struct hl_elf symbol_file; /* open when the binary is stripped */
    struct hl_buffer text;     /* kallsyms or a JIT map */
    struct hl_elf_symbols own;
    struct hl_got got;
    struct hl_kernel_modules modules;
    const struct hl_symbol_table *table; /* its own, or its kernel's for it; NULL without any */
    uint64_t shift;                      /* from a sampled address to the table's */
    struct hl_debug_info *debug_info;
    struct hl_elf_code *_Atomic code;

    bool missing;    /* no file was found */
    bool unverified; /* a file is used, and no build ID shows that it is the right one */
    struct hl_warnings warnings;
    struct hl_arena arena;
};

void hl_object_load(struct hl_object *object);

/* Fills in `own` from the binary and its debug file. False when memory runs out. */
bool hl_object_read_elf_symbols(struct hl_object *object);

/* Reads a text file that a recording named into `text`. A missing one leaves no warning. */
bool hl_object_read_text(struct hl_object *object, const char *path);

/* The demangled name of the symbol at an address, or NULL. Takes the lock. */
const char *hl_object_function(struct hl_object *object, uint64_t address);

void hl_object_free(struct hl_object *object);
