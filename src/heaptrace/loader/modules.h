/* The modules that were loaded with the program, and which of them holds an address. */
#pragma once

#include "heaptrace/loader/dynamic.h"

enum hl_module_role {
    HL_MODULE_LIBRARY,
    HL_MODULE_PROGRAM,
    HL_MODULE_RUNTIME,   /* libc and the like, which allocate on behalf of their callers */
    HL_MODULE_ALLOCATOR, /* a library other than libc that has its own heap */
};

struct hl_module {
    uintptr_t bias;
    uintptr_t start; /* of its code */
    uintptr_t end;
    const uint8_t *frame_index; /* .eh_frame_hdr, or NULL */
    enum hl_module_role role;
};

struct hl_dynamic hl_dynamic_of(const struct dl_phdr_info *module);

/* Call once, before anything else here. Gives the program's own module. */
const struct hl_module *hl_modules_list(bool *program_defines_malloc);

/* Takes no lock. Before glibc 2.35, and with musl, it does not find what dlopen has loaded. */
bool hl_module_at(uintptr_t address, struct hl_module *module);
