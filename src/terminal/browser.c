#include "terminal/browser.h"

#include <stdio.h>

#include "analysis/open.h"
#include "analysis/scan/summary.h"
#include "terminal/actions.h"
#include "terminal/draw.h"
#include "terminal/load.h"
#include "terminal/screen.h"

enum { IDLE_MS = 100, FIRST_UPDATE_MS = 500 };

static bool has_data(const struct hl_scan *scan, size_t event)
{
    return hl_event_summary(scan, event, HL_UNMATCHED_TOO).kind != HL_MEASURE_CODE;
}

/* The first scan tells which events have samples. A live source's may have some later. */
static bool choose_event(struct hl_browser *browser)
{
    const struct hl_scan *scan = browser->path.steps[0].results->scan;
    struct hl_scope *scope = &browser->path.scope;
    int best = 0;
    for (size_t event = 0; event < scan->totals.event_count; event++) {
        bool is_sampled = scan->totals.events[event].samples > 0 || browser->source->live;
        bool may_be =
            *scope->event && !hl_attr_is_dummy(&scan->session->recording->events.items[event].attr);
        if ((is_sampled || may_be) && !hl_array_push(&browser->sampled_events, event))
            return false;
        int merit = is_sampled ? 1 + has_data(scan, event) : 0;
        if (merit > best)
            browser->event = event;
        best = HL_MAX(best, merit);
    }
    if (browser->sampled_events.count > 1 && best > 0)
        snprintf(scope->event, sizeof(scope->event), "%s",
                 hl_session_event_name(scan->session, browser->event));
    if (best == 1 && !browser->source->live) {
        hl_take_key(browser, 'f', 0);
        snprintf(browser->message, sizeof(browser->message),
                 "The samples have no data addresses, so only code can be shown.");
    }
    return true;
}

static int next_key(struct hl_browser *browser)
{
    int *keys = browser->keys_ahead.items;
    if (browser->keys_ahead.count == 0)
        return hl_screen_key(IDLE_MS);
    int key = keys[0];
    memmove(keys, keys + 1, --browser->keys_ahead.count * sizeof(*keys));
    return key;
}

/* Rows that only their identity tells apart could not be found again in a newer session. */
static bool is_update_due(const struct hl_browser *browser)
{
    const struct hl_live_source *live = browser->source->live;
    return live && !live->is_final && !browser->is_paused && !browser->prompt &&
           !browser->overlay && !hl_path_has_namesakes(&browser->path) &&
           hl_now_ms() >= browser->next_update_ms;
}

static bool interact(struct hl_browser *browser, struct hl_error *error)
{
    if (!hl_path_push(&browser->path, HL_VIEW_DATA, NULL, 0, error))
        return false;
    if (!hl_load_step(browser))
        return browser->has_quit || hl_fail(error, HL_ERROR_INPUT, "%s", browser->message);
    if (!choose_event(browser))
        return hl_fail_memory(error);
    hl_lay_out(browser);
    browser->next_update_ms = hl_now_ms() + FIRST_UPDATE_MS;
    for (size_t page = hl_draw(browser); !browser->has_quit;) {
        int key = next_key(browser);
        if (key != HL_PRESSED_NOTHING)
            hl_take_key(browser, key, page);
        else if (is_update_due(browser))
            hl_load_latest(browser);
        else
            continue;
        page = hl_draw(browser);
    }
    return true;
}

bool hl_browse(struct hl_browser_source *source, struct hl_error *error)
{
    struct hl_browser browser = {
        source, source->live != NULL, {.scope = source->scope, .given = source->filter}};
    bool done = hl_screen_open(error);
    if (done) {
        done = interact(&browser, error);
        hl_screen_close();
    }
    hl_layout_free(&browser);
    while (browser.path.count > 0)
        hl_path_pop(&browser.path);
    hl_array_free(&browser.sampled_events);
    hl_array_free(&browser.keys_ahead);
    hl_session_close(source->session);
    source->session = NULL;
    return done;
}
