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
static const void *behind_hook(const void *address)
{
    const struct hl_hook *hook = hl_hook_at(address);
    return hook ? *hook->original : address;
}

static int describe_as_asked(int is_found, const void *address, Dl_info *info)
{
    const struct hl_hook *hook = hl_hook_at(address);
    if (is_found && hook) {
        info->dli_sname = info->dli_sname ? info->dli_sname : hook->name;
        info->dli_saddr = (void *)address;
    }
    return is_found;
}

HL_HOOK(HL_IN_LIBC, int, dladdr, (const void *address, Dl_info *info))
{
    return describe_as_asked(real_dladdr(behind_hook(address), info), address, info);
}

HL_HOOK(HL_IN_LIBC, int, dladdr1, (const void *address, Dl_info *info, void **more, int flags))
{
    return describe_as_asked(real_dladdr1(behind_hook(address), info, more, flags), address, info);
}
