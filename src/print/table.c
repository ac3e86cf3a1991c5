#include "print/table.h"

#include "print/csv.h"
#include "print/json.h"
#include "print/text_table.h"

void hl_render_table(struct hl_output *output, const struct hl_table *table, enum hl_format format,
                     size_t top)
{
    if (format == HL_FORMAT_TEXT) {
        hl_text_table(output, table, top, 0);
        return;
    }
    struct hl_table_stream stream = {.output = output, .format = format, .top = top};
    hl_table_stream_add(&stream, table);
    hl_table_stream_end(&stream, table);
}

static void start(struct hl_table_stream *stream, const struct hl_table *first)
{
    if (stream->started)
        return;
    stream->started = true;
    if (stream->format == HL_FORMAT_JSON)
        hl_json_begin(stream->output);
    else if (stream->format == HL_FORMAT_CSV)
        hl_csv_header(stream->output, first);
}

void hl_table_stream_add(struct hl_table_stream *stream, const struct hl_table *piece)
{
    start(stream, piece);
    if (stream->format == HL_FORMAT_JSON) {
        hl_json_rows(stream->output, piece, stream->top, &stream->has_rows);
    } else if (stream->format == HL_FORMAT_CSV) {
        hl_csv_rows(stream->output, piece, stream->top);
    } else if (piece->row_count > 0) {
        if (stream->has_rows)
            hl_buffer_add_char(&stream->output->text, '\n');
        hl_text_rows(stream->output, piece, stream->top, 0);
        stream->has_rows = true;
    }
}

void hl_table_stream_end(struct hl_table_stream *stream, const struct hl_table *summary)
{
    start(stream, summary);
    if (stream->format == HL_FORMAT_JSON) {
        hl_json_end(stream->output, summary, stream->json_member);
    } else if (stream->format == HL_FORMAT_TEXT && hl_text_has_facts(summary)) {
        if (stream->has_rows)
            hl_buffer_add_char(&stream->output->text, '\n');
        hl_text_facts(stream->output, summary, 0);
    }
}
