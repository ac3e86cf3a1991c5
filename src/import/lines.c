#include "import/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#define BLOCK_SIZE ((size_t)1 << 16)
#define USUAL_LONGEST ((size_t)1 << 16)
#define MAGIC_SIZE 8

static bool read_block(struct hl_lines *lines, struct hl_buffer *into, struct hl_error *error)
{
    char *room = hl_buffer_reserve(into, BLOCK_SIZE);
    if (!room)
        return hl_fail_memory(error);
    ssize_t size;
    do
        size = read(lines->descriptor, room, BLOCK_SIZE);
    while (size < 0 && errno == EINTR);
    if (size < 0)
        return hl_fail_errno(error, "cannot read %s", lines->name);
    into->size += (size_t)size;
    lines->at_end = size == 0;
    return true;
}

static bool convert(struct hl_lines *lines, struct hl_error *error)
{
    char *in = lines->encoded.data;
    size_t in_left = lines->encoded.size, room = 2 * in_left, out_left = room;
    char *out = hl_buffer_reserve(&lines->text, room);
    if (!out)
        return hl_fail_memory(error);
    if (iconv(lines->converter, &in, &in_left, &out, &out_left) == (size_t)-1 && errno != EINVAL)
        return hl_fail(error, HL_ERROR_INPUT, "%s starts as UTF-16 but is not", lines->name);
    lines->text.size += room - out_left;
    memmove(lines->encoded.data, in, in_left);
    lines->encoded.size = in_left;
    return true;
}

static bool read_more(struct hl_lines *lines, struct hl_error *error)
{
    if (lines->start > 0) {
        lines->text.size -= lines->start;
        memmove(lines->text.data, lines->text.data + lines->start, lines->text.size);
        lines->start = 0;
    }
    if (!lines->converts)
        return read_block(lines, &lines->text, error);
    return read_block(lines, &lines->encoded, error) && convert(lines, error);
}

static bool starts_with(const struct hl_lines *lines, const char *mark)
{
    return lines->text.size >= strlen(mark) && memcmp(lines->text.data, mark, strlen(mark)) == 0;
}

static bool read_start(struct hl_lines *lines, struct hl_error *error)
{
    while (lines->text.size < MAGIC_SIZE && !lines->at_end) {
        if (!read_more(lines, error))
            return false;
    }
    if (starts_with(lines, "\xef\xbb\xbf"))
        lines->start = 3;
    if (!starts_with(lines, "\xff\xfe") && !starts_with(lines, "\xfe\xff"))
        return true;
    lines->converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)lines->converter == -1)
        return hl_fail_errno(error, "cannot convert %s from UTF-16", lines->name);
    lines->converts = true;
    lines->encoded = lines->text;
    lines->text = (struct hl_buffer){0};
    return convert(lines, error);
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

void hl_lines_close(struct hl_lines *lines)
{
    if (lines->converts)
        iconv_close(lines->converter);
    close(lines->descriptor);
    hl_buffer_free(&lines->text);
    hl_buffer_free(&lines->encoded);
}
