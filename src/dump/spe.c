#include "dump/spe.h"

#include "dump/line.h"
#include "sample/spe_text.h"

static void begin_row(struct hl_dump_line *line, uint64_t position, size_t size)
{
    line->needs_comma = false;
    if (line->json) {
        hl_buffer_add_text(line->out, ",\n{");
        hl_dump_hex(line, "position", position);
        hl_dump_word(line, "record", "SPE");
    } else {
        hl_dump_hex_value(line, position);
        hl_buffer_add_text(line->out, " SPE");
    }
    hl_dump_number(line, "size", size);
}

static void end_row(struct hl_dump_line *line)
{
    hl_buffer_add_char(line->out, line->json ? '}' : '\n');
}

static void add_packet(struct hl_dump_line *line, const struct hl_spe_packet *packet,
                       struct hl_bytes bytes)
{
    hl_dump_begin_item(line, "packet");
    hl_dump_bytes(line, "bytes", bytes);
    hl_dump_name(line, "text");
    hl_buffer_add_char(line->out, '"');
    hl_spe_add_text(line->out, packet);
    hl_buffer_add_char(line->out, '"');
    hl_dump_end_item(line);
}

static void add_packets(struct hl_dump_line *line, const struct hl_spe_stream *stream,
                        const struct hl_spe_record *record)
{
    hl_dump_begin_list(line, "packets");
    for (size_t at = record->start, end; at < record->end; at = end) {
        struct hl_spe_packet packet =
            hl_spe_packet_at(stream->bytes + at, record->end - at, stream->offset + at);
        end = packet.kind == HL_SPE_PADDING ? hl_spe_skip_padding(stream, at) : at + packet.size;
        add_packet(line, &packet, (struct hl_bytes){stream->bytes + at, end - at});
    }
    hl_dump_end_list(line);
}

static void add_sample(struct hl_dump_line *line, const struct hl_spe_reader *reader,
                       const struct hl_spe_record *record, struct hl_sample *sample)
{
    hl_spe_describe(&reader->cpu->core, record, sample);
    hl_dump_hex(line, "ip", sample->ip);
    hl_dump_hex(line, "addr", sample->addr);
    if (hl_spe_has(record, HL_SPE_PHYSICAL_ADDRESS))
        hl_dump_hex(line, "phys_addr", sample->phys_addr);
    hl_dump_number(line, "weight", sample->weight);
    hl_dump_hex(line, "data_src", sample->data_src);
}

static void add_record(struct hl_dump_line *line, struct hl_spe_reader *reader,
                       const struct hl_spe_record *record, uint64_t position)
{
    struct hl_sample sample;
    hl_spe_reader_place(reader, record, &sample);
    begin_row(line, position + record->start, record->end - record->start);
    if (hl_spe_is_timed(reader->trace, record))
        hl_dump_number(line, "time", sample.time);
    hl_dump_id(line, "cpu", sample.cpu);
    hl_dump_id(line, "pid", sample.pid);
    hl_dump_id(line, "tid", sample.tid);
    if (hl_spe_is_sample(record))
        add_sample(line, reader, record, &sample);
    add_packets(line, &reader->stream, record);
    end_row(line);
}

uint64_t hl_dump_spe(struct hl_buffer *out, bool json, struct hl_spe_reader *reader,
                     uint64_t position, uint64_t limit)
{
    struct hl_dump_line line = {out, json};
    struct hl_spe_stream *stream = &reader->stream;
    uint64_t rows = 0;
    for (bool more = true; more && rows < limit;) {
        size_t start = hl_spe_skip_padding(stream, stream->next);
        struct hl_spe_record record;
        more = hl_spe_next(stream, &record);
        size_t skipped = (more ? record.start : stream->size) - start;
        if (skipped > 0) {
            begin_row(&line, position + start, skipped);
            hl_dump_bytes(&line, "malformed", (struct hl_bytes){stream->bytes + start, skipped});
            end_row(&line);
            rows++;
        }
        if (more && rows < limit) {
            add_record(&line, reader, &record, position);
            rows++;
        }
    }
    return rows;
}
