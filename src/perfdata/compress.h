/* Packs records into compressed records: pieces of one zstd stream that is never ended. */
#pragma once

#include "base/error.h"
#include "sample/record.h"

/* `type` is HL_RECORD_COMPRESSED or HL_RECORD_COMPRESSED2. */
struct hl_compressor *hl_compressor_new(int level, enum hl_record_type type,
                                        struct hl_error *error);

/* What is appended to `out` can be decompressed without anything that comes later. */
bool hl_compressor_pack(struct hl_compressor *compressor, const void *records, size_t size,
                        struct hl_packer *out, struct hl_error *error);

/* Starts a new stream, for a new file. */
void hl_compressor_restart(struct hl_compressor *compressor);

void hl_compressor_free(struct hl_compressor *compressor);
