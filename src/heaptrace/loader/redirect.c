#include "heaptrace/loader/redirect.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/map.h"
#include "heaptrace/loader/libc.h"
#include "heaptrace/loader/modules.h"

enum { FILTER_BITS = 12, PPC64_LOCAL_ENTRY = 0xe0 };

extern struct hl_hook __start_hl_hooks[] __attribute__((visibility("hidden")));
extern struct hl_hook __stop_hl_hooks[] __attribute__((visibility("hidden")));

struct redirection {
    size_t page_size;
    size_t modules_seen;
    bool failed;
    uint8_t may_be_hooked[(1 << FILTER_BITS) / 8]; /* by the hash of an address */
    /* The pages that are writable for now. */
    uintptr_t start;
    size_t size;
    int protection;
};

static void protect_again(struct redirection *work)
{
    if (work->size > 0)
        syscall(SYS_mprotect, work->start, work->size, work->protection);
    work->size = 0;
}

static bool unprotect(struct redirection *work, uintptr_t start, uintptr_t end, int protection)
{
    protect_again(work);
    if (syscall(SYS_mprotect, start, end - start, protection | PROT_WRITE) != 0) {
        work->failed = true;
        return false;
    }
    work->start = start;
    work->size = end - start;
    work->protection = protection;
    return true;
}

static const ElfW(Phdr) *
    segment_at(const struct dl_phdr_info *module, uint32_t type, uintptr_t address)
{
    for (size_t index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];
        if (segment->p_type == type &&
            address - module->dlpi_addr - segment->p_vaddr < segment->p_memsz)
            return segment;
    }
    return NULL;
}

/* Whole segments change, so that the program's mappings are not split. */
static bool make_writable(struct redirection *work, const struct dl_phdr_info *module, void *place)
{
    uintptr_t address = (uintptr_t)place, page_mask = ~(uintptr_t)(work->page_size - 1);
    if (address - work->start < work->size)
        return true;
    const ElfW(Phdr) *relro = segment_at(module, PT_GNU_RELRO, address);
    const ElfW(Phdr) *segment = relro ? relro : segment_at(module, PT_LOAD, address);
    if (!segment)
        return false;
    uintptr_t start = module->dlpi_addr + segment->p_vaddr, end = start + segment->p_memsz;
    if (relro)
        return address >= (end & page_mask) ||
               unprotect(work, start & page_mask, end & page_mask, PROT_READ);
    return (segment->p_flags & PF_W) ||
           unprotect(work, start & page_mask, end,
                     PROT_READ | (segment->p_flags & PF_X ? PROT_EXEC : 0));
}

/* Aliases share the first hook, so that their addresses stay equal. */
static void *replacement_for(const void *function)
{
    for (const struct hl_hook *hook = __start_hl_hooks; hook < __stop_hl_hooks; hook++) {
        if (*hook->original == function)
            return hook->replacement;
    }
    return NULL;
}

const struct hl_hook *hl_hook_at(const void *address)
{
    for (const struct hl_hook *hook = __start_hl_hooks; hook < __stop_hl_hooks; hook++) {
        if (hook->replacement == address && *hook->original)
            return hook;
    }
    return NULL;
}

static void choose_definitions(const struct hl_dynamic *dynamic, void **chosen)
{
    bool is_libc = hl_is_libc(dynamic);
    bool is_runtime = is_libc || hl_dynamic_find(dynamic, "__cxa_throw");
    for (struct hl_hook *hook = __start_hl_hooks; hook < __stop_hl_hooks; hook++, chosen++) {
        bool is_wanted = !hook->is_settled && (is_libc || hook->rule != HL_IN_LIBC);
        *chosen = is_wanted ? hl_dynamic_find(dynamic, hook->name) : NULL;
        hook->is_settled |= *chosen != NULL;
        if (is_runtime && hook->rule == HL_UNLESS_RUNTIME)
            *chosen = NULL;
        if (*chosen)
            *hook->original = *chosen;
    }
}

static void redirect_symbol(struct redirection *work, const struct dl_phdr_info *module,
                            const struct hl_dynamic *dynamic, const struct hl_hook *hook)
{
    uintptr_t function = (uintptr_t)*hook->original;
    size_t bit = hl_hash_slot(function, FILTER_BITS);
    work->may_be_hooked[bit / 8] |= (uint8_t)(1 << bit % 8);
    for (ElfW(Sym) *symbol = NULL; (symbol = hl_dynamic_next(dynamic, hook->name, symbol));) {
        if (dynamic->bias + symbol->st_value != function || !make_writable(work, module, symbol))
            continue;
        symbol->st_value = (uintptr_t)replacement_for(*hook->original) - dynamic->bias;
#ifdef __powerpc64__
        symbol->st_other &= ~PPC64_LOCAL_ENTRY; /* the hook has a table of contents of its own */
#endif
    }
}

static int redirect_symbols(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct redirection *work = context;
    if (work->modules_seen++ == 0)
        return 0;
    struct hl_dynamic dynamic = hl_dynamic_of(module);
    size_t count = (size_t)(__stop_hl_hooks - __start_hl_hooks);
    void **chosen = __builtin_alloca(count * sizeof(*chosen));
    choose_definitions(&dynamic, chosen);
    for (size_t index = 0; index < count; index++) {
        if (chosen[index])
            redirect_symbol(work, module, &dynamic, &__start_hl_hooks[index]);
    }
    protect_again(work);
    return 0;
}

static void redirect_slots(struct redirection *work, const struct dl_phdr_info *module,
                           struct hl_relocations relocations)
{
    for (size_t index = 0; relocations.items && index < relocations.count; index++) {
        const ElfW(Rela) *relocation = &relocations.items[index];
        void **slot = (void **)(module->dlpi_addr + relocation->r_offset);
        if (ELF64_R_SYM(relocation->r_info) == 0 || (uintptr_t)slot % sizeof(*slot) != 0 || !*slot)
            continue;
        size_t bit = hl_hash_slot((uintptr_t)*slot, FILTER_BITS);
        void *hook = work->may_be_hooked[bit / 8] >> bit % 8 & 1 ? replacement_for(*slot) : NULL;
        if (hook && make_writable(work, module, (void *)slot))
            *slot = hook;
    }
}

static int redirect_bindings(struct dl_phdr_info *module, size_t size, void *context)
{
    (void)size;
    struct hl_dynamic dynamic = hl_dynamic_of(module);
    redirect_slots(context, module, dynamic.data);
    redirect_slots(context, module, dynamic.calls);
    protect_again(context);
    return 0;
}

bool hl_redirect_calls(size_t page_size)
{
    struct redirection work = {page_size};
    hl_libc.dl_iterate_phdr(redirect_symbols, &work);
    hl_libc.dl_iterate_phdr(redirect_bindings, &work);
    return !work.failed;
}
