/* The inside of an object, shared by the files that load it. Private to this module. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

#include "base/warnings.h"
#include "symbols/elf/data_sections.h"
#include "symbols/elf/go_table.h"
#include "symbols/elf/segments.h"
#include "symbols/elf/symbol_section.h"
#include "symbols/identity.h"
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
    struct hl_go_table go_table;
    struct hl_kernel_modules modules;
    const struct hl_symbol_table *table; /* its own, or its kernel's for it; NULL without any */
    uint64_t shift;                      /* from a sampled address to the table's */
    struct hl_debug_info *debug_info;
    struct hl_elf_code *_Atomic code;

    bool missing;    /* no file was found */
    bool unverified; /* a file is used, and no build ID shows that it is the right one */
    bool stripped;   /* it has names only for what it exports */
    atomic_bool had_unnamed_code;
    struct hl_warnings warnings;
    struct hl_arena arena;
};
