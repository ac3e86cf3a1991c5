/* The dynamic loader's interface. */
#include <dlfcn.h>

#include "heaptrace/loader/redirect.h"
#include "heaptrace/stack/names.h"

HL_HOOK(HL_IN_LIBC, int, dlclose, (void *handle))
{
    int result = real_dlclose(handle);
    hl_forget_stacks();
    return result;
}

/* Programs find libc, or learn which allocator they have, by asking where a function lies. */
HL_HOOK(HL_IN_LIBC, int, dladdr, (const void *address, Dl_info *info))
{
    const struct hl_hook *hook = hl_hook_at(address);
    int is_found = real_dladdr(hook ? *hook->original : address, info);
    if (is_found && hook) {
        info->dli_sname = info->dli_sname ? info->dli_sname : hook->name;
        info->dli_saddr = (void *)address;
    }
    return is_found;
}
