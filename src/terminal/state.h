/* All that the browser knows between two keys. */
#pragma once

#include "terminal/rows.h"
#include "terminal/source.h"

enum { HL_MOST_KEYS_AHEAD = 512 };

/* A text that covers the view until a key closes it. */
enum hl_overlay {
    HL_NO_OVERLAY,
    HL_OVERLAY_HELP,
    HL_OVERLAY_SUMMARY,
    HL_OVERLAY_COMMAND,
    HL_OVERLAY_WARNINGS
};

enum hl_prompt { HL_NO_PROMPT, HL_PROMPT_SEARCH, HL_PROMPT_TIME };

struct hl_browser {
    struct hl_browser_source *source;
    uint64_t session_number; /* counts the live source's sessions from 1; 0 for a recording */
    struct hl_path path;
    size_t event;
    HL_ARRAY(size_t) sampled_events;

    /* The last step, laid out. */
    struct hl_lines summary, text;
    struct hl_listed_rows rows;

    enum hl_overlay overlay;
    struct hl_lines overlay_text;
    size_t overlay_start;
    enum hl_prompt prompt;
    char typed[HL_TYPED_SIZE];
    char message[sizeof(((struct hl_error *)0)->message)];

    HL_ARRAY(int) keys_ahead; /* pressed during a scan */
    bool is_paused, has_quit;
    uint64_t next_update_ms;
};

/* NULL when the cursor is not on a row. */
static inline const uint64_t *hl_row_at_cursor(struct hl_browser *browser)
{
    size_t cursor = hl_path_last(&browser->path)->cursor;
    return cursor < browser->rows.list.count ? browser->rows.list.items[cursor].row : NULL;
}

static inline size_t hl_body_length(const struct hl_browser *browser)
{
    return browser->rows.list.count + hl_lines_count(&browser->text);
}
