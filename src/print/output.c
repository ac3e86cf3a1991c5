#include "print/output.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/file.h"

enum { DRAIN_SIZE = 64 * 1024, USUAL_TERMINAL_WIDTH = 80 };

bool hl_takes_escape_codes(int descriptor)
{
    const char *no_colour = getenv("NO_COLOR");
    const char *terminal = getenv("TERM");
    return !(no_colour && *no_colour) && terminal && strcmp(terminal, "dumb") != 0 &&
           isatty(descriptor);
}

static void inspect_terminal(struct hl_output *output)
{
    struct winsize window;
    if (ioctl(output->descriptor, TIOCGWINSZ, &window) != 0)
        return;
    output->width = window.ws_col > 0 ? window.ws_col : USUAL_TERMINAL_WIDTH;
    output->colour = hl_takes_escape_codes(output->descriptor);
}

bool hl_output_open(struct hl_output *output, const char *path, int fallback,
                    struct hl_error *error)
{
    *output = (struct hl_output){.descriptor = path ? STDOUT_FILENO : fallback};
    output->name = output->descriptor == STDERR_FILENO ? "standard error" : "standard output";
    if (path && strcmp(path, "-") != 0) {
        output->descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0666);
        if (output->descriptor < 0)
            return hl_fail_errno(error, "cannot write %s", path);
        output->name = path;
        output->owns_descriptor = true;
    }
    inspect_terminal(output);
    return true;
}

static void send(struct hl_output *output, const void *bytes, size_t size)
{
    if (output->error_number == 0 && !hl_write_all(output->descriptor, bytes, size))
        output->error_number = errno;
}

bool hl_output_flush(struct hl_output *output)
{
    if (output->text.failed && output->error_number == 0)
        output->error_number = ENOMEM;
    if (output->descriptor >= 0) {
        send(output, output->text.data, output->text.size);
        output->text.size = 0;
    }
    return output->error_number == 0;
}

bool hl_output_drain(struct hl_output *output)
{
    return output->text.size < DRAIN_SIZE ? output->error_number == 0 : hl_output_flush(output);
}

bool hl_output_write(struct hl_output *output, const void *bytes, size_t size)
{
    if (output->descriptor < 0)
        hl_buffer_add(&output->text, bytes, size);
    else if (hl_output_flush(output))
        send(output, bytes, size);
    return output->error_number == 0;
}

bool hl_output_close(struct hl_output *output, struct hl_error *error)
{
    hl_output_flush(output);
    hl_buffer_free(&output->text);
    if (output->owns_descriptor && close(output->descriptor) != 0 && output->error_number == 0)
        output->error_number = errno;
    output->owns_descriptor = false;
    if (output->error_number == 0)
        return true;
    errno = output->error_number;
    return hl_fail_errno(error, "cannot write %s", output->name ? output->name : "the result");
}
