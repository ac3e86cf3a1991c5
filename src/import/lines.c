#include "import/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/encoding.h"
#include "perfdata/source.h"

#define BLOCK_SIZE ((size_t)1 << 16)
#define USUAL_LONGEST ((size_t)1 << 16)
#define MAGIC_SIZE 8
#define LARGEST_UTF16_FILE ((size_t)1 << 30)

static bool read_block(struct hl_lines *lines, struct hl_buffer *into, struct hl_error *error)
{
    char *room = hl_buffer_reserve(into, BLOCK_SIZE);
    if (!room)
        return hl_fail_memory(error);
    ssize_t size;
    do
        size = lines->offset < 0 ? read(lines->descriptor, room, BLOCK_SIZE)
                                 : pread(lines->descriptor, room, BLOCK_SIZE, lines->offset);
    while (size < 0 && errno == EINTR);
    if (size < 0)
        return hl_fail_errno(error, "cannot read %s", lines->name);
    into->size += (size_t)size;
    lines->offset += lines->offset < 0 ? 0 : size;
    lines->at_end = size == 0;
    return true;
}

static bool read_more(struct hl_lines *lines, struct hl_error *error)
{
    if (lines->start > 0) {
        lines->text.size -= lines->start;
        memmove(lines->text.data, lines->text.data + lines->start, lines->text.size);
        lines->start = 0;
    }
    return read_block(lines, &lines->text, error);
}

/* UTF-16 is converted whole. */
static bool read_start(struct hl_lines *lines, struct hl_error *error)
{
    while ((lines->text.size < MAGIC_SIZE || hl_is_utf16(&lines->text)) && !lines->at_end) {
        if (!read_more(lines, error))
            return false;
        if (lines->text.size > LARGEST_UTF16_FILE)
            return hl_fail(error, HL_ERROR_LIMIT, "%s is UTF-16 and over 1 GiB; save it as UTF-8",
                           lines->name);
    }
    return hl_decode_text(&lines->text, lines->name, error);
}

bool hl_lines_open(struct hl_lines *lines, const char *path, struct hl_error *error)
{
    bool is_standard_input = strcmp(path, "-") == 0;
    *lines = (struct hl_lines){
        .name = is_standard_input ? "standard input" : path,
        .longest = USUAL_LONGEST,
        .descriptor = is_standard_input ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                        : open(path, O_RDONLY | O_CLOEXEC),
    };
    if (lines->descriptor < 0)
        return hl_fail_errno(error, "cannot open %s", lines->name);
    lines->offset = lseek(lines->descriptor, 0, SEEK_CUR);
    if (read_start(lines, error))
        return true;
    hl_lines_close(lines);
    return false;
}

struct hl_span hl_lines_peek(const struct hl_lines *lines)
{
    return (struct hl_span){lines->text.data + lines->start, lines->text.size - lines->start};
}

static const char *find_line_end(const char *text, size_t length)
{
    const char *newline = memchr(text, '\n', length);
    const char *carriage_return = memchr(text, '\r', newline ? (size_t)(newline - text) : length);
    return carriage_return ? carriage_return : newline;
}

bool hl_lines_next(struct hl_lines *lines, struct hl_span *line, struct hl_error *error)
{
    size_t searched = 0;
    for (;;) {
        struct hl_span rest = hl_lines_peek(lines);
        if (lines->after_return && rest.length > 0) {
            lines->after_return = false;
            lines->start += rest.text[0] == '\n';
            continue;
        }
        const char *end = find_line_end(rest.text + searched, rest.length - searched);
        if (end || lines->at_end || rest.length >= lines->longest) {
            *line = rest;
            if (end)
                line->length = (size_t)(end - rest.text);
            else if (rest.length == 0)
                line->text = NULL;
            lines->number += line->text && !lines->unfinished;
            lines->unfinished = !end;
            lines->after_return = end && *end == '\r';
            lines->start += line->length + (end != NULL);
            return true;
        }
        searched = rest.length;
        if (!read_more(lines, error))
            return false;
    }
}

/* Puts `taken` and then the rest of the pipe into a file, which takes the pipe's place. */
static bool spool(struct hl_lines *lines, struct hl_span taken, struct hl_error *error)
{
    int file = hl_spool_open(error);
    if (file < 0)
        return false;
    struct hl_buffer block = {0};
    bool done = hl_spool_write(file, taken.text, taken.length, error);
    for (; done && !lines->at_end; block.size = 0)
        done =
            read_block(lines, &block, error) && hl_spool_write(file, block.data, block.size, error);
    hl_buffer_free(&block);
    close(lines->descriptor);
    lines->descriptor = file;
    lines->offset = (off_t)taken.length;
    lines->at_end = false;
    return done;
}

bool hl_lines_keep_whole(struct hl_lines *lines, struct hl_error *error)
{
    return lines->offset >= 0 || spool(lines, hl_lines_peek(lines), error);
}

bool hl_lines_fork(struct hl_lines *lines, struct hl_lines *copy, struct hl_error *error)
{
    if (lines->offset < 0 && !lines->at_end && !spool(lines, hl_span_of(""), error))
        return false;
    *copy = *lines;
    copy->text = (struct hl_buffer){0};
    copy->descriptor = fcntl(lines->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy->descriptor < 0)
        return hl_fail_errno(error, "cannot read %s twice", lines->name);
    hl_buffer_add(&copy->text, lines->text.data, lines->text.size);
    if (!copy->text.failed)
        return true;
    hl_lines_close(copy);
    return hl_fail_memory(error);
}

void hl_lines_close(struct hl_lines *lines)
{
    close(lines->descriptor);
    hl_buffer_free(&lines->text);
}
