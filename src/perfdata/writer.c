#include "perfdata/writer.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "perfdata/compress.h"
#include "perfdata/extension.h"
#include "perfdata/header_encode.h"

enum { DRAIN_SIZE = 256 * 1024, DATA_SIZE_OFFSET = 48 };

struct hl_writer {
    struct hl_header_contents contents;
    const char *name;
    int descriptor;      /* of the file that has the header */
    int data_descriptor; /* of the newest data.N, or -1 */
    unsigned data_files;
    uint64_t data_offset, data_end; /* in the file that has the header */
    uint64_t written, plain_bytes, packed_bytes;
    struct hl_packer records; /* waiting */
    struct hl_packer staged;  /* headers and compressed records on their way out */
    struct hl_compressor *compressor;
    struct hl_arena arena;
};

static bool write_bytes(struct hl_writer *writer, const void *bytes, size_t size,
                        struct hl_error *error)
{
    bool to_main = writer->data_descriptor < 0;
    if (!hl_write_all(to_main ? writer->descriptor : writer->data_descriptor, bytes, size))
        return hl_fail_errno(error, "cannot write to %s", writer->name);
    writer->written += size;
    writer->data_end += to_main ? size : 0;
    return true;
}

static bool write_and_clear(struct hl_writer *writer, struct hl_packer *packer,
                            struct hl_error *error)
{
    size_t size = packer->bytes.size;
    packer->bytes.size = 0;
    if (packer->bytes.failed)
        return hl_fail_memory(error);
    return write_bytes(writer, packer->bytes.data, size, error);
}

static int create(const char *path, struct hl_error *error)
{
    if (!path) {
        hl_error_set_memory(error);
        return -1;
    }
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC | O_NOCTTY, 0600);
    if (descriptor < 0)
        hl_error_set_errno(error, "cannot create %s", path);
    return descriptor;
}

static bool open_output(struct hl_writer *writer, const char *path, struct hl_error *error)
{
    enum hl_file_layout *layout = &writer->contents.options.layout;
    if (strcmp(path, "-") == 0) {
        *layout = HL_LAYOUT_PIPE;
        writer->name = "standard output";
        writer->descriptor = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
        return writer->descriptor >= 0 || hl_fail_errno(error, "cannot write to %s", writer->name);
    }
    writer->name = hl_arena_string(&writer->arena, path);
    if (!writer->name)
        return hl_fail_memory(error);
    if (*layout == HL_LAYOUT_DIRECTORY) {
        if (mkdir(path, 0700) != 0)
            return hl_fail_errno(error, "cannot create the directory %s", path);
        path = hl_arena_format(&writer->arena, "%s/data", path);
    }
    writer->descriptor = create(path, error);
    if (writer->descriptor < 0)
        return false;
    if (writer->contents.options.shown_name)
        writer->name = writer->contents.options.shown_name;
    if (lseek(writer->descriptor, 0, SEEK_CUR) < 0 && errno == ESPIPE)
        *layout = HL_LAYOUT_PIPE;
    return true;
}

static bool write_start(struct hl_writer *writer, struct hl_error *error)
{
    const struct hl_header_contents *contents = &writer->contents;
    struct hl_packer *out = &writer->staged;
    if (contents->options.layout != HL_LAYOUT_PIPE) {
        hl_file_header_encode(out, contents, 0, 0);
        writer->data_offset = out->bytes.size;
        if (contents->options.crash_safe)
            hl_early_features_encode(out, contents);
    } else if (!hl_pipe_header_encode(out, contents) && !out->bytes.failed) {
        return hl_fail(error, HL_ERROR_LIMIT,
                       "an event is open on more CPUs and threads than a pipe can describe; write "
                       "to a file instead");
    }
    const struct hl_setting_list *properties = &contents->features->properties;
    for (size_t index = 0; index < properties->count; index++)
        hl_property_encode(out, properties->items[index].name, properties->items[index].value);
    return write_and_clear(writer, out, error);
}

static bool start_compressor(struct hl_writer *writer, struct hl_error *error)
{
    const struct hl_writer_options *options = &writer->contents.options;
    if (options->compression_level == 0)
        return true;
    writer->compressor = hl_compressor_new(
        options->compression_level,
        options->compressed2 ? HL_RECORD_COMPRESSED2 : HL_RECORD_COMPRESSED, error);
    return writer->compressor;
}

struct hl_writer *hl_writer_open(const char *path, const struct hl_writer_options *options,
                                 const struct hl_features *features,
                                 const struct hl_recorded_events *events, struct hl_error *error)
{
    struct hl_writer *writer = malloc(sizeof(*writer));
    if (!writer) {
        hl_error_set_memory(error);
        return NULL;
    }
    *writer = (struct hl_writer){
        .contents = {.options = *options, .features = features, .events = events},
        .descriptor = -1,
        .data_descriptor = -1,
        .records.swapped = options->swapped,
        .staged.swapped = options->swapped,
    };
    uint32_t *attr_size = &writer->contents.options.attr_size;
    for (size_t index = 0; options->attr_size == 0 && index < events->count; index++)
        *attr_size = HL_MAX(*attr_size, hl_attr_needed_size(&events->items[index].attr));

    if (start_compressor(writer, error) && open_output(writer, path, error) &&
        write_start(writer, error))
        return writer;
    hl_writer_free(writer);
    return NULL;
}

struct hl_packer *hl_writer_records(struct hl_writer *writer)
{
    return &writer->records;
}

static bool publish_data_size(struct hl_writer *writer, struct hl_error *error)
{
    uint8_t size[sizeof(uint64_t)];
    hl_store_u64(size, writer->data_end - writer->data_offset, writer->contents.options.swapped);
    return pwrite(writer->descriptor, size, sizeof(size), DATA_SIZE_OFFSET) == sizeof(size) ||
           hl_fail_errno(error, "cannot write to %s", writer->name);
}

static bool write_records(struct hl_writer *writer, struct hl_error *error)
{
    struct hl_buffer *records = &writer->records.bytes;
    const struct hl_writer_options *options = &writer->contents.options;
    if (options->observe && !records->failed)
        options->observe(options->observer_context, records);
    if (!writer->compressor || records->failed)
        return write_and_clear(writer, &writer->records, error);
    if (!hl_compressor_pack(writer->compressor, records->data, records->size, &writer->staged,
                            error))
        return false;
    writer->plain_bytes += records->size;
    writer->packed_bytes += writer->staged.bytes.size;
    records->size = 0;
    return write_and_clear(writer, &writer->staged, error);
}

bool hl_writer_flush(struct hl_writer *writer, struct hl_error *error)
{
    const struct hl_writer_options *options = &writer->contents.options;
    return write_records(writer, error) &&
           (!options->crash_safe || options->layout == HL_LAYOUT_PIPE ||
            publish_data_size(writer, error));
}

bool hl_writer_drain(struct hl_writer *writer, struct hl_error *error)
{
    return writer->records.bytes.size < DRAIN_SIZE || hl_writer_flush(writer, error);
}

bool hl_writer_end_round(struct hl_writer *writer, struct hl_error *error)
{
    hl_record_end(&writer->records, hl_record_begin(&writer->records, HL_RECORD_FINISHED_ROUND, 0));
    return hl_writer_drain(writer, error);
}

bool hl_writer_add_plain(struct hl_writer *writer, const void *bytes, size_t size,
                         struct hl_error *error)
{
    return hl_writer_flush(writer, error) && write_bytes(writer, bytes, size, error);
}

/* Some file systems report a failed write only when the file is closed. */
static bool close_checked(const struct hl_writer *writer, int *descriptor, struct hl_error *error)
{
    int closing = *descriptor;
    *descriptor = -1;
    return closing < 0 || close(closing) == 0 ||
           hl_fail_errno(error, "cannot write to %s", writer->name);
}

bool hl_writer_next_file(struct hl_writer *writer, struct hl_error *error)
{
    if (writer->contents.options.layout != HL_LAYOUT_DIRECTORY)
        return true;
    if (!hl_writer_flush(writer, error) || !close_checked(writer, &writer->data_descriptor, error))
        return false;
    if (writer->compressor)
        hl_compressor_restart(writer->compressor);
    writer->data_descriptor = create(
        hl_arena_format(&writer->arena, "%s/data.%u", writer->name, writer->data_files++), error);
    return writer->data_descriptor >= 0;
}

static bool rewrite_header(struct hl_writer *writer, uint64_t data_size, uint64_t feature_bits,
                           struct hl_error *error)
{
    struct hl_buffer *header = &writer->staged.bytes;
    hl_file_header_encode(&writer->staged, &writer->contents, data_size, feature_bits);
    size_t size = header->size;
    header->size = 0;
    if (header->failed)
        return hl_fail_memory(error);
    return pwrite(writer->descriptor, header->data, size, 0) == (ssize_t)size ||
           hl_fail_errno(error, "cannot write to %s", writer->name);
}

static bool finish_file(struct hl_writer *writer, struct hl_error *error)
{
    /* A data size of zero would mean unfinished. */
    if (writer->data_end == writer->data_offset &&
        !(hl_writer_end_round(writer, error) && hl_writer_flush(writer, error)))
        return false;
    if (writer->packed_bytes > 0)
        writer->contents.compression_ratio = (uint32_t)(writer->plain_bytes / writer->packed_bytes);

    /* The data's end is set first, so that half-written features cannot pass for records. */
    uint64_t data_size = writer->data_end - writer->data_offset;
    if (!publish_data_size(writer, error))
        return false;
    uint64_t bits = hl_file_features_encode(&writer->staged, &writer->contents, writer->data_end);
    return write_and_clear(writer, &writer->staged, error) &&
           rewrite_header(writer, data_size, bits, error);
}

bool hl_writer_finish(struct hl_writer *writer, struct hl_error *error)
{
    return hl_writer_flush(writer, error) &&
           close_checked(writer, &writer->data_descriptor, error) &&
           (writer->contents.options.layout == HL_LAYOUT_PIPE || finish_file(writer, error)) &&
           close_checked(writer, &writer->descriptor, error);
}

uint64_t hl_writer_size(const struct hl_writer *writer)
{
    return writer->written;
}

void hl_writer_free(struct hl_writer *writer)
{
    if (!writer)
        return;
    if (writer->descriptor >= 0)
        close(writer->descriptor);
    if (writer->data_descriptor >= 0)
        close(writer->data_descriptor);
    hl_compressor_free(writer->compressor);
    hl_buffer_free(&writer->records.bytes);
    hl_buffer_free(&writer->staged.bytes);
    hl_arena_free(&writer->arena);
    free(writer);
}
