/* What was mapped into an address space, and what kind of thing each recorded name stands for. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"

enum hl_backing_kind {
    HL_BACKING_FILE,
    HL_BACKING_ANONYMOUS, /* System V segments and huge pages too */
    HL_BACKING_HEAP,
    HL_BACKING_STACK,
    HL_BACKING_VDSO,
    HL_BACKING_JIT, /* executable memory without a file; `path` is the process's symbol map */
    HL_BACKING_KERNEL,
    HL_BACKING_MODULE,
    HL_BACKING_KERNEL_CODE, /* made at run time, such as a BPF program; `name` is its symbol */
};

enum { HL_BACKING_ID_SIZE = 20 };

/* What is behind a mapping. All mappings of one file have the same. */
struct hl_backing {
    enum hl_backing_kind kind;
    uint32_t index; /* counts from 0 within a history */
    const char *path;
    const char *name; /* perf's short name: "libc.so.6", "anon", "[ext4]" */
    uint64_t device;  /* these two are 0 when not recorded */
    uint64_t inode;
    uint8_t build_id[HL_BACKING_ID_SIZE];
    uint8_t build_id_size; /* 0 when the mapping's own record had none */
    uint64_t address; /* kernel: of the symbol that ends `path`; module: its start; JIT: the PID */
};

/* A mapping as it was made. Later ones may hide parts of it, but never change it. */
struct hl_mapping {
    uint64_t start;
    uint64_t last;        /* inclusive, because the kernel's can reach the top of memory */
    uint64_t position;    /* of `start`; see hl_mapping_position */
    uint64_t file_offset; /* as recorded */
    const struct hl_backing *backing;
    uint64_t time;
    uint32_t moment; /* the first at which it exists */
    uint32_t index;  /* counts from 0 within a history */
    uint32_t tid;    /* of the thread that made it */
    bool executable;
    bool common; /* others who map its backing get the same memory, not a copy */
};

/* An offset for a file or the vDSO. Everything else keeps its addresses. */
static inline uint64_t hl_mapping_position(const struct hl_mapping *mapping, uint64_t address)
{
    return address - mapping->start + mapping->position;
}

static inline bool hl_backing_has_offsets(enum hl_backing_kind kind)
{
    return kind == HL_BACKING_FILE || kind == HL_BACKING_VDSO;
}

enum hl_backing_kind hl_user_backing_kind(const char *path, bool executable, bool anonymous);

/* False for names that describe no code of their own, such as entry trampolines. */
bool hl_kernel_backing_kind(const char *path, enum hl_backing_kind *kind);

/* NULL when memory runs out. The result may point into `path`. */
const char *hl_backing_name(enum hl_backing_kind kind, const char *path, struct hl_arena *arena);
