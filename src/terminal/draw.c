#include "terminal/draw.h"

#include <stdio.h>

#include "print/escape.h"
#include "print/text.h"
#include "terminal/keys.h"
#include "terminal/screen.h"

enum { DETAIL_LINES = 2, COMMAND_LINES = 3, SHORT_SCREEN = 16, SHORTEST_NAME = 8 };

static void add_command(struct hl_output *output, struct hl_browser *browser)
{
    struct hl_shown_input input = browser->source->input;
    if (browser->source->live)
        input.path = browser->source->live->save_path;
    hl_add_command_line(&output->text, &input, &browser->path, output->width);
}

static void add_command_page(struct hl_output *output, struct hl_browser *browser)
{
    const struct hl_live_source *live = browser->source->live;
    add_command(output, browser);
    hl_buffer_add_char(&output->text, '\n');
    if (live && !live->is_saved)
        hl_text_paragraph(output, "Press w first, to write that recording.", 0);
    if (hl_path_has_namesakes(&browser->path))
        hl_text_paragraph(output, "A chosen row shares its name. The command takes both.", 0);
}

static void add_summary_page(struct hl_output *output, struct hl_browser *browser)
{
    const struct hl_path_step *step = hl_path_last(&browser->path);
    hl_view_summary(output, step->results, step->view, browser->event);
    if (output->text.size == 0)
        hl_text_paragraph(output, "A verdict and advice come with the table of all data.", 0);
}

static void add_warnings(struct hl_output *output, const struct hl_warnings *warnings)
{
    for (size_t at = 0; at < hl_warnings_count(warnings); at++) {
        hl_text_paragraph(output, hl_warnings_at(warnings, at), 0);
        hl_buffer_add_char(&output->text, '\n');
    }
    if (hl_warnings_count(warnings) == 0)
        hl_text_paragraph(output, "There are no warnings.", 0);
}

static bool lay_out_overlay(struct hl_browser *browser, size_t width)
{
    struct hl_output *output = hl_lines_begin(&browser->overlay_text, width);
    if (browser->overlay == HL_OVERLAY_HELP)
        hl_buffer_format(&output->text, HL_BROWSER_KEYS_HELP "%s\n~ marks an estimate.\n",
                         browser->source->live ? HL_LIVE_KEYS_HELP : "");
    else if (browser->overlay == HL_OVERLAY_SUMMARY)
        add_summary_page(output, browser);
    else if (browser->overlay == HL_OVERLAY_COMMAND)
        add_command_page(output, browser);
    else if (browser->overlay == HL_OVERLAY_WARNINGS)
        add_warnings(output, &hl_path_last(&browser->path)->results->warnings);
    return hl_lines_end(&browser->overlay_text, true);
}

static void add_text(struct hl_output *output, const struct hl_browser *browser,
                     const struct hl_path_step *step)
{
    if (browser->rows.left_out > 0)
        hl_buffer_format(&output->text, "  ... and %zu more; / searches them too\n",
                         browser->rows.left_out);
    if (*step->search && browser->rows.list.count == 0)
        hl_text_paragraph(output, "No row matches the search.", 2);
    else if (step->results->ranking && browser->rows.list.count == 0)
        hl_text_paragraph(output,
                          hl_filter_is_empty(&step->results->filter)
                              ? "There are no samples."
                              : "No sample meets the conditions.",
                          2);
    hl_view_text(output, step->results);
}

void hl_lay_out(struct hl_browser *browser)
{
    struct hl_path_step *step = hl_path_last(&browser->path);
    size_t width = hl_screen_width();
    bool done = hl_list_rows(&browser->rows, step, browser->event, width);
    if (!done)
        browser->rows.list.count = 0;
    hl_view_summary(hl_lines_begin(&browser->summary, width), step->results, step->view,
                    browser->event);
    add_text(hl_lines_begin(&browser->text, width), browser, step);
    if (!done || !hl_lines_end(&browser->summary, true) || !hl_lines_end(&browser->text, true) ||
        !lay_out_overlay(browser, width))
        snprintf(browser->message, sizeof(browser->message), "out of memory");
    step->cursor = HL_MIN(step->cursor, HL_MAX(hl_body_length(browser), 1) - 1);
}

static void draw_text(size_t row, struct hl_buffer *text, enum hl_line_style style)
{
    struct hl_buffer escaped = {0};
    hl_escape_terminal(&escaped, hl_buffer_string(text));
    hl_screen_line(row, hl_span_of(hl_buffer_string(&escaped)), style);
    hl_buffer_free(&escaped);
    hl_buffer_free(text);
}

/* What tells most comes first, since the end may be cut. */
static void draw_title(struct hl_browser *browser)
{
    const struct hl_scan *scan = hl_path_last(&browser->path)->results->scan;
    const struct hl_scope *scope = &browser->path.scope;
    const struct hl_live_source *live = browser->source->live;
    struct hl_buffer text = {0};
    hl_buffer_format(&text, " %s", browser->source->name);
    if (live)
        hl_buffer_format(&text, " | %s%s", live->status,
                         browser->is_paused || hl_path_has_namesakes(&browser->path) ? ", paused"
                                                                                     : "");
    if (*scope->thread)
        hl_buffer_format(&text, " | thread %s", scope->thread);
    if (*scope->time)
        hl_buffer_format(&text, " | time %s", scope->time);
    if (browser->event < scan->totals.event_count) {
        const struct hl_event_totals *totals = &scan->totals.events[browser->event];
        uint64_t others = scan->totals.unmatched[browser->event].weight;
        hl_buffer_add_text(&text, " | ");
        hl_text_value(&text, hl_unsigned(totals->samples), 0);
        hl_buffer_format(&text, " sample%s", totals->samples == 1 ? "" : "s");
        if (scan->totals.condition_count > 0)
            hl_buffer_format(&text, ", %.1f%% of the cost",
                             hl_percent(totals->weight, totals->weight + others));
        hl_buffer_format(&text, " | %s", hl_session_event_name(scan->session, browser->event));
    }
    draw_text(0, &text, HL_LINE_REVERSED);
}

static void describe_path(struct hl_buffer *text, struct hl_path *path, size_t name_width)
{
    static const char *const orders[] = {"", ", by samples", ", by latency", ", by name"};
    const struct hl_path_step *last = hl_path_last(path);
    text->size = 0;
    hl_buffer_add_text(text, hl_views[last->view].title);
    const char *joint = " of ";
    for (const struct hl_path_step *step = path->steps; step <= last; step++) {
        if (!step->chosen_name)
            continue;
        size_t length = strlen(step->chosen_name);
        size_t shown = hl_text_fitting(step->chosen_name, length, name_width);
        hl_buffer_format(text, "%s%.*s%s", joint, (int)shown, step->chosen_name,
                         shown < length ? "..." : "");
        joint = " > ";
    }
    hl_buffer_add_text(text, orders[last->order]);
    if (*last->search)
        hl_buffer_format(text, ", matching '%s'", last->search);
}

static void draw_path(struct hl_path *path)
{
    struct hl_buffer text = {0};
    size_t name_width = HL_MAX(hl_screen_width(), SHORTEST_NAME);
    do
        describe_path(&text, path, name_width);
    while (hl_text_width(text.data, text.size) > hl_screen_width() &&
           --name_width >= SHORTEST_NAME);
    draw_text(1, &text, HL_LINE_BOLD);
}

/* Returns how many it took. If there are more, the last says `rest` instead. */
static size_t draw_lines(size_t row, const struct hl_lines *lines, size_t most, const char *rest,
                         enum hl_line_style style)
{
    size_t count = HL_MIN(hl_lines_count(lines), most);
    for (size_t at = 0; at < count; at++) {
        bool is_cut = rest && at + 1 == count && count < hl_lines_count(lines);
        hl_screen_line(row + at, is_cut ? hl_span_of(rest) : hl_lines_at(lines, at), style);
    }
    return count;
}

static void draw_last_line(struct hl_browser *browser)
{
    size_t warnings = hl_warnings_count(&hl_path_last(&browser->path)->results->warnings);
    struct hl_buffer text = {0};
    if (browser->prompt == HL_PROMPT_SEARCH)
        hl_buffer_format(&text, " Search: %s_", browser->typed);
    else if (browser->prompt == HL_PROMPT_TIME)
        hl_buffer_format(&text, " Time (20%%-50%% or START,STOP; empty for all): %s_",
                         browser->typed);
    else if (*browser->message)
        hl_buffer_format(&text, " %s", browser->message);
    else if (browser->overlay)
        hl_buffer_add_text(&text, " Esc back  q quit");
    else
        hl_buffer_format(&text, " Enter open  Esc back  %s  / search  ? help  q quit",
                         browser->source->live ? "w write" : "Tab table");
    if (warnings > 0 && !browser->prompt && !*browser->message && !browser->overlay)
        hl_buffer_format(&text, "  ! %zu warning%s", warnings, warnings == 1 ? "" : "s");
    draw_text(hl_screen_height() - 1, &text, HL_LINE_REVERSED);
}

/* The row in full, and the command. Returns the first line that they take above `end`. */
static size_t draw_footer(struct hl_browser *browser, size_t end)
{
    const struct hl_live_source *live = browser->source->live;
    struct hl_lines lines = {0};
    add_command(hl_lines_begin(&lines, hl_screen_width()), browser);
    if (hl_path_has_namesakes(&browser->path))
        hl_buffer_add_text(&lines.output.text, "# which also takes a row of the same name\n");
    else if (live && !live->is_saved)
        hl_buffer_add_text(&lines.output.text, "# once w has written that recording\n");
    hl_lines_end(&lines, false);
    bool has_room = hl_lines_count(&browser->summary) + hl_body_length(browser) <= end / 2;
    size_t most = has_room ? end / 3 : COMMAND_LINES;
    end -= HL_MIN(hl_lines_count(&lines), most);
    draw_lines(end, &lines, most, "... c shows the whole command", HL_LINE_ACCENT);

    const uint64_t *row = hl_row_at_cursor(browser);
    if (row) {
        struct hl_buffer text = {0};
        hl_add_row_detail(&text, &browser->rows, hl_path_last(&browser->path), row);
        hl_text_paragraph(hl_lines_begin(&lines, hl_screen_width()), hl_buffer_string(&text), 0);
        hl_buffer_free(&text);
        hl_lines_end(&lines, true);
        draw_lines(end - DETAIL_LINES, &lines, DETAIL_LINES, NULL, HL_LINE_BOLD);
    }
    hl_lines_free(&lines);
    return end - (browser->rows.list.count > 0 ? DETAIL_LINES + 1 : 1);
}

/* The cursor is also a mark, for terminals that have no reverse video. */
static void draw_cursor(size_t row, struct hl_span line)
{
    struct hl_buffer text = {0};
    hl_buffer_format(&text, ">%.*s", (int)line.length - 1, line.text + 1);
    hl_screen_line(row, hl_span_of(hl_buffer_string(&text)), HL_LINE_REVERSED);
    hl_buffer_free(&text);
}

/* Beyond the rows there is nothing to choose, so the text scrolls at once. */
static void keep_cursor_in_view(struct hl_path_step *step, size_t rows, size_t length, size_t room)
{
    size_t last_start = length - HL_MIN(length, room);
    if (step->cursor >= rows) {
        size_t base = rows - HL_MIN(rows, room), last_row = HL_MAX(rows, 1) - 1;
        step->cursor = HL_MIN(step->cursor, last_row + last_start - base);
        step->first_shown = base + step->cursor - last_row;
        return;
    }
    step->first_shown = HL_MIN(step->first_shown, HL_MIN(step->cursor, last_start));
    step->first_shown = HL_MAX(step->first_shown + room, step->cursor + 1) - room;
}

static size_t draw_view(struct hl_browser *browser, size_t row, size_t end)
{
    struct hl_path_step *step = hl_path_last(&browser->path);
    size_t rows = browser->rows.list.count, length = hl_body_length(browser);
    if (hl_screen_height() >= SHORT_SCREEN) {
        end = draw_footer(browser, end);
        size_t used = draw_lines(row, &browser->summary, (end - row) / 2, "... v shows the rest",
                                 HL_LINE_PLAIN);
        row += used + (used > 0);
    }
    if (rows > 0)
        hl_screen_line(row++, hl_lines_at(&browser->rows.lines, 0), HL_LINE_PLAIN);
    size_t room = HL_MAX(end, row + 1) - row;
    keep_cursor_in_view(step, rows, length, room);
    for (size_t at = step->first_shown; at < HL_MIN(length, step->first_shown + room);
         at++, row++) {
        if (at >= rows)
            hl_screen_line(row, hl_lines_at(&browser->text, at - rows), HL_LINE_PLAIN);
        else if (at == step->cursor)
            draw_cursor(row, hl_lines_at(&browser->rows.lines, at + 1));
        else
            hl_screen_line(row, hl_lines_at(&browser->rows.lines, at + 1), HL_LINE_PLAIN);
    }
    return room;
}

static size_t draw_overlay(struct hl_browser *browser, size_t row, size_t end)
{
    size_t count = hl_lines_count(&browser->overlay_text), room = HL_MAX(end, row + 1) - row;
    browser->overlay_start = HL_MIN(browser->overlay_start, count - HL_MIN(count, room));
    for (size_t at = browser->overlay_start; at < count && row < end; at++)
        hl_screen_line(row++, hl_lines_at(&browser->overlay_text, at), HL_LINE_PLAIN);
    return room;
}

size_t hl_draw(struct hl_browser *browser)
{
    size_t end = hl_screen_height() - 1;
    hl_screen_erase();
    draw_title(browser);
    if (!browser->overlay)
        draw_path(&browser->path);
    size_t room = browser->overlay ? draw_overlay(browser, 1, end) : draw_view(browser, 2, end);
    draw_last_line(browser);
    hl_screen_show();
    return room;
}

void hl_draw_progress(unsigned percent)
{
    struct hl_buffer text = {0};
    hl_buffer_format(&text, " Analysing samples: %u%%  Esc cancels", percent);
    draw_text(hl_screen_height() - 1, &text, HL_LINE_REVERSED);
    hl_screen_show();
}

void hl_layout_free(struct hl_browser *browser)
{
    hl_lines_free(&browser->summary);
    hl_lines_free(&browser->text);
    hl_lines_free(&browser->overlay_text);
    hl_listed_rows_free(&browser->rows);
}
