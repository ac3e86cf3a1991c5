#include "workload.h"

#include <gelf.h>
#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/map.h"
#include "perfdata/records.h"
#include "sample/data_source.h"
#include "symbols/symbols.h"

enum { ADDRESSES_PER_FUNCTION = 5, CONTENDED_LINES = 48 };

#define LEVEL(flag, number)                                                       \
    (HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, HL_LEVEL_FLAG_HIT | HL_LEVEL_FLAG_##flag) | \
     HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, HL_LEVEL_NUMBER_##number))
#define SNOOP(kind) HL_SOURCE(HL_SOURCE_SNOOP, HL_SNOOP_##kind)
#define REMOTE HL_SOURCE(HL_SOURCE_REMOTE, 1)

struct outcome {
    unsigned per_mille;
    unsigned latency;
    uint64_t source;
};

static const struct outcome plain_loads[] = {
    {380, 7, LEVEL(L1, L1) | SNOOP(NONE)},
    {140, 60, LEVEL(FILL_BUFFER, FILL_BUFFER) | SNOOP(NONE)},
    {160, 18, LEVEL(L2, L2) | SNOOP(NONE)},
    {140, 70, LEVEL(L3, L3) | SNOOP(NONE)},
    {20, 95, LEVEL(L3, L3) | SNOOP(HIT)},
    {110, 240, LEVEL(LOCAL_RAM, RAM) | SNOOP(MISS)},
    {40, 390, LEVEL(REMOTE_RAM_1, RAM) | SNOOP(MISS) | REMOTE},
    {10, 320, LEVEL(REMOTE_CACHE_1, ANY_CACHE) | SNOOP(HIT) | REMOTE},
};

static const struct outcome contended_loads[] = {
    {300, 7, LEVEL(L1, L1) | SNOOP(NONE)},
    {500, 130, LEVEL(L3, L3) | SNOOP(HIT_MODIFIED)},
    {200, 420, LEVEL(REMOTE_CACHE_1, ANY_CACHE) | SNOOP(HIT_MODIFIED) | REMOTE},
};

static const struct outcome stores[] = {
    {850, 0, LEVEL(L1, L1) | SNOOP(NOT_AVAILABLE)},
    {150, 0,
     HL_SOURCE(HL_SOURCE_LEVEL_FLAGS, HL_LEVEL_FLAG_MISS | HL_LEVEL_FLAG_L1) |
         HL_SOURCE(HL_SOURCE_LEVEL_NUMBER, HL_LEVEL_NUMBER_L1) | SNOOP(NOT_AVAILABLE)},
};

static uint64_t below(struct workload *workload, uint64_t limit)
{
    workload->seed++;
    return hl_hash_mix(hl_hash_mix(hl_hash_mix(0, workload->seed), 1), 2) % limit;
}

static double uniform(struct workload *workload)
{
    return ((double)below(workload, 1 << 30) + 0.5) / (1 << 30);
}

/* Zipf's law: rank n comes about 1/n as often as the first. */
static size_t ranked(struct workload *workload, size_t count)
{
    return (size_t)pow((double)count + 1, uniform(workload)) - 1;
}

static bool load_segments(struct workload *workload, size_t binary, struct hl_error *error)
{
    int descriptor = hl_open_regular(workload->paths[binary], NULL, error);
    if (descriptor < 0)
        return false;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, NULL);
    GElf_Phdr header;
    bool added = true;
    for (int i = 0; added && gelf_getphdr(elf, i, &header); i++) {
        uint32_t protection = HL_PROTECTION_READ |
                              (header.p_flags & PF_W ? HL_PROTECTION_WRITE : 0) |
                              (header.p_flags & PF_X ? HL_PROTECTION_EXECUTE : 0);
        if (header.p_type == PT_LOAD)
            added = hl_array_push(&workload->segments,
                                  (struct segment){binary, header.p_vaddr, header.p_memsz,
                                                   header.p_offset, protection});
    }
    elf_end(elf);
    close(descriptor);
    return added || hl_fail_memory(error);
}

static bool load_symbols(struct workload *workload, size_t binary, struct hl_symbols *set,
                         struct hl_error *error)
{
    const struct hl_object_identity identity = {HL_OBJECT_FILE, workload->paths[binary]};
    struct hl_object *object = hl_symbols_object(set, &identity, error);
    size_t count = 0;
    const struct hl_symbol *symbols = object ? hl_object_symbols(object, &count) : NULL;
    for (size_t i = 0; i < count; i++) {
        const struct hl_symbol *symbol = &symbols[i];
        bool added = symbol->type != STT_OBJECT ||
                     hl_array_push(&workload->globals, (struct location){binary, symbol->address});
        bool is_code = symbol->type == STT_FUNC && !symbol->stretched && symbol->size >= 32;
        for (uint64_t part = 0; is_code && added && part < ADDRESSES_PER_FUNCTION; part++) {
            uint64_t address = symbol->address + part * symbol->size / ADDRESSES_PER_FUNCTION;
            added = hl_array_push(&workload->code, (struct location){binary, address});
        }
        if (!added)
            return hl_fail_memory(error);
    }
    return object;
}

bool workload_load(struct workload *workload, struct hl_error *error)
{
    struct hl_symbols *set = hl_symbols_new(NULL, error);
    bool loaded = set;
    for (size_t i = 0; loaded && i < workload->binary_count; i++)
        loaded = load_segments(workload, i, error) && load_symbols(workload, i, set, error);
    if (set)
        hl_symbols_free(set);
    if (!loaded)
        return false;
    if (workload->code.count < CODE_ADDRESSES || workload->globals.count == 0)
        return hl_fail(error, HL_ERROR_USAGE, "these binaries have too few symbols; name more");

    for (size_t i = 0; i < CODE_ADDRESSES; i++) {
        struct location *other =
            &workload->code.items[i + below(workload, workload->code.count - i)];
        struct location chosen = *other;
        *other = workload->code.items[i];
        workload->code.items[i] = chosen;
    }
    return true;
}

void workload_free(struct workload *workload)
{
    hl_array_free(&workload->segments);
    hl_array_free(&workload->code);
    hl_array_free(&workload->globals);
}

uint32_t pid_of(unsigned process)
{
    return 4100 + 100 * process;
}

uint64_t binary_base(unsigned process, size_t binary)
{
    return UINT64_C(0x7f1000000000) + UINT64_C(0x1234567000) * process +
           UINT64_C(0x3a51000) * binary;
}

uint64_t heap_base(unsigned process)
{
    return UINT64_C(0x560000000000) + UINT64_C(0x2345678000) * process;
}

uint64_t stack_base(unsigned process, unsigned thread)
{
    return binary_base(process, MOST_BINARIES) + UINT64_C(2) * STACK_SIZE * thread;
}

static uint64_t data_address(struct workload *workload, unsigned process, unsigned thread,
                             bool contended)
{
    if (contended) {
        /* The threads of a process have a word each, but on odd lines all use the same. */
        uint64_t line = ranked(workload, CONTENDED_LINES);
        return heap_base(process) + line * LINE_SIZE + (line % 2 ? 0 : UINT64_C(8) * thread);
    }
    uint64_t kind = below(workload, 100);
    if (kind < 12)
        return stack_base(process, thread) + STACK_SIZE - 8 * (1 + ranked(workload, 4096));
    if (kind < 20) {
        struct location global = workload->globals.items[ranked(workload, workload->globals.count)];
        return binary_base(process, global.binary) + global.address;
    }
    /* Each thread has its own part of the heap: some of it hot, and the rest swept evenly. */
    size_t own_lines = (HEAP_LINES - CONTENDED_LINES) / THREADS_PER_PROCESS;
    uint64_t line = kind < 60 ? ranked(workload, own_lines) * 40503 : below(workload, own_lines);
    line = CONTENDED_LINES + thread * own_lines + line % own_lines;
    return heap_base(process) + line * LINE_SIZE + 8 * below(workload, 8);
}

static void choose_outcome(struct workload *workload, const struct outcome *outcome, unsigned op,
                           struct hl_sample *sample)
{
    for (uint64_t lot = below(workload, 1000); lot >= outcome->per_mille; outcome++)
        lot -= outcome->per_mille;
    unsigned tlb =
        below(workload, 20) ? HL_TLB_HIT | HL_TLB_L1 | HL_TLB_L2 : HL_TLB_MISS | HL_TLB_L2;
    sample->data_src = outcome->source | HL_SOURCE(HL_SOURCE_OP, op) |
                       HL_SOURCE(HL_SOURCE_TLB, tlb) |
                       HL_SOURCE(HL_SOURCE_BLOCKED, HL_BLOCKED_NOT_AVAILABLE);
    /* A Pareto tail above the level's usual latency. */
    sample->weight = (uint64_t)(outcome->latency * pow(uniform(workload), -1 / 3.0));
}

bool workload_sample(struct workload *workload, unsigned cpu, struct hl_sample *sample)
{
    /* Two threads take turns on each CPU. */
    unsigned process = cpu % PROCESSES;
    unsigned thread = cpu / PROCESSES * 2 + (unsigned)below(workload, 2);
    struct location code = workload->code.items[ranked(workload, CODE_ADDRESSES)];
    bool is_store = below(workload, 4) == 0;
    bool contended = below(workload, 100) < 2;
    *sample = (struct hl_sample){
        .ip = binary_base(process, code.binary) + code.address,
        .pid = pid_of(process),
        .tid = pid_of(process) + thread,
        .addr = data_address(workload, process, thread, contended),
        .cpu = cpu,
        .misc = HL_MODE_USER | HL_MISC_EXACT_IP,
        .period = 2000 + below(workload, 1000),
    };
    const struct outcome *loads = contended ? contended_loads : plain_loads;
    choose_outcome(workload, is_store ? stores : loads, is_store ? HL_OP_STORE : HL_OP_LOAD,
                   sample);
    return is_store;
}
