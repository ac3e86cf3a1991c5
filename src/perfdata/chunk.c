#include "perfdata/chunk.h"

#include "perfdata/reader.h"

bool hl_chunk_fetch(struct hl_chunk *chunk, const struct hl_recording *recording, size_t number,
                    struct hl_error *error)
{
    const struct hl_chunk_place *place = &recording->chunks.items[number];
    const struct hl_data_source *source = &recording->reader->sources.items[place->source];
    chunk->size = 0;
    if (!chunk->bytes && !(chunk->bytes = malloc(HL_CHUNK_MAX_SIZE)))
        return hl_fail_memory(error);
    if (place->spe_piece) {
        if (!hl_spe_reader_seek(&chunk->spe, recording, place->spe_piece, error))
            return false;
        chunk->size =
            hl_spe_reader_write_samples(&chunk->spe, recording, chunk->bytes, HL_CHUNK_MAX_SIZE);
    } else {
        if (!hl_data_source_read(source, source->start + (place->position - source->position),
                                 chunk->bytes, place->size, error))
            return false;
        chunk->size = place->size;
    }
    chunk->position = place->position;
    chunk->swapped = recording->swapped;
    return true;
}

void hl_chunk_free(struct hl_chunk *chunk)
{
    free(chunk->bytes);
    hl_spe_reader_free(&chunk->spe);
    *chunk = (struct hl_chunk){0};
}
