#include "terminal/actions.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/scan/summary.h"
#include "terminal/draw.h"
#include "terminal/load.h"
#include "terminal/screen.h"

static void say(struct hl_browser *browser, const char *text)
{
    snprintf(browser->message, sizeof(browser->message), "%s", text);
}

static bool move(size_t *position, int key, size_t page)
{
    if (key == HL_PRESSED_UP || key == 'k' || key == HL_PRESSED_PAGE_UP)
        *position -= HL_MIN(*position, key == HL_PRESSED_PAGE_UP ? page : 1);
    else if (key == HL_PRESSED_DOWN || key == 'j' || key == HL_PRESSED_PAGE_DOWN)
        *position += key == HL_PRESSED_PAGE_DOWN ? page : 1;
    else if (key == HL_PRESSED_HOME || key == HL_PRESSED_END)
        *position = key == HL_PRESSED_HOME ? 0 : SIZE_MAX / 2; /* drawing brings it back */
    else
        return false;
    return true;
}

static void open_view(struct hl_browser *browser, enum hl_view_name view, const uint64_t *row)
{
    struct hl_error error;
    if (!hl_path_push(&browser->path, view, row, browser->session_number, &error))
        say(browser, error.message);
    else if (!hl_load_step(browser))
        hl_path_pop(&browser->path);
}

static void replace_view(struct hl_browser *browser, enum hl_view_name view)
{
    struct hl_path_step *step = hl_path_last(&browser->path);
    enum hl_view_name before = step->view;
    step->view = view;
    if (!hl_load_step(browser)) {
        step->view = before;
        return;
    }
    step->cursor = 0;
    step->search[0] = '\0';
}

/* The step before is scanned again if the scope or the session has changed since. */
static bool return_to_previous(struct hl_browser *browser, bool rescans)
{
    struct hl_path *path = &browser->path;
    path->count--;
    bool done = (hl_path_last(path)->results && !rescans) || hl_load_step(browser);
    path->count++;
    if (done)
        hl_path_pop(path);
    return done;
}

static void drop_earlier_results(struct hl_path *path)
{
    path->count--;
    hl_path_drop_results(path);
    path->count++;
}

static bool change_scope(struct hl_browser *browser, const struct hl_scope *scope, bool goes_back)
{
    struct hl_scope before = browser->path.scope;
    browser->path.scope = *scope;
    bool done = goes_back ? return_to_previous(browser, true) : hl_load_step(browser);
    if (done)
        drop_earlier_results(&browser->path);
    else
        browser->path.scope = before;
    return done;
}

static void choose_thread(struct hl_browser *browser, const uint64_t *row)
{
    const struct hl_grouping *grouping = hl_path_last(&browser->path)->results->ranking->grouping;
    struct hl_scope scope = browser->path.scope;
    uint64_t thread = hl_row_value(grouping, row, 0).number;
    snprintf(scope.thread, sizeof(scope.thread), "%" PRIu64, thread);
    if (thread == HL_NO_NUMBER)
        say(browser, "No thread ID was recorded.");
    else
        change_scope(browser, &scope, true);
}

static void open_row(struct hl_browser *browser)
{
    const struct hl_path_step *step = hl_path_last(&browser->path);
    const uint64_t *row = hl_row_at_cursor(browser);
    enum hl_view_name next = hl_views[step->view].next;
    if (!row)
        return;
    if (next == HL_VIEW_DATA &&
        hl_event_summary(step->results->scan, browser->event, HL_UNMATCHED_TOO).kind ==
            HL_MEASURE_CODE)
        next = HL_VIEW_LINES;
    if (step->view == HL_VIEW_THREADS)
        choose_thread(browser, row);
    else if (next == step->view)
        say(browser, "The path ends here. Escape goes back.");
    else
        open_view(browser, next, row);
}

static void go_back(struct hl_browser *browser)
{
    struct hl_path_step *step = hl_path_last(&browser->path);
    if (*step->search)
        step->search[0] = '\0';
    else if (browser->path.count > 1)
        return_to_previous(browser, false);
    else
        say(browser, "This is the first view. q quits.");
}

/* Screens of text and the list of threads lie on top of a table, and never take its place. */
static void show_table(struct hl_browser *browser, enum hl_view_name view)
{
    if (hl_path_last(&browser->path)->view < HL_VIEW_THREADS)
        replace_view(browser, view);
    else
        open_view(browser, view, NULL);
}

static void show_next_table(struct hl_browser *browser)
{
    static const enum hl_view_name following[HL_VIEW_COUNT] = {
        [HL_VIEW_DATA] = HL_VIEW_FUNCTIONS,       [HL_VIEW_FUNCTIONS] = HL_VIEW_FIELDS,
        [HL_VIEW_FIELDS] = HL_VIEW_LINES,         [HL_VIEW_LINES] = HL_VIEW_INSTRUCTIONS,
        [HL_VIEW_INSTRUCTIONS] = HL_VIEW_CALLERS, [HL_VIEW_CALLERS] = HL_VIEW_LEVELS,
    };
    show_table(browser, following[hl_path_last(&browser->path)->view]);
}

static void show_text(struct hl_browser *browser, enum hl_view_name view, const uint64_t *row)
{
    if (hl_path_last(&browser->path)->view > HL_VIEW_THREADS)
        replace_view(browser, view);
    else
        open_view(browser, view, row);
}

/* Of the object at the cursor. One field or line would say too little about the order. */
static void show_layout(struct hl_browser *browser)
{
    bool is_object = hl_path_last(&browser->path)->view == HL_VIEW_DATA;
    show_text(browser, HL_VIEW_LAYOUT, is_object ? hl_row_at_cursor(browser) : NULL);
}

static void change_order(struct hl_browser *browser)
{
    struct hl_path_step *step = hl_path_last(&browser->path);
    if (browser->rows.list.count == 0)
        return;
    const struct hl_event_totals *totals = &step->results->scan->totals.events[browser->event];
    do
        step->order = (step->order + 1) % HL_ORDER_COUNT;
    while ((step->order == HL_BY_LATENCY && totals->with_latency == 0) ||
           (step->order == HL_BY_SAMPLES && totals->weight == totals->samples));
    step->cursor = 0;
}

static void change_event(struct hl_browser *browser)
{
    const size_t *events = browser->sampled_events.items;
    size_t count = browser->sampled_events.count;
    if (count < 2) {
        say(browser, "There is no other event.");
        return;
    }
    size_t next = events[hl_partition_point(at, count, events[at] <= browser->event) % count];
    struct hl_scope scope = browser->path.scope;
    snprintf(scope.event, sizeof(scope.event), "%s",
             hl_session_event_name(browser->source->session, next));
    if (change_scope(browser, &scope, false))
        browser->event = next;
}

static void change_thread(struct hl_browser *browser)
{
    struct hl_scope scope = browser->path.scope;
    if (*scope.thread) {
        scope.thread[0] = '\0';
        change_scope(browser, &scope, false);
    } else if (hl_path_last(&browser->path)->view != HL_VIEW_THREADS) {
        open_view(browser, HL_VIEW_THREADS, NULL);
    }
}

static void save(struct hl_browser *browser)
{
    struct hl_live_source *live = browser->source->live;
    struct hl_error error;
    const char *path = live->save(live, &error);
    if (path)
        snprintf(browser->message, sizeof(browser->message), "Saved to %s", path);
    else
        say(browser, error.message);
}

static void edit(char *text, int key)
{
    size_t length = strlen(text);
    if (key == HL_PRESSED_BACKSPACE) {
        while (length > 0 && (text[--length] & 0xc0) == 0x80)
            continue; /* back to the first byte of the character */
    } else if (key >= ' ' && key <= UINT8_MAX && length + 1 < HL_TYPED_SIZE) {
        text[length++] = (char)key;
    }
    text[length] = '\0';
}

static void take_prompt_key(struct hl_browser *browser, int key)
{
    struct hl_path_step *step = hl_path_last(&browser->path);
    enum hl_prompt prompt = browser->prompt;
    edit(browser->typed, key);
    if (key == HL_PRESSED_ESCAPE)
        browser->typed[0] = '\0';
    if (key == HL_PRESSED_ENTER || key == HL_PRESSED_ESCAPE)
        browser->prompt = HL_NO_PROMPT;
    if (prompt == HL_PROMPT_SEARCH) {
        memcpy(step->search, browser->typed, sizeof(step->search));
        step->cursor = 0;
    } else if (key == HL_PRESSED_ENTER) {
        struct hl_scope scope = browser->path.scope;
        memcpy(scope.time, browser->typed, sizeof(scope.time));
        change_scope(browser, &scope, false);
    }
}

static void ask(struct hl_browser *browser, enum hl_prompt prompt)
{
    browser->prompt = prompt;
    browser->typed[0] = '\0';
    if (prompt == HL_PROMPT_SEARCH && !hl_path_last(&browser->path)->results->ranking) {
        browser->prompt = HL_NO_PROMPT;
        say(browser, "Only tables can be searched.");
    }
}

static void cover(struct hl_browser *browser, enum hl_overlay overlay)
{
    browser->overlay = overlay;
    browser->overlay_start = 0;
}

static void take_view_key(struct hl_browser *browser, int key)
{
    bool is_live = browser->source->live != NULL;
    // clang-format off
    switch (key) {
    case HL_PRESSED_ENTER: case HL_PRESSED_RIGHT: open_row(browser); break;
    case HL_PRESSED_ESCAPE: case HL_PRESSED_LEFT: case HL_PRESSED_BACKSPACE: go_back(browser); break;
    case HL_PRESSED_TAB: show_next_table(browser); break;
    case 'd': show_table(browser, HL_VIEW_DATA); break;
    case 'f': show_table(browser, HL_VIEW_FUNCTIONS); break;
    case 'a': show_text(browser, HL_VIEW_ANNOTATION, hl_row_at_cursor(browser)); break;
    case 'x': show_text(browser, HL_VIEW_SHARING, NULL); break;
    case 'l': show_layout(browser); break;
    case 'o': show_text(browser, HL_VIEW_REPORT, NULL); break;
    case 'v': cover(browser, HL_OVERLAY_SUMMARY); break;
    case '/': ask(browser, HL_PROMPT_SEARCH); break;
    case 'r': ask(browser, HL_PROMPT_TIME); break;
    case 's': change_order(browser); break;
    case 'e': change_event(browser); break;
    case 't': change_thread(browser); break;
    case 'c': cover(browser, HL_OVERLAY_COMMAND); break;
    case '!': cover(browser, HL_OVERLAY_WARNINGS); break;
    case '?': cover(browser, HL_OVERLAY_HELP); break;
    case 'p': case ' ': browser->is_paused = is_live && !browser->is_paused; break;
    default: break;
    }
    // clang-format on
}

void hl_take_key(struct hl_browser *browser, int key, size_t page)
{
    size_t *position =
        browser->overlay ? &browser->overlay_start : &hl_path_last(&browser->path)->cursor;
    if (key == HL_SCREEN_RESIZED) {
        hl_lay_out(browser);
        return;
    }
    browser->message[0] = '\0';
    if (key == HL_SCREEN_LOST || (key == 'q' && !browser->prompt))
        browser->has_quit = true;
    else if (browser->prompt)
        take_prompt_key(browser, key);
    else if (move(position, key, page))
        return;
    else if (key == 'w' && browser->source->live)
        save(browser);
    else if (browser->overlay)
        browser->overlay = HL_NO_OVERLAY;
    else
        take_view_key(browser, key);
    hl_lay_out(browser);
}
