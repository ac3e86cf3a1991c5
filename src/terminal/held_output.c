#include "terminal/held_output.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"

enum { HELD_BYTES = 1 << 20, PIECE_BYTES = 1 << 16 };

static void print(const char *text, size_t size)
{
    hl_write_all(STDOUT_FILENO, text, size);
}

/* False at the end of the output. */
static bool read_piece(int input, struct hl_buffer *held, bool *is_cut)
{
    if (held->size >= 2 * (size_t)HELD_BYTES) {
        memmove(held->data, held->data + held->size - HELD_BYTES, HELD_BYTES);
        held->size = HELD_BYTES;
        *is_cut = true;
    }
    char piece[PIECE_BYTES];
    ssize_t size = read(input, piece, sizeof(piece));
    if (size > 0)
        hl_buffer_add(held, piece, (size_t)size);
    return size > 0;
}

static _Noreturn void relay(int input, int channel)
{
    static const int ignored[] = {SIGINT, SIGQUIT, SIGHUP, SIGTERM, SIGPIPE, SIGTTOU};
    static const char notice[] = "hwlens: the command's earlier output was not kept\n";
    for (size_t at = 0; at < HL_COUNT(ignored); at++)
        signal(ignored[at], SIG_IGN);
    prctl(PR_SET_NAME, "output-relay");

    struct hl_buffer held = {0};
    bool is_cut = false;
    struct pollfd polled[] = {{.fd = input, .events = POLLIN}, {.fd = channel, .events = POLLIN}};
    while (polled[1].revents == 0 && poll(polled, HL_COUNT(polled), -1) > 0) {
        if (polled[0].revents && !read_piece(input, &held, &is_cut))
            polled[0].fd = -1;
    }
    print(notice, is_cut ? strlen(notice) : 0);
    print(held.data, held.size);
    close(channel);
    for (held.size = 0; read_piece(input, &held, &is_cut); held.size = 0)
        print(held.data, held.size);
    _exit(0);
}

bool hl_hold_output(struct hl_held_output *held, struct hl_error *error)
{
    int output[2] = {-1, -1}, ends[2] = {-1, -1};
    pid_t pid = pipe2(output, O_CLOEXEC) == 0 &&
                        socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0
                    ? fork()
                    : -1;
    if (pid == 0) {
        close(output[1]);
        close(ends[0]);
        relay(output[0], ends[1]);
    }
    if (pid < 0)
        hl_error_set_errno(error, "cannot prepare for the command's output");
    close(output[0]);
    close(ends[1]);
    *held = (struct hl_held_output){output[1], ends[0]};
    if (pid < 0)
        hl_release_output(held);
    return pid > 0;
}

void hl_release_output(struct hl_held_output *held)
{
    char end;
    close(held->for_command);
    if (shutdown(held->channel, SHUT_WR) == 0)
        recv(held->channel, &end, sizeof(end), 0);
    close(held->channel);
}
