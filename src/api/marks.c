/* Regions that `hwlens stat --regions` counts. */
#include <errno.h>
#include <hwlens/hwlens.h>
#include <pthread.h>

#include "count/mark_socket.h"

static struct hl_mark_address address;
static bool is_counted;

static void find_stat(void)
{
    is_counted = hl_mark_address_from_environment(&address);
}

static void mark(bool is_end, const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_stat);
    if (!is_counted)
        return;
    int callers_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    hl_mark_send(&address, is_end, name ? name : "");
    pthread_setcancelstate(cancel_state, NULL);
    errno = callers_errno;
}

void hwlens_mark_begin(const char *name)
{
    mark(false, name);
}

void hwlens_mark_end(const char *name)
{
    mark(true, name);
}
