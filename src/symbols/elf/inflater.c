#include "symbols/elf/inflater.h"

#include <assert.h>
#include <stdlib.h>

enum status { GOING_ON, ENDED, DAMAGED };

/* ISA-L inflates twice as fast as zlib, but not every system has it. */
#ifdef HL_HAVE_ISAL
#include <isa-l/igzip_lib.h>

typedef struct inflate_state stream_type;

static bool start_stream(stream_type *stream)
{
    isal_inflate_init(stream);
    stream->crc_flag = ISAL_ZLIB;
    return true;
}

/* The state ends in a buffer, of which about half is in use. */
static size_t bytes_in_use(const stream_type *stream)
{
    static_assert(sizeof(*stream) - offsetof(stream_type, tmp_out_buffer) <
                      sizeof(stream->tmp_out_buffer) + sizeof(void *),
                  "the buffer comes last");
    return offsetof(stream_type, tmp_out_buffer) + (size_t)stream->tmp_out_valid;
}

static bool copy_stream(void *copy, stream_type *stream)
{
    memcpy(copy, stream, bytes_in_use(stream));
    return true;
}

static enum status run_stream(stream_type *stream)
{
    if (isal_inflate(stream) != ISAL_DECOMP_OK)
        return DAMAGED;
    return stream->block_state == ISAL_BLOCK_FINISH ? ENDED : GOING_ON;
}

static void end_stream(stream_type *stream)
{
    (void)stream;
}
#else
#include <zlib.h>

typedef z_stream stream_type;

static bool start_stream(stream_type *stream)
{
    return inflateInit(stream) == Z_OK;
}

static size_t bytes_in_use(const stream_type *stream)
{
    return sizeof(*stream);
}

static bool copy_stream(void *copy, stream_type *stream)
{
    return inflateCopy(copy, stream) == Z_OK;
}

static enum status run_stream(stream_type *stream)
{
    int result = inflate(stream, Z_NO_FLUSH);
    if (result == Z_STREAM_END)
        return ENDED;
    return result == Z_OK ? GOING_ON : DAMAGED;
}

static void end_stream(stream_type *stream)
{
    inflateEnd(stream);
}
#endif

/* Both libraries count in 32 bits. */
enum { LARGEST_STEP = 1 << 30 };

struct hl_inflater {
    struct hl_cursor input;
    enum status status;
    _Alignas(stream_type) uint8_t stream[]; /* in a saved inflater, only the bytes in use */
};

static stream_type *stream_of(struct hl_inflater *inflater)
{
    return (stream_type *)(void *)inflater->stream;
}

struct hl_inflater *hl_inflater_new(struct hl_cursor input)
{
    struct hl_inflater *inflater = calloc(1, sizeof(*inflater) + sizeof(stream_type));
    if (!inflater || !start_stream(stream_of(inflater))) {
        free(inflater);
        return NULL;
    }
    inflater->input = input;
    return inflater;
}

static struct hl_inflater *copy_inflater(struct hl_inflater *inflater, size_t stream_size)
{
    struct hl_inflater *copy = malloc(sizeof(*copy) + stream_size);
    if (!copy || !copy_stream(copy->stream, stream_of(inflater))) {
        free(copy);
        return NULL;
    }
    copy->input = inflater->input;
    copy->status = inflater->status;
    return copy;
}

struct hl_inflater *hl_inflater_save(struct hl_inflater *inflater)
{
    return copy_inflater(inflater, bytes_in_use(stream_of(inflater)));
}

struct hl_inflater *hl_inflater_resume(struct hl_inflater *saved)
{
    return copy_inflater(saved, sizeof(stream_type));
}

/* Gives the number of bytes read. */
static size_t read_up_to(struct hl_inflater *inflater, uint8_t *bytes, size_t size)
{
    stream_type *stream = stream_of(inflater);
    size_t done = 0;
    while (done < size && inflater->status == GOING_ON) {
        uint32_t offered = (uint32_t)HL_MIN(inflater->input.left, LARGEST_STEP);
        uint32_t room = (uint32_t)HL_MIN(size - done, LARGEST_STEP);
        stream->next_in = (uint8_t *)inflater->input.next;
        stream->avail_in = offered;
        stream->next_out = bytes + done;
        stream->avail_out = room;
        inflater->status = run_stream(stream);
        hl_cursor_bytes(&inflater->input, offered - stream->avail_in);
        done += room - stream->avail_out;
        if (inflater->status == GOING_ON && stream->avail_in == offered &&
            stream->avail_out == room)
            inflater->status = DAMAGED;
    }
    return done;
}

bool hl_inflater_read(struct hl_inflater *inflater, void *bytes, size_t size)
{
    return read_up_to(inflater, bytes, size) == size && inflater->status != DAMAGED;
}

const uint8_t *hl_inflater_next_input(const struct hl_inflater *inflater)
{
    return inflater->input.next;
}

bool hl_inflater_is_complete(struct hl_inflater *inflater)
{
    uint8_t surplus;
    return read_up_to(inflater, &surplus, 1) == 0 && inflater->status == ENDED;
}

void hl_inflater_free(struct hl_inflater *inflater)
{
    if (inflater)
        end_stream(stream_of(inflater));
    free(inflater);
}
