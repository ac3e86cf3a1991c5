/* Whether a function is the one that the user named. */
#pragma once

#include "base/text.h"

enum hl_name_match {
    HL_NAME_DIFFERS,
    HL_NAME_MATCHES_LOOSELY, /* without its namespaces, class or template arguments */
    HL_NAME_MATCHES,
};

/* Without what a compiler adds to a clone or a cold part: "find" of "find.constprop.0.isra.0". */
struct hl_span hl_clone_origin(const char *name);

/* `name` may be NULL. A clone matches by its own name and by its origin's. */
enum hl_name_match hl_match_function_name(const char *name, const char *wanted);
