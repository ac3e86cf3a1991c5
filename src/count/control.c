#include "count/control.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"
#include "count/gates.h"

/* perf sends the NUL too, and programs that are written for it read all five bytes. */
static const char acknowledgement[] = "ack\n";

static int fail_usage(struct hl_error *error, const char *problem, struct hl_span what)
{
    hl_error_set(error, HL_ERROR_USAGE, HL_NO_POSITION, "--control: '%.*s' %s",
                 HL_SPAN_ARGUMENTS(what), problem);
    return -1;
}

/* For writing too, so that opening waits for nobody, and writers may come and go. */
static int open_fifo(struct hl_span name, struct hl_error *error)
{
    char path[PATH_MAX] = "";
    struct stat status;
    memcpy(path, name.text, HL_MIN(name.length, sizeof(path) - 1));
    if (stat(path, &status) != 0 || !S_ISFIFO(status.st_mode))
        return fail_usage(error, "is not a FIFO; make one with mkfifo", name);
    int descriptor = open(path, O_RDWR | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0)
        (void)hl_fail_errno(error, "--control: cannot open %s", path);
    return descriptor;
}

/* A copy, since inherited pipes are handed over to the command. */
static int copy_descriptor(struct hl_span number, int wrong_mode, struct hl_error *error)
{
    uint64_t descriptor;
    int flags = hl_parse_unsigned(number, 10, &descriptor) && descriptor <= INT_MAX
                    ? fcntl((int)descriptor, F_GETFL)
                    : -1;
    /* One that closes on exec was not inherited, but is our own. */
    if (flags < 0 || fcntl((int)descriptor, F_GETFD) != 0)
        return fail_usage(error, "is not an open descriptor", number);
    if ((flags & O_ACCMODE) == wrong_mode)
        return fail_usage(
            error, wrong_mode == O_WRONLY ? "is not open for reading" : "is not open for writing",
            number);
    int copy = fcntl((int)descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (copy < 0)
        (void)hl_fail_errno(error, "--control: cannot use descriptor %d", (int)descriptor);
    return copy;
}

bool hl_control_open(struct hl_control *control, const char *description, struct hl_error *error)
{
    *control = (struct hl_control){.commands = -1, .acknowledgements = -1};
    bool is_fifo = hl_starts_with(description, "fifo:");
    if (!is_fifo && !hl_starts_with(description, "fd:"))
        return fail_usage(error, "is neither fifo:COMMANDS[,ACKS] nor fd:COMMANDS[,ACKS]",
                          hl_span_of(description)) >= 0;
    const char *names = strchr(description, ':') + 1;
    struct hl_span first = {names, strcspn(names, ",")};
    control->commands = is_fifo ? open_fifo(first, error) : copy_descriptor(first, O_WRONLY, error);
    if (control->commands < 0 || !names[first.length])
        return control->commands >= 0;
    struct hl_span second = hl_span_of(names + first.length + 1);
    control->acknowledgements =
        is_fifo ? open_fifo(second, error) : copy_descriptor(second, O_RDONLY, error);
    return control->acknowledgements >= 0;
}

/* Never waits for a reader who does not read. */
static void acknowledge(const struct hl_control *control, struct hl_warnings *warnings)
{
    struct pollfd room = {.fd = control->acknowledgements, .events = POLLOUT};
    if (room.fd >= 0 &&
        (poll(&room, 1, 0) != 1 || write(room.fd, acknowledgement, sizeof(acknowledgement)) < 0))
        hl_warn(warnings, "--control: nobody reads the acknowledgements");
}

struct command {
    struct hl_span word;
    struct hl_span event; /* empty for all */
};

static struct command pending_command(const struct hl_control *control)
{
    struct hl_span text = hl_span_trim((struct hl_span){control->pending, control->pending_size});
    const char *blank = memchr(text.text, ' ', text.length);
    blank = blank ? blank : hl_span_end(text);
    return (struct command){hl_span_between(text.text, blank),
                            hl_span_trim(hl_span_between(blank, hl_span_end(text)))};
}

static bool is_known(struct hl_span word)
{
    return hl_span_is(word, "enable") || hl_span_is(word, "disable") || hl_span_is(word, "ping");
}

static bool switch_events(const struct hl_control *control, struct command command,
                          struct hl_counters *counters, struct hl_warnings *warnings,
                          struct hl_error *error)
{
    bool on = hl_span_is(command.word, "enable");
    if (command.event.length == 0)
        return hl_switch_all_events(counters, on, error);
    if (control->switches_only_all)
        hl_warn(warnings, "--control: single events are not switched for a command's --per-thread");
    else if (hl_switch_event(counters, command.event, on, error))
        hl_warn(warnings, "--control: single events were switched, so counts may cover different "
                          "times, and metrics that combine them mislead");
    else if (error->kind == HL_ERROR_NOT_FOUND)
        hl_warn(warnings, "--control: %s", error->message);
    else
        return false;
    return true;
}

static bool run_pending(struct hl_control *control, struct hl_counters *counters,
                        struct hl_warnings *warnings, struct hl_error *error)
{
    struct command command = pending_command(control);
    control->pending_size = 0;
    if (command.word.length == 0)
        return true;
    if (!is_known(command.word))
        hl_warn(warnings, "--control: '%.*s' is ignored; the commands are enable, disable and ping",
                HL_SPAN_ARGUMENTS(command.word));
    else if (!hl_span_is(command.word, "ping") &&
             !switch_events(control, command, counters, warnings, error))
        return false;
    acknowledge(control, warnings);
    return true;
}

bool hl_control_serve(struct hl_control *control, struct hl_counters *counters,
                      struct hl_warnings *warnings, struct hl_error *error)
{
    char bytes[PIPE_BUF];
    ssize_t size = read(control->commands, bytes, sizeof(bytes));
    if (size < 0 && (errno == EAGAIN || errno == EINTR))
        return true;
    if (size <= 0) {
        close(control->commands);
        control->commands = -1;
        return run_pending(control, counters, warnings, error);
    }
    for (ssize_t at = 0; at < size; at++) {
        if (bytes[at] == '\n' || bytes[at] == '\0') {
            if (!run_pending(control, counters, warnings, error))
                return false;
        } else if (control->pending_size < sizeof(control->pending)) {
            control->pending[control->pending_size++] = bytes[at];
        }
    }
    /* perf also takes a command that nothing ends, and its sender then waits for the answer. */
    return bytes[size - 1] == ' ' || !is_known(pending_command(control).word) ||
           run_pending(control, counters, warnings, error);
}

void hl_control_close(struct hl_control *control)
{
    if (control->commands >= 0)
        close(control->commands);
    if (control->acknowledgements >= 0)
        close(control->acknowledgements);
}
