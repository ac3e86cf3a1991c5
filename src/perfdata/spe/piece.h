/* Reads one piece of an SPE trace, record by record, and finds the thread and time of each. */
#pragma once

#include "perfdata/contents.h"
#include "perfdata/spe/trace.h"

/* A piece has no more packets than this, with what it carries, nor more samples. */
enum { HL_SPE_PIECE_BYTES = 128 * 1024, HL_SPE_PIECE_SAMPLES = 3072 };

/* Zeroed is ready to seek. */
struct hl_spe_reader {
    struct hl_spe_stream stream;
    const struct hl_spe_trace *trace;
    const struct hl_spe_buffer *buffer;
    const struct hl_spe_cpu *cpu;
    uint32_t context;
    size_t turn_hint;
    struct hl_thread_owner owner; /* the last that was looked up */
    uint64_t owner_until;
    uint8_t *bytes;
};

bool hl_spe_reader_seek(struct hl_spe_reader *reader, const struct hl_recording *recording,
                        const struct hl_spe_piece *piece, struct hl_error *error);

/* Sets `time`, `cpu`, `pid` and `tid`. Call it for every record of `stream`, in order. */
void hl_spe_reader_place(struct hl_spe_reader *reader, const struct hl_spe_record *record,
                         struct hl_sample *sample);

/* Writes the piece's samples as records of its event, and returns their size. */
size_t hl_spe_reader_write_samples(struct hl_spe_reader *reader,
                                   const struct hl_recording *recording, uint8_t *out, size_t room);

void hl_spe_reader_free(struct hl_spe_reader *reader);

static inline bool hl_spe_is_timed(const struct hl_spe_trace *trace,
                                   const struct hl_spe_record *record)
{
    return hl_spe_has(record, HL_SPE_TIMESTAMP) && trace->clock.multiplier != 0;
}
