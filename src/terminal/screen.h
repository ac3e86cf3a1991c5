/* The terminal, through ncurses. However the process ends or stops, it is put back as it was. */
#pragma once

#include <pthread.h>

#include "base/error.h"
#include "base/text.h"

/* Any other key is a byte of its character. */
enum hl_keystroke {
    HL_PRESSED_NOTHING = 0,
    HL_PRESSED_TAB = '\t',
    HL_PRESSED_ENTER = '\n',
    HL_PRESSED_ESCAPE = 27,
    HL_PRESSED_UP = 256,
    HL_PRESSED_DOWN,
    HL_PRESSED_LEFT,
    HL_PRESSED_RIGHT,
    HL_PRESSED_PAGE_UP,
    HL_PRESSED_PAGE_DOWN,
    HL_PRESSED_HOME,
    HL_PRESSED_END,
    HL_PRESSED_BACKSPACE,
    HL_SCREEN_RESIZED,
    HL_SCREEN_LOST, /* a signal asks the process to end, or the terminal has gone */
};

enum hl_line_style { HL_LINE_PLAIN, HL_LINE_BOLD, HL_LINE_REVERSED, HL_LINE_ACCENT };

/* Whether standard input and output are a terminal that can move its cursor. */
bool hl_screen_check(struct hl_error *error);

bool hl_screen_open(struct hl_error *error);
void hl_screen_close(void);

/* Ends the process as the signal that was caught would have, if there was one. */
void hl_screen_raise_caught_signal(void);

size_t hl_screen_width(void);
size_t hl_screen_height(void);

/* Waits at most that long. */
int hl_screen_key(int milliseconds);

/* `text` is a renderer's: escaped UTF-8, with its codes for bold. What does not fit is cut. */
void hl_screen_line(size_t row, struct hl_span text, enum hl_line_style style);
void hl_screen_erase(void);
void hl_screen_show(void);

/* Starts a thread that leaves signals to the one that draws. */
bool hl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument,
                     struct hl_error *error);
