#include "cli/progress_bar.h"

#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "print/output.h"

enum { FIRST_DRAW_MS = 400, REDRAW_MS = 100, BAR_WIDTH = 30 };

/* There is one standard error, so there is one bar. */
static struct {
    uint64_t next_draw_ms;
    bool visible;
} bar;

static uint64_t now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void draw(void *context, const char *step, uint64_t done, uint64_t total)
{
    (void)context;
    uint64_t now = now_ms();
    if (now < bar.next_draw_ms)
        return;
    bar.next_draw_ms = now + REDRAW_MS;
    bar.visible = true;
    if (total == 0) {
        fprintf(stderr, "\r%s ...\033[K", step);
        return;
    }
    double share = (double)HL_MIN(done, total) / (double)total;
    char filled[BAR_WIDTH + 1] = {0};
    memset(filled, '#', (size_t)(share * BAR_WIDTH));
    fprintf(stderr, "\r%s [%-*s] %3.0f%%\033[K", step, BAR_WIDTH, filled, share * 100);
}

struct hl_progress hl_progress_bar(void)
{
    if (!hl_takes_escape_codes(STDERR_FILENO))
        return (struct hl_progress){0};
    bar.next_draw_ms = now_ms() + FIRST_DRAW_MS;
    return (struct hl_progress){.update = draw};
}

void hl_progress_bar_erase(void)
{
    if (bar.visible)
        fputs("\r\033[K", stderr);
    bar.visible = false;
}
