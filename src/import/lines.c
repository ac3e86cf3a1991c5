#include "import/lines.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"

#define BLOCK_SIZE ((size_t)1 << 16)
#define USUAL_LONGEST ((size_t)1 << 16)
#define MAGIC_SIZE 8
#define UTF8_MARK "\xef\xbb\xbf"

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
    if (!lines->encoding)
        return read_block(lines, &lines->text, error);
    return read_block(lines, &lines->encoded, error) && convert(lines, error);
}

static bool starts_with(const struct hl_lines *lines, const char *mark)
{
    return lines->text.size >= strlen(mark) && memcmp(lines->text.data, mark, strlen(mark)) == 0;
}

static bool open_converter(struct hl_lines *lines, const char *encoding, struct hl_error *error)
{
    lines->converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)lines->converter == -1)
        return hl_fail_errno(error, "cannot convert %s from %s", lines->name, encoding);
    lines->encoding = encoding;
    return true;
}

static bool read_start(struct hl_lines *lines, struct hl_error *error)
{
    while (lines->text.size < MAGIC_SIZE && !lines->at_end) {
        if (!read_more(lines, error))
            return false;
    }
    if (starts_with(lines, UTF8_MARK))
        lines->start = strlen(UTF8_MARK);
    if (!starts_with(lines, "\xff\xfe") && !starts_with(lines, "\xfe\xff"))
        return true;
    if (!open_converter(lines, starts_with(lines, "\xff") ? "UTF-16LE" : "UTF-16BE", error))
        return false;
    lines->encoded = lines->text;
    lines->text = (struct hl_buffer){0};
    lines->start = strlen(UTF8_MARK);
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
    FILE *file = tmpfile();
    if (!file)
        return hl_fail_errno(error, "cannot make a temporary file for %s", lines->name);
    struct hl_buffer block = {0};
    bool done = true, written = hl_write_all(fileno(file), taken.text, taken.length);
    while (done && written && !lines->at_end) {
        block.size = 0;
        done = read_block(lines, &block, error);
        written = hl_write_all(fileno(file), block.data, block.size);
    }
    if (done && (!written || dup3(fileno(file), lines->descriptor, O_CLOEXEC) < 0))
        done = hl_fail_errno(error, "cannot copy %s to a temporary file", lines->name);
    hl_buffer_free(&block);
    fclose(file);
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
    copy->encoding = NULL;
    copy->text = copy->encoded = (struct hl_buffer){0};
    copy->descriptor = fcntl(lines->descriptor, F_DUPFD_CLOEXEC, 0);
    if (copy->descriptor < 0)
        return hl_fail_errno(error, "cannot read %s twice", lines->name);
    hl_buffer_add(&copy->text, lines->text.data, lines->text.size);
    hl_buffer_add(&copy->encoded, lines->encoded.data, lines->encoded.size);
    if ((!copy->text.failed && !copy->encoded.failed) || hl_fail_memory(error)) {
        if (!lines->encoding || open_converter(copy, lines->encoding, error))
            return true;
    }
    hl_lines_close(copy);
    return false;
}

void hl_lines_close(struct hl_lines *lines)
{
    if (lines->encoding)
        iconv_close(lines->converter);
    close(lines->descriptor);
    hl_buffer_free(&lines->text);
    hl_buffer_free(&lines->encoded);
}
