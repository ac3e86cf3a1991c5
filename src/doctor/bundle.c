#include "doctor/bundle.h"

#include <archive.h>
#include <archive_entry.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "print/table.h"

#define FOLDER "hwlens-bundle/"

static const struct hl_column open_columns[] = {
    {"step"},        {"target"},  {"cpu"},        {"leader"},         {"errno"},  {"type"},
    {"config"},      {"config1"}, {"config2"},    {"config3"},        {"period"}, {"sample_type"},
    {"read_format"}, {"flags"},   {"precise_ip"}, {"exclude_kernel"}, {"error"},
};

static void note_open(void *context, const struct hl_perf_attr *attr,
                      struct hl_attachment attachment, int group, int descriptor, int error_number)
{
    struct hl_bundle *bundle = context;
    const uint64_t *leader =
        group < 0 ? NULL : hl_map_find(&bundle->rows, &(uint64_t){(uint64_t)group});
    hl_table_add(
        bundle->opens, hl_text(bundle->step), hl_text(attachment.pid == -1 ? "cpu" : "task"),
        attachment.cpu < 0 ? HL_NULL : hl_unsigned((uint64_t)attachment.cpu),
        leader ? hl_unsigned(*leader) : HL_NULL, hl_unsigned((uint64_t)error_number),
        hl_unsigned(attr->type), hl_hex(attr->config), hl_hex(attr->config1), hl_hex(attr->config2),
        hl_hex(attr->config3), hl_unsigned(attr->sample_period), hl_hex(attr->sample_type),
        hl_hex(attr->read_format), hl_hex(attr->flags), hl_unsigned(attr->precise_ip),
        hl_unsigned(attr->exclude_kernel), hl_text(error_number ? strerror(error_number) : NULL));
    if (descriptor < 0 || !bundle->opens)
        return;
    uint64_t *row = hl_map_insert(&bundle->rows, &(uint64_t){(uint64_t)descriptor}, NULL);
    bundle->failed |= !row;
    if (row)
        *row = bundle->opens->row_count - 1;
}

static la_ssize_t keep_bytes(struct archive *archive, void *context, const void *bytes, size_t size)
{
    (void)archive;
    struct hl_buffer *kept = context;
    hl_buffer_add(kept, bytes, size);
    return kept->failed ? -1 : (la_ssize_t)size;
}

void hl_bundle_start(struct hl_bundle *bundle)
{
    *bundle = (struct hl_bundle){
        .observer = {note_open, bundle},
        .opens = hl_table_new(open_columns, HL_COUNT(open_columns)),
        .rows = hl_map_make(1, sizeof(uint64_t)),
        .archive = archive_write_new(),
    };
    bundle->failed = !bundle->archive || archive_write_set_format_gnutar(bundle->archive) ||
                     archive_write_add_filter_gzip(bundle->archive) ||
                     archive_write_set_bytes_in_last_block(bundle->archive, 1) ||
                     archive_write_open(bundle->archive, &bundle->bytes, NULL, keep_bytes, NULL);
}

void hl_bundle_add(struct hl_bundle *bundle, const char *name, const void *bytes, size_t size)
{
    char path[PATH_MAX + sizeof(FOLDER)];
    snprintf(path, sizeof(path), FOLDER "%s", name);
    struct archive_entry *entry = archive_entry_new();
    if (entry) {
        archive_entry_set_pathname(entry, path);
        archive_entry_set_mode(entry, AE_IFREG | 0644);
        archive_entry_set_size(entry, (la_int64_t)size);
    }
    bundle->failed = bundle->failed || !entry ||
                     archive_write_header(bundle->archive, entry) < ARCHIVE_WARN ||
                     (size > 0 && archive_write_data(bundle->archive, bytes, size) < 0);
    archive_entry_free(entry);
}

static void add_table(struct hl_bundle *bundle, const char *name, const struct hl_table *table,
                      enum hl_format format)
{
    if (!table || table->failed) {
        bundle->failed = true;
        return;
    }
    struct hl_table quiet = *table;
    struct hl_output output = {.descriptor = -1};
    quiet.warnings = (struct hl_warnings){0};
    hl_render_table(&output, &quiet, format, 0);
    bundle->failed |= output.text.failed;
    hl_bundle_add(bundle, name, output.text.data, output.text.size);
    hl_buffer_free(&output.text);
}

void hl_bundle_add_table(struct hl_bundle *bundle, const char *name, const struct hl_table *table)
{
    add_table(bundle, name, table, HL_FORMAT_JSON);
}

bool hl_bundle_finish(struct hl_bundle *bundle, struct hl_error *error)
{
    add_table(bundle, "opens.csv", bundle->opens, HL_FORMAT_CSV);
    return (!bundle->failed && archive_write_close(bundle->archive) == ARCHIVE_OK) ||
           hl_fail_memory(error);
}

void hl_bundle_free(struct hl_bundle *bundle)
{
    archive_write_free(bundle->archive);
    hl_table_free(bundle->opens);
    hl_map_free(&bundle->rows);
    hl_buffer_free(&bundle->bytes);
}
