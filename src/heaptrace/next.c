#include "heaptrace/next.h"

#include <dlfcn.h>
#include <stdbool.h>

struct hl_next hl_next;

/* All at once, on the first call: later, dlsym would wipe an error that the program is reading. */
void hl_find_next_definitions(void)
{
    static _Thread_local volatile bool searching;
    if (searching)
        return;
    searching = true;
#define FIND(name) hl_next.name##_function = dlsym(RTLD_NEXT, #name);
    HL_INTERPOSED(FIND)
    searching = false;
}
