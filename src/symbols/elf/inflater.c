#include "symbols/elf/inflater.h"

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

static bool copy_stream(stream_type *copy, stream_type *stream)
{
    *copy = *stream;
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

static bool copy_stream(stream_type *copy, stream_type *stream)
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
    stream_type stream;
};

struct hl_inflater *hl_inflater_new(struct hl_cursor input)
{
    struct hl_inflater *inflater = calloc(1, sizeof(*inflater));
    if (!inflater || !start_stream(&inflater->stream)) {
        free(inflater);
        return NULL;
    }
    inflater->input = input;
    return inflater;
}

struct hl_inflater *hl_inflater_copy(struct hl_inflater *inflater)
{
    struct hl_inflater *copy = malloc(sizeof(*copy));
    if (!copy || !copy_stream(&copy->stream, &inflater->stream)) {
        free(copy);
        return NULL;
    }
    copy->input = inflater->input;
    copy->status = inflater->status;
    return copy;
}

/* Gives the number of bytes read. */
static size_t read_up_to(struct hl_inflater *inflater, uint8_t *bytes, size_t size)
{
    stream_type *stream = &inflater->stream;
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
        end_stream(&inflater->stream);
    free(inflater);
}
