#include "terminal/screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <errno.h>
#include <locale.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <term.h>
#include <termios.h>
#include <unistd.h>

#undef columns /* of term.h, which has a macro for each capability */

#include "base/file.h"
#include "print/output.h"
#include "print/width.h"

#define BOLD_ON "\033[1m"
#define BOLD_OFF "\033[0m"

enum { ESCAPE_DELAY_MS = 50, ACCENT_PAIR = 1, ASCII_DELETE = 127 };
enum { FULL_BLOCK = 0x2588, HALF_BLOCK = 0x258c, THINNEST_BLOCK = 0x258f };

static const int ending_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGUSR2, SIGALRM, SIGPIPE};
static const int crashing_signals[] = {SIGQUIT, SIGABRT, SIGSEGV, SIGBUS,  SIGFPE,
                                       SIGILL,  SIGTRAP, SIGSYS,  SIGXCPU, SIGXFSZ};

/* There is one terminal, and signal handlers must reach it. */
static struct {
    SCREEN *curses;
    struct termios modes;
    struct hl_buffer reset; /* what endwin would write, which a handler must not call */
    struct sigaction actions[NSIG];
    volatile sig_atomic_t caught;
    bool has_colour;
} screen;

static void restore_and_raise(int number)
{
    hl_write_all(STDOUT_FILENO, screen.reset.data, screen.reset.size);
    tcsetattr(STDOUT_FILENO, TCSANOW, &screen.modes);
    sigaction(number, &screen.actions[number], NULL);
    raise(number);
}

/* The second signal does not wait for the work in hand. */
static void note_signal(int number)
{
    if (screen.caught)
        restore_and_raise(number);
    screen.caught = number;
}

static void catch_signals(const int *numbers, size_t count, void (*handler)(int))
{
    for (const int *number = numbers; number < numbers + count; number++) {
        sigaction(*number, NULL, &screen.actions[*number]);
        if (screen.actions[*number].sa_handler != SIG_IGN)
            sigaction(*number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART},
                      NULL);
    }
}

static void release_signals(const int *numbers, size_t count)
{
    for (const int *number = numbers; number < numbers + count; number++)
        sigaction(*number, &screen.actions[*number], NULL);
}

static void prepare_reset(void)
{
    static const char *const capabilities[] = {"sgr0", "cnorm", "rmkx", "rmcup"};
    for (size_t at = 0; at < HL_COUNT(capabilities); at++) {
        const char *code = tigetstr(capabilities[at]);
        /* A delay for old terminals may follow. */
        if (code)
            hl_buffer_add(&screen.reset, code, strcspn(code, "$"));
    }
}

bool hl_screen_check(struct hl_error *error)
{
    if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
        return hl_fail(error, HL_ERROR_UNSUPPORTED, "standard %s is not a terminal",
                       isatty(STDOUT_FILENO) ? "input" : "output");
    int status;
    if (setupterm(NULL, STDOUT_FILENO, &status) == OK) {
        bool moves_cursor = tigetstr("cup") != NULL;
        del_curterm(cur_term);
        if (moves_cursor)
            return true;
    }
    const char *name = getenv("TERM");
    return hl_fail(error, HL_ERROR_UNSUPPORTED,
                   "a terminal with TERM=%.100s is not known to move its cursor", name ? name : "");
}

bool hl_screen_open(struct hl_error *error)
{
    setlocale(LC_CTYPE, "");
    tcgetattr(STDOUT_FILENO, &screen.modes);
    catch_signals(ending_signals, HL_COUNT(ending_signals), note_signal);
    catch_signals(crashing_signals, HL_COUNT(crashing_signals), restore_and_raise);
    /* ncurses would keep that size for good. A command under `top` has already started. */
    unsetenv("LINES");
    unsetenv("COLUMNS");
    screen.curses = newterm(NULL, stdout, stdin);
    if (!screen.curses) {
        hl_screen_close();
        return hl_fail(error, HL_ERROR_UNSUPPORTED, "the terminal cannot be set up");
    }
    prepare_reset();
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(ESCAPE_DELAY_MS);
    curs_set(0);
    screen.has_colour = hl_takes_escape_codes(STDOUT_FILENO) && start_color() == OK &&
                        use_default_colors() == OK && init_pair(ACCENT_PAIR, COLOR_CYAN, -1) == OK;
    return true;
}

void hl_screen_close(void)
{
    if (screen.curses)
        endwin();
    release_signals(ending_signals, HL_COUNT(ending_signals));
    release_signals(crashing_signals, HL_COUNT(crashing_signals));
    hl_buffer_free(&screen.reset);
}

void hl_screen_raise_caught_signal(void)
{
    if (screen.caught)
        raise(screen.caught);
}

size_t hl_screen_width(void)
{
    return (size_t)COLS;
}

size_t hl_screen_height(void)
{
    return (size_t)LINES;
}

static int translate(int key)
{
    static const int pairs[][2] = {
        {KEY_UP, HL_PRESSED_UP},
        {KEY_DOWN, HL_PRESSED_DOWN},
        {KEY_LEFT, HL_PRESSED_LEFT},
        {KEY_RIGHT, HL_PRESSED_RIGHT},
        {KEY_PPAGE, HL_PRESSED_PAGE_UP},
        {KEY_NPAGE, HL_PRESSED_PAGE_DOWN},
        {KEY_HOME, HL_PRESSED_HOME},
        {KEY_END, HL_PRESSED_END},
        {KEY_ENTER, HL_PRESSED_ENTER},
        {KEY_BACKSPACE, HL_PRESSED_BACKSPACE},
        {ASCII_DELETE, HL_PRESSED_BACKSPACE},
        {'\b', HL_PRESSED_BACKSPACE},
        {KEY_RESIZE, HL_SCREEN_RESIZED},
    };
    for (size_t at = 0; at < HL_COUNT(pairs); at++) {
        if (pairs[at][0] == key)
            return pairs[at][1];
    }
    if (key == ('L' & 0x1f))
        clearok(curscr, true);
    return key > 0 && key <= UINT8_MAX ? key : HL_PRESSED_NOTHING;
}

/* ncurses cannot tell a terminal that has gone from one that is quiet, so the waiting is ours. */
int hl_screen_key(int milliseconds)
{
    struct pollfd input = {.fd = STDIN_FILENO, .events = POLLIN};
    int key = getch();
    if (key == ERR && !screen.caught && poll(&input, 1, milliseconds) != 0)
        key = getch();
    return screen.caught || input.revents & (POLLHUP | POLLERR | POLLNVAL) ? HL_SCREEN_LOST
                                                                           : translate(key);
}

/* A character that the locale lacks keeps its width, so that columns stay aligned. */
static void add_character(uint32_t code_point, size_t width)
{
    wchar_t character = (wchar_t)code_point;
    if (wcwidth(character) == (int)width) {
        addnwstr(&character, 1);
        return;
    }
    bool is_bar = code_point >= FULL_BLOCK && code_point <= THINNEST_BLOCK;
    while (width-- > 0)
        addch(!is_bar ? '?' : code_point <= HALF_BLOCK ? '#' : ' ');
}

static bool has_code(const char *next, const char *end, const char *code)
{
    return (size_t)(end - next) >= strlen(code) && memcmp(next, code, strlen(code)) == 0;
}

void hl_screen_line(size_t row, struct hl_span text, enum hl_line_style style)
{
    const attr_t styles[] = {
        [HL_LINE_BOLD] = A_BOLD,
        [HL_LINE_REVERSED] = A_REVERSE,
        [HL_LINE_ACCENT] = screen.has_colour ? COLOR_PAIR(ACCENT_PAIR) : A_NORMAL,
    };
    if (row >= hl_screen_height())
        return;
    move((int)row, 0);
    attrset(styles[style]);
    size_t room = hl_screen_width();
    for (const char *next = text.text, *end = hl_span_end(text); next < end;) {
        if (has_code(next, end, BOLD_ON) || has_code(next, end, BOLD_OFF)) {
            attrset(styles[style] | (has_code(next, end, BOLD_ON) ? A_BOLD : A_NORMAL));
            next += strlen(BOLD_ON);
            continue;
        }
        uint32_t code_point;
        size_t size = hl_utf8_decode(next, (size_t)(end - next), &code_point);
        size_t width = size > 1 ? hl_text_width(next, size) : 1;
        if (width > room)
            break;
        add_character(size > 0 ? code_point : '?', width);
        room -= width;
        next += HL_MAX(size, 1);
    }
    while (room-- > 0)
        addch(' ');
}

void hl_screen_erase(void)
{
    erase();
}

void hl_screen_show(void)
{
    refresh();
}

bool hl_start_thread(pthread_t *thread, void *(*run)(void *), void *argument,
                     struct hl_error *error)
{
    sigset_t blocked, before;
    sigfillset(&blocked);
    for (size_t at = 0; at < HL_COUNT(crashing_signals); at++)
        sigdelset(&blocked, crashing_signals[at]);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = failure;
    return failure == 0 || hl_fail_errno(error, "cannot start a thread");
}
