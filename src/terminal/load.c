#include "terminal/load.h"

#include <stdio.h>
#include <time.h>

#include "analysis/open.h"
#include "terminal/draw.h"
#include "terminal/screen.h"

enum { POLL_MS = 10, QUIET_MS = 250, UPDATE_MS = 1000, RETRY_MS = 300 };
/* A live view rests this many times as long as its update took, to leave the CPU to the program. */
enum { REST_FACTOR = 4 };

struct load {
    struct hl_browser *browser;
    bool is_update;
    struct hl_session *session;
    struct hl_view_results *results;
    struct hl_error error;
    bool succeeded;
    atomic_bool cancelled, finished;
    atomic_uint percent;
};

uint64_t hl_now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void note_progress(void *context, const char *step, uint64_t done, uint64_t total)
{
    (void)step;
    atomic_store(&((struct load *)context)->percent, (unsigned)hl_percent(done, total));
}

static bool scan(struct load *load)
{
    struct hl_browser *browser = load->browser;
    struct hl_live_source *live = browser->source->live;
    if (load->is_update && !(load->session = live->open(live, &load->error)))
        return false;
    struct hl_view_results *results = load->results = calloc(1, sizeof(*results));
    if (!results)
        return hl_fail_memory(&load->error);
    if (!hl_path_filter(&browser->path, browser->session_number + load->is_update, &results->filter,
                        &load->error))
        return false;
    if ((results->scan = hl_scan_new(load->session, &results->filter)))
        results->scan->cancelled = &load->cancelled;
    load->session->progress = (struct hl_progress){note_progress, load};
    bool done = hl_view_run(results, hl_path_last(&browser->path)->view,
                            !hl_path_has_choices(&browser->path), &load->error);
    load->session->progress = (struct hl_progress){0};
    return done;
}

static void *work(void *context)
{
    struct load *load = context;
    load->succeeded = scan(load);
    atomic_store(&load->finished, true);
    return NULL;
}

/* Until the scan has proved slow, Escape and q are keys typed ahead like any other. */
static void take_key(struct load *load, int key, bool is_slow)
{
    struct hl_browser *browser = load->browser;
    bool quits = key == HL_SCREEN_LOST || (is_slow && key == 'q' && !browser->keys_ahead.count);
    bool cancels = quits || (is_slow && key == HL_PRESSED_ESCAPE);
    browser->has_quit |= quits;
    if (cancels || load->is_update)
        atomic_store(&load->cancelled, true);
    if (cancels)
        browser->keys_ahead.count = 0;
    else if (browser->keys_ahead.count < HL_MOST_KEYS_AHEAD)
        (void)hl_array_push(&browser->keys_ahead, key);
}

static bool run(struct load *load)
{
    struct hl_browser *browser = load->browser;
    uint64_t start = hl_now_ms();
    pthread_t thread;
    if (hl_start_thread(&thread, work, load, &load->error)) {
        while (!atomic_load(&load->finished) && !browser->has_quit) {
            bool is_slow = !load->is_update && hl_now_ms() - start >= QUIET_MS;
            if (is_slow)
                hl_draw_progress(atomic_load(&load->percent));
            int key = hl_screen_key(POLL_MS);
            if (key != HL_PRESSED_NOTHING)
                take_key(load, key, is_slow);
        }
        pthread_join(thread, NULL);
    }
    bool cancelled = atomic_load(&load->cancelled);
    if (load->succeeded && !cancelled)
        return true;
    if (!cancelled || !load->is_update)
        snprintf(browser->message, sizeof(browser->message), "%s",
                 cancelled ? "The scan was cancelled." : load->error.message);
    /* Before the first view there is nothing to go back to. */
    browser->has_quit |= cancelled && browser->path.count == 1 && !browser->summary.output.width;
    hl_view_results_free(load->results);
    return false;
}

bool hl_load_step(struct hl_browser *browser)
{
    struct load load = {browser, .session = browser->source->session};
    if (!run(&load))
        return false;
    struct hl_path_step *step = hl_path_last(&browser->path);
    hl_view_results_free(step->results);
    step->results = load.results;
    return true;
}

static void follow_row(struct hl_browser *browser, uint64_t hash)
{
    struct hl_path_step *step = hl_path_last(&browser->path);
    for (size_t at = 0; at < browser->rows.list.count; at++) {
        if (hl_row_hash(step, browser->rows.list.items[at].row) == hash)
            step->cursor = at;
    }
}

void hl_load_latest(struct hl_browser *browser)
{
    struct hl_browser_source *source = browser->source;
    struct load load = {browser, .is_update = true};
    uint64_t start = hl_now_ms();
    if (!run(&load)) {
        hl_session_close(load.session);
        browser->next_update_ms = hl_now_ms() + (load.cancelled ? RETRY_MS : UPDATE_MS);
        return;
    }
    /* A cursor that was moved stays on its row. */
    struct hl_path_step *step = hl_path_last(&browser->path);
    const uint64_t *row = step->cursor > 0 ? hl_row_at_cursor(browser) : NULL;
    uint64_t hash = row ? hl_row_hash(step, row) : 0;

    hl_layout_free(browser);
    hl_path_drop_results(&browser->path);
    hl_session_close(source->session);
    source->session = load.session;
    source->live->adopt(source->live);
    browser->session_number++;
    step->results = load.results;
    hl_lay_out(browser);
    if (row)
        follow_row(browser, hash);
    uint64_t now = hl_now_ms();
    browser->next_update_ms = now + HL_MAX(UPDATE_MS, REST_FACTOR * (now - start));
}
