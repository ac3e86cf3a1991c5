#include "perfdata/compress.h"

#include <stdlib.h>
#include <zstd.h>

#include "perfdata/format.h"

enum {
    PIECE_SIZE = 63 * 1024,
    /* No piece can then expand to more than perf's buffer holds. */
    FLUSH_SIZE = HL_EXPANSION_BUFFER_SIZE / 2,
};

struct hl_compressor {
    ZSTD_CCtx *stream;
    enum hl_record_type type;
    uint8_t piece[PIECE_SIZE];
};

struct hl_compressor *hl_compressor_new(int level, enum hl_record_type type, struct hl_error *error)
{
    struct hl_compressor *compressor = malloc(sizeof(*compressor));
    if (!compressor || !(compressor->stream = ZSTD_createCCtx())) {
        free(compressor);
        hl_error_set_memory(error);
        return NULL;
    }
    compressor->type = type;
    ZSTD_CCtx_setParameter(compressor->stream, ZSTD_c_compressionLevel, level);
    return compressor;
}

static void put_piece(const struct hl_compressor *compressor, size_t size, struct hl_packer *out)
{
    if (compressor->type == HL_RECORD_COMPRESSED2) {
        size_t start = hl_record_begin(out, HL_RECORD_COMPRESSED2, 0);
        hl_put_u64(out, size);
        hl_put_bytes(out, compressor->piece, size);
        hl_record_end(out, start);
    } else {
        /* The older type has no size of its own for the piece, so it cannot be padded. */
        hl_put_u32(out, HL_RECORD_COMPRESSED);
        hl_put_u16(out, 0);
        hl_put_u16(out, (uint16_t)(HL_RECORD_HEADER_SIZE + size));
        hl_put_bytes(out, compressor->piece, size);
    }
}

bool hl_compressor_pack(struct hl_compressor *compressor, const void *records, size_t size,
                        struct hl_packer *out, struct hl_error *error)
{
    for (size_t done = 0; done < size; done += FLUSH_SIZE) {
        ZSTD_inBuffer in = {(const uint8_t *)records + done, HL_MIN(size - done, FLUSH_SIZE), 0};
        for (size_t left = 1; left > 0;) {
            ZSTD_outBuffer piece = {compressor->piece, PIECE_SIZE, 0};
            left = ZSTD_compressStream2(compressor->stream, &piece, &in, ZSTD_e_flush);
            if (ZSTD_isError(left))
                return hl_fail(error, HL_ERROR_SYSTEM, "cannot compress: %s",
                               ZSTD_getErrorName(left));
            if (piece.pos > 0)
                put_piece(compressor, piece.pos, out);
        }
    }
    return true;
}

void hl_compressor_restart(struct hl_compressor *compressor)
{
    ZSTD_CCtx_reset(compressor->stream, ZSTD_reset_session_only);
}

void hl_compressor_free(struct hl_compressor *compressor)
{
    if (compressor)
        ZSTD_freeCCtx(compressor->stream);
    free(compressor);
}
