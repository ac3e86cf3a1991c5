/*
 * Names for addresses in binaries, kernels and JIT code. Nothing here knows of processes.
 *
 * Declaring an object costs nothing: its files are read when it is first asked something. What
 * cannot be found, or is not the build that was recorded, answers nothing and leaves a warning.
 *
 * Any thread may call anything but hl_symbols_free. Each object loads once, under a lock of its
 * own, and never changes afterwards, so lookups take no lock. Results live as long as the set.
 */
#pragma once

#include <stdint.h>

#include "base/array.h"
#include "base/error.h"
#include "base/warnings.h"
#include "symbols/binary_id.h"

/* Each may be NULL. The strings are copied. */
struct hl_symbols_options {
    const char *symfs;    /* a folder that stands for the recorded machine's root */
    const char *kallsyms; /* a copy of the recorded machine's /proc/kallsyms */
    const char *cache;    /* perf's build-ID cache; by default $PERF_BUILDID_DIR or ~/.debug */
    const char
        *architecture; /* the recorded `uname -m`; rules out files that have no recorded ID */
    bool asks_servers; /* those in $DEBUGINFOD_URLS, for what is not on this machine */
    struct hl_string_list debuginfod_caches; /* private */
};

struct hl_symbols;
struct hl_object;

/* Fails when `symfs` or `kallsyms` cannot be used. `options` may be NULL. */
struct hl_symbols *hl_symbols_new(const struct hl_symbols_options *options, struct hl_error *error);

/* Adds what went wrong so far, in an order that does not depend on who asked first. */
void hl_symbols_warnings(struct hl_symbols *symbols, struct hl_warnings *warnings);

void hl_symbols_free(struct hl_symbols *symbols);

enum hl_object_kind {
    HL_OBJECT_FILE, /* a position in these two is a file offset: address - start + pgoff */
    HL_OBJECT_VDSO,
    HL_OBJECT_JIT, /* a position in these three is the address as it was sampled */
    HL_OBJECT_KERNEL,
    HL_OBJECT_MODULE,
};

struct hl_object_identity {
    enum hl_object_kind kind;
    /*
     * As recorded. JIT: "/tmp/perf-PID.map". Kernel: "[kernel.kallsyms]_text", which ends in the
     * symbol that was at `address`. Module: "[ext4]" or the path of its .ko file.
     */
    const char *path;
    struct hl_binary_id id;
    uint64_t address;         /* kernel: its mapping's pgoff, or 0; module: its mapping's start */
    struct hl_object *kernel; /* module: the kernel that loaded it, or NULL */
};

/* The same identity gives the same object. NULL only when memory runs out. */
struct hl_object *hl_symbols_object(struct hl_symbols *symbols,
                                    const struct hl_object_identity *identity,
                                    struct hl_error *error);

/* As it was recorded. */
const char *hl_object_path(const struct hl_object *object);

/* Converts a position to the address that the object's symbols and debug information use. */
bool hl_object_address(struct hl_object *object, uint64_t position, uint64_t *address);

struct hl_symbol {
    uint64_t address;
    uint64_t size;
    const char *name; /* as the linker has it: see symbols/demangle.h */
    uint8_t type;     /* STT_FUNC, STT_OBJECT, ... */
    uint8_t binding;  /* STB_GLOBAL, ... */
    bool stretched;   /* it has no size of its own, and is taken to reach the next symbol */
    uint32_t outer;   /* private */
};

/* The function or variable that covers an address, or NULL. One symbol has one pointer. */
const struct hl_symbol *hl_object_symbol(struct hl_object *object, uint64_t address);

/* The two steps above in one. */
const struct hl_symbol *hl_object_symbol_at(struct hl_object *object, uint64_t position);

/* Whether an address is in the global offset table. */
bool hl_object_is_got(struct hl_object *object, uint64_t address);

/* Every symbol, by rising address. */
const struct hl_symbol *hl_object_symbols(struct hl_object *object, size_t *count);

/* Where a whole file lay in a process. */
struct hl_image {
    uint64_t bias;  /* a sampled address less this is the object's address */
    uint64_t start; /* of the first segment, as sampled */
    uint64_t end;   /* of the last; a large .bss reaches far into the next, anonymous, mapping */
};

/*
 * Works the image out from one of the file's mappings, reading only the file's headers. Give it the
 * executable mapping: with lld and mold, a small one of another kind can fit several segments.
 */
bool hl_object_image(struct hl_object *object, uint64_t start, uint64_t length,
                     uint64_t file_offset, bool executable, struct hl_image *image);
