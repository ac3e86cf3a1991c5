#include "heaptrace/hooks/descriptors.h"

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "heaptrace/connection.h"
#include "heaptrace/loader/redirect.h"

/* The lowest descriptor in the range that is held, or 0. */
static unsigned first_held(unsigned first, unsigned last)
{
    unsigned lowest = 0;
    for (size_t file = 0; file < HL_LINKED_FILES; file++) {
        unsigned held = (unsigned)hl_connection.held[file];
        if (held >= first && held <= last && (!lowest || held < lowest) &&
            hl_connection_holds((int)held))
            lowest = held;
    }
    return lowest;
}

int hl_close_range_but_held(unsigned first, unsigned last, int flags)
{
    for (unsigned held; (held = first_held(first, last)); first = held + 1) {
        if (held > first && syscall(SYS_close_range, first, held - 1, flags) != 0)
            return -1;
        if (held == last)
            return 0;
    }
    return (int)syscall(SYS_close_range, first, last, flags);
}

HL_HOOK(HL_IN_LIBC, int, close_range, (unsigned first, unsigned last, int flags))
{
    return first_held(first, last) ? hl_close_range_but_held(first, last, flags)
                                   : real_close_range(first, last, flags);
}

HL_HOOK(HL_IN_LIBC, void, closefrom, (int first))
{
    if (first < 0 || !first_held((unsigned)first, ~0U) ||
        hl_close_range_but_held((unsigned)first, ~0U, 0) != 0)
        real_closefrom(first);
}

HL_HOOK(HL_IN_LIBC, int, close, (int descriptor))
{
    if (descriptor < HL_LOWEST_HELD || !hl_connection_holds(descriptor))
        return real_close(descriptor);
    errno = EBADF;
    return -1;
}
