#include "symbols/dwarf/library_types.h"

#include <string.h>

#include "base/text.h"

enum { LARGEST_PLAIN_OPTION = 16 };

static const char *const libraries[] = {
    "std::", "core::sync::atomic::", "core::ptr::", "alloc::", "hashbrown::",
    "sync.", "sync/atomic.",         NULL,
};

/* Whether the name has one of the words before its template arguments, or up to them. */
static bool has_word(const char *name, const char *const *words)
{
    size_t length = strcspn(name, "<");
    for (; *words; words++) {
        if (memmem(name, length + (name[length] == '<'), *words, strlen(*words)))
            return true;
    }
    return false;
}

bool hl_is_library_value(const char *name, const struct hl_type *record)
{
    static const char *const holders[] = {
        "pair<",  "_node", "_Node",           "_inplace<",         "_Sp_counted", "Inner<",
        "RcBox<", "Node<", "::mutex::Mutex<", "::rwlock::RwLock<", NULL,
    };
    if (record->member_count == 0)
        return record->size > 1;
    if (name && hl_starts_with(name, "core::option::Option<"))
        return record->is_union && record->size <= LARGEST_PLAIN_OPTION;
    return hl_starts_with_any(name, libraries) && !has_word(name, holders);
}

bool hl_is_library_typedef(const char *name)
{
    return hl_starts_with(name, "pthread_") || strcmp(name, "sem_t") == 0 ||
           strcmp(name, "mtx_t") == 0 || strcmp(name, "cnd_t") == 0;
}

bool hl_is_library_wrapper(const char *name, const struct hl_type *record)
{
    static const char *const standard[] = {"std::", "core::", NULL};
    static const char *const wrappers[] = {
        "::array<",       "::UnsafeCell<",    "::Cell<", "::ManuallyDrop<",
        "::MaybeUninit<", "::MaybeDangling<", NULL,
    };
    return record->member_count == 1 && record->members[0].type->size == record->size &&
           hl_starts_with_any(name, standard) && has_word(name, wrappers);
}

bool hl_is_library_storage(const char *name)
{
    return name && hl_starts_with(name, "__gnu_cxx::__aligned_");
}

bool hl_is_library_type(const char *name)
{
    static const char *const others[] = {"__gnu_cxx::", "core::", "runtime.", NULL};
    return hl_starts_with_any(name, libraries) || hl_starts_with_any(name, others);
}
