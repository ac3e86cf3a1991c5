#include "analysis/sharing/lock_names.h"

#include <string.h>

#include "base/array.h"
#include "base/text.h"

bool hl_is_lock_function(const char *name)
{
    static const char *const prefixes[] = {
        "pthread_mutex_", "pthread_rwlock_", "pthread_spin_",   "lll_",          "mtx_",
        "gthread_mutex_", "std::mutex::",    "std::lock_guard", "sync.(*Mutex)", "sync.(*RWMutex)",
        "runtime.lock2",  "runtime.unlock2", "raw_spin_",       "mutex_",        NULL};
    if (!name)
        return false;
    /* glibc's own names for a function, such as __GI___pthread_mutex_lock. */
    name += strspn(name, "_GI");
    return hl_starts_with_any(name, prefixes);
}

static bool ends_in(struct hl_span name, const char *word)
{
    size_t length = strlen(word);
    return name.length >= length &&
           hl_span_is_ignoring_case((struct hl_span){hl_span_end(name) - length, length}, word);
}

static bool is_lock_name(struct hl_span name)
{
    name.length -= ends_in(name, "_t") ? 2 : ends_in(name, "_") ? 1 : 0;
    return ends_in(name, "mutex") || ends_in(name, "mtx") || ends_in(name, "atomic_flag") ||
           ends_in(name, ".locked") ||
           (ends_in(name, "lock") && !ends_in(name, "block") && !ends_in(name, "clock") &&
            !ends_in(name, "deadlock"));
}

bool hl_is_lock_type(const struct hl_type *type)
{
    /* A larger one holds the data that it guards too. */
    enum { LARGEST_LOCK = 64 };
    return type && type->name && type->size <= LARGEST_LOCK && is_lock_name(hl_span_of(type->name));
}

/* "table.lock" for "table.locks[3]". */
static struct hl_span singular(const char *path)
{
    const char *index = hl_ends_with(path, "]") ? strrchr(path, '[') : NULL;
    if (!index)
        return hl_span_of(path);
    struct hl_span name = {path, (size_t)(index - path)};
    name.length -= ends_in(name, "xes") ? 2 : ends_in(name, "s") ? 1 : 0;
    return name;
}

bool hl_is_lock_field(const char *path)
{
    return path && is_lock_name(singular(path));
}

bool hl_is_reference_count(const char *path)
{
    static const char *const names[] = {"use_count", "shared_owners_", "refcount", "ref_count",
                                        "refcnt",    ".refs",          ".strong"};
    for (size_t at = 0; path && at < HL_COUNT(names); at++) {
        if (ends_in(hl_span_of(path), names[at]))
            return true;
    }
    return false;
}
