/* Where the browser's samples come from: one recording, or ever newer ones of a running program. */
#pragma once

#include "analysis/session/session.h"
#include "terminal/command_line.h"

struct hl_live_source {
    /* The latest seconds, or NULL. It is called on another thread than the rest. */
    struct hl_session *(*open)(struct hl_live_source *source, struct hl_error *error);
    /* The browser now shows what was opened last. */
    void (*adopt)(struct hl_live_source *source);
    /* Writes what is shown to a file, and returns its name or NULL. */
    const char *(*save)(struct hl_live_source *source, struct hl_error *error);

    /* These describe what is shown. */
    char status[128];
    bool is_final, is_saved;
    const char *save_path; /* where it is, or would be, saved */
};

struct hl_browser_source {
    struct hl_session *session;  /* the browser closes it */
    struct hl_live_source *live; /* or NULL */
    const char *name;
    struct hl_shown_input input;
    const struct hl_filter *filter;
    struct hl_scope scope;
};
