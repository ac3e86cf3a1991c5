#include "analysis/annotate/source_files.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/encoding.h"
#include "base/file.h"
#include "base/text.h"
#include "symbols/code.h"

struct hl_source_file {
    struct hl_buffer text;
    HL_ARRAY(uint32_t) line_starts;
    bool is_read;
};

static int open_under(const char *folder, const char *path, struct hl_buffer *found)
{
    struct hl_error ignored;
    for (const char *end = path; end; end = strchr(end, '/')) {
        end += strspn(end, "/");
        found->size = 0;
        hl_buffer_format(found, "%s/%s", folder, end);
        int descriptor = hl_open_regular(hl_buffer_string(found), NULL, &ignored);
        if (descriptor >= 0)
            return descriptor;
    }
    return -1;
}

static int open_source(const struct hl_source_files *files, const char *path,
                       struct hl_buffer *found, struct hl_error *error)
{
    for (size_t at = 0; at < files->folders.count; at++) {
        int descriptor = open_under(files->folders.items[at], path, found);
        if (descriptor >= 0)
            return descriptor;
    }
    found->size = 0;
    hl_buffer_add_text(found, path);
    return hl_open_regular(path, NULL, error);
}

static bool is_newer(const struct stat *source, struct hl_object *binary)
{
    struct hl_elf elf = {0};
    struct stat built;
    bool is_known = hl_object_open_binary(binary, &elf) && elf.path && stat(elf.path, &built) == 0;
    hl_elf_close(&elf);
    return is_known && (source->st_mtim.tv_sec != built.st_mtim.tv_sec
                            ? source->st_mtim.tv_sec > built.st_mtim.tv_sec
                            : source->st_mtim.tv_nsec > built.st_mtim.tv_nsec);
}

/* As compilers count them: a line ends in LF, CR LF or CR. */
static bool cut_lines(struct hl_source_file *file)
{
    hl_buffer_string(&file->text);
    char *text = file->text.data;
    for (size_t start = 0, end = 0, size = file->text.size; start < size; start = end) {
        for (; end < size && text[end] != '\n' && text[end] != '\r'; end++)
            text[end] = text[end] == '\t' ? ' ' : text[end];
        struct hl_span line = hl_span_trim(hl_span_between(text + start, text + end));
        end += text[end] == '\r' && text[end + 1] == '\n' ? 2 : 1;
        text[hl_span_end(line) - text] = '\0';
        if (!hl_array_push(&file->line_starts, (uint32_t)(line.text - text)))
            return false;
    }
    return true;
}

static bool read_text(int descriptor, const char *path, struct stat *status, struct hl_buffer *text,
                      struct hl_error *error)
{
    if (fstat(descriptor, status) != 0)
        return hl_fail_errno(error, "cannot read %s", path);
    if (status->st_size > HL_LARGEST_SOURCE_FILE)
        return hl_fail(error, HL_ERROR_LIMIT, "%s is larger than %d MiB", path,
                       HL_LARGEST_SOURCE_FILE >> 20);
    return hl_read_to_end(descriptor, path, HL_LARGEST_SOURCE_FILE, text, error) &&
           hl_decode_text(text, path, error);
}

static void read_file(struct hl_source_files *files, struct hl_source_file *file, const char *path,
                      struct hl_object *binary)
{
    struct hl_buffer found = {0};
    struct hl_error error;
    struct stat status;
    int descriptor = open_source(files, path, &found, &error);
    file->is_read = descriptor >= 0 &&
                    read_text(descriptor, hl_buffer_string(&found), &status, &file->text, &error);
    if (!file->is_read && error.kind == HL_ERROR_NOT_FOUND)
        hl_warn(files->warnings, "the source %s is not here; give its folder with --source-path",
                path);
    else if (!file->is_read)
        hl_warn(files->warnings, "the source is left out: %s", error.message);
    else if (is_newer(&status, binary))
        hl_warn(files->warnings, "%s is newer than %s, so its lines may not match the code",
                hl_buffer_string(&found), hl_base_name(hl_object_path(binary)));
    files->failed |= file->is_read && !cut_lines(file);
    if (descriptor >= 0)
        close(descriptor);
    hl_buffer_free(&found);
}

const char *hl_source_text(struct hl_source_files *files, struct hl_object *binary,
                           struct hl_source_line line)
{
    if (!line.file || line.line == 0 || files->failed)
        return NULL;
    uint32_t number = hl_names_add(&files->paths, line.file, strlen(line.file));
    bool is_new = number == files->files.count;
    if (number == HL_NO_NAME ||
        (is_new && !hl_array_push(&files->files, (struct hl_source_file){0}))) {
        files->failed = true;
        return NULL;
    }
    struct hl_source_file *file = &files->files.items[number];
    if (is_new)
        read_file(files, file, line.file, binary);
    if (line.line <= file->line_starts.count)
        return file->text.data + file->line_starts.items[line.line - 1];
    if (file->is_read)
        hl_warn(files->warnings, "%s has fewer lines than the file that was compiled", line.file);
    return NULL;
}

static const struct hl_source_file *find_file(const struct hl_source_files *files, const char *path)
{
    uint32_t number = hl_names_find(&files->paths, path, strlen(path));
    return number < files->files.count ? &files->files.items[number] : NULL;
}

const char *hl_indented_source_text(struct hl_source_files *files, struct hl_object *binary,
                                    struct hl_source_line line)
{
    const char *text = hl_source_text(files, binary, line);
    const char *first = text ? find_file(files, line.file)->text.data : NULL;
    while (text != first && text[-1] == ' ')
        text--;
    return text;
}

size_t hl_source_line_count(const struct hl_source_files *files, const char *path)
{
    const struct hl_source_file *file = find_file(files, path);
    return file ? file->line_starts.count : 0;
}

void hl_source_files_free(struct hl_source_files *files)
{
    for (size_t at = 0; at < files->files.count; at++) {
        hl_buffer_free(&files->files.items[at].text);
        hl_array_free(&files->files.items[at].line_starts);
    }
    hl_array_free(&files->files);
    hl_names_free(&files->paths);
}
