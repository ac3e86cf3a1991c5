#include "symbols/elf/contents.h"

#include <sys/mman.h>
#include <zstd.h>

#include "base/text.h"
#include "symbols/elf/inflater.h"

enum {
    COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which glibc 2.36 lacks */
    /* A checkpoint takes about 55 KB, and a read first inflates half an interval on average. */
    SHORTEST_INTERVAL = 128 << 10,
    LONGEST_INTERVAL = 768 << 10,
    USUAL_CHECKPOINTS = 256,
    SKIP_SIZE = 64 << 10,
    MOST_PASSES = 3,
    ALWAYS_ALLOWED_SIZE = 256 << 20,
    MOST_EXPANSION = 1000,
};

/* Before ELF had a flag for it, a section was renamed, and began with "ZLIB" and its size. */
static uint64_t read_gnu_header(struct hl_section_contents *contents)
{
    uint64_t size = 0;
    hl_cursor_bytes(&contents->stored, strlen("ZLIB"));
    for (size_t i = 0; i < sizeof(size); i++)
        size = size << 8 | hl_cursor_u8(&contents->stored);
    return size;
}

static uint64_t read_elf_header(struct hl_section_contents *contents, uint32_t *method)
{
    struct hl_cursor *stored = &contents->stored;
    bool wide = contents->elf->header.e_ident[EI_CLASS] == ELFCLASS64;
    *method = hl_cursor_u32(stored);
    uint32_t narrow_size = hl_cursor_u32(stored);
    uint64_t size = wide ? hl_cursor_u64(stored) : narrow_size;
    hl_cursor_bytes(stored, wide ? sizeof(uint64_t) : sizeof(uint32_t)); /* the alignment */
    return size;
}

static bool fail_damaged(const struct hl_section_contents *contents, struct hl_error *error)
{
    return hl_fail(error, HL_ERROR_INPUT, "its section %s is damaged",
                   contents->name ? contents->name : "of DWARF");
}

static bool reserve(struct hl_section_contents *contents, uint64_t size, struct hl_error *error)
{
    if (size == 0)
        return fail_damaged(contents, error);
    if (size > ALWAYS_ALLOWED_SIZE + (uint64_t)MOST_EXPANSION * contents->stored.left ||
        size > SIZE_MAX / 2)
        return hl_fail(error, HL_ERROR_LIMIT, "its section %s would grow more than %d times",
                       contents->name, MOST_EXPANSION);
    void *bytes = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return hl_fail_memory(error);
    /* With huge pages, loading a few bytes here and there would take all the memory. */
    madvise(bytes, (size_t)size, MADV_NOHUGEPAGE);
    contents->bytes = bytes;
    contents->is_copy = true;
    contents->size = (size_t)size;
    return true;
}

bool hl_contents_open(struct hl_section_contents *contents, const struct hl_elf *elf,
                      const struct hl_elf_section *section, struct hl_error *error)
{
    *contents = (struct hl_section_contents){
        .elf = elf, .name = section->name, .stored = hl_elf_contents(elf, section)};
    uint32_t method = ELFCOMPRESS_ZLIB;
    uint64_t size;
    if (section->header.sh_flags & SHF_COMPRESSED) {
        size = read_elf_header(contents, &method);
    } else if (hl_starts_with(section->name, ".zdebug")) {
        size = read_gnu_header(contents);
    } else {
        contents->bytes = contents->stored.next;
        contents->size = contents->stored.left;
        contents->is_loaded = true;
        return true;
    }
    if (method != ELFCOMPRESS_ZLIB && method != COMPRESSED_WITH_ZSTD)
        return hl_fail(error, HL_ERROR_UNSUPPORTED,
                       "its section %s is compressed with method %u, not zlib or zstd",
                       section->name, method);
    contents->compression = method == ELFCOMPRESS_ZLIB ? HL_COMPRESSION_ZLIB : HL_COMPRESSION_ZSTD;
    return reserve(contents, size, error);
}

static bool add_checkpoint(struct hl_section_contents *contents)
{
    if (!hl_array_reserve(&contents->checkpoints, 1))
        return false;
    struct hl_inflater_position checkpoint = {contents->reader.offset,
                                              hl_inflater_save(contents->reader.inflater)};
    return checkpoint.inflater && hl_array_push(&contents->checkpoints, checkpoint);
}

static bool inflate_next(struct hl_section_contents *contents, void *bytes, size_t size,
                         struct hl_error *error)
{
    struct hl_inflater_position *reader = &contents->reader;
    size_t count = contents->checkpoints.count;
    uint64_t last = count > 0 ? contents->checkpoints.items[count - 1].offset : 0;
    uint64_t interval =
        HL_MIN(HL_MAX(contents->size / USUAL_CHECKPOINTS, SHORTEST_INTERVAL), LONGEST_INTERVAL);
    if (reader->offset >= last + interval && !add_checkpoint(contents))
        return hl_fail_memory(error);

    const uint8_t *first_input = hl_inflater_next_input(reader->inflater);
    bool sound = hl_inflater_read(reader->inflater, bytes, size);
    hl_elf_release(contents->elf, first_input,
                   (size_t)(hl_inflater_next_input(reader->inflater) - first_input));
    reader->offset += size;
    contents->bytes_inflated += size;
    if (sound && reader->offset == contents->size)
        sound = hl_inflater_is_complete(reader->inflater);
    return sound || fail_damaged(contents, error);
}

static bool resume_before(struct hl_section_contents *contents, uint64_t offset)
{
    const struct hl_inflater_position *checkpoints = contents->checkpoints.items;
    size_t before =
        hl_partition_point(i, contents->checkpoints.count, checkpoints[i].offset <= offset);
    struct hl_inflater_position best = {0};
    if (before > 0)
        best = checkpoints[before - 1];
    struct hl_inflater_position *reader = &contents->reader;
    if (reader->inflater && best.offset <= reader->offset && reader->offset <= offset)
        return true;
    hl_inflater_free(reader->inflater);
    reader->offset = best.offset;
    reader->inflater =
        best.inflater ? hl_inflater_resume(best.inflater) : hl_inflater_new(contents->stored);
    return reader->inflater != NULL;
}

static bool seek(struct hl_section_contents *contents, uint64_t offset, struct hl_error *error)
{
    if (!resume_before(contents, offset))
        return hl_fail_memory(error);
    if (contents->reader.offset == offset)
        return true;
    void *skipped = malloc(SKIP_SIZE);
    bool sound = skipped || hl_fail_memory(error);
    while (sound && contents->reader.offset < offset)
        sound = inflate_next(contents, skipped,
                             (size_t)HL_MIN(offset - contents->reader.offset, SKIP_SIZE), error);
    free(skipped);
    return sound;
}

static void free_inflaters(struct hl_section_contents *contents)
{
    for (size_t i = 0; i < contents->checkpoints.count; i++)
        hl_inflater_free(contents->checkpoints.items[i].inflater);
    hl_array_free(&contents->checkpoints);
    hl_inflater_free(contents->reader.inflater);
    contents->reader.inflater = NULL;
}

/* An inflater scribbles ahead of its output, and other threads may be reading the loaded parts. */
static bool inflate_around_readers(struct hl_section_contents *contents, struct hl_error *error)
{
    void *piece = malloc(SKIP_SIZE);
    bool sound = piece || hl_fail_memory(error);
    for (size_t offset = 0; sound && offset < contents->size; offset += SKIP_SIZE) {
        size_t size = HL_MIN(contents->size - offset, SKIP_SIZE);
        sound = inflate_next(contents, piece, size, error);
        if (sound)
            hl_contents_put(contents, offset, piece, size);
    }
    free(piece);
    return sound;
}

bool hl_contents_load_all(struct hl_section_contents *contents, struct hl_error *error)
{
    if (contents->is_loaded || contents->size == 0)
        return true;
    void *bytes = (void *)contents->bytes;
    madvise(bytes, contents->size, MADV_HUGEPAGE);
    if (contents->compression == HL_COMPRESSION_ZLIB) {
        contents->is_loaded =
            seek(contents, 0, error) &&
            (contents->bytes_inflated > 0 ? inflate_around_readers(contents, error)
                                          : inflate_next(contents, bytes, contents->size, error));
        free_inflaters(contents);
        return contents->is_loaded;
    }
    contents->is_loaded = ZSTD_decompress(bytes, contents->size, contents->stored.next,
                                          contents->stored.left) == contents->size;
    hl_elf_release(contents->elf, contents->stored.next, contents->stored.left);
    return contents->is_loaded || fail_damaged(contents, error);
}

bool hl_contents_read(struct hl_section_contents *contents, uint64_t offset, void *bytes,
                      size_t size, struct hl_error *error)
{
    if (offset >= contents->size || size > contents->size - offset)
        return fail_damaged(contents, error);
    if (!contents->is_loaded && contents->compression == HL_COMPRESSION_ZLIB &&
        contents->bytes_inflated / MOST_PASSES <= contents->size)
        return seek(contents, offset, error) && inflate_next(contents, bytes, size, error);
    /* The state of a zstd decoder is megabytes, too much for checkpoints. */
    if (!hl_contents_load_all(contents, error))
        return false;
    if (bytes != contents->bytes + offset) {
        memcpy(bytes, contents->bytes + offset, size);
        hl_elf_release(contents->elf, contents->bytes + offset, size);
    }
    return true;
}

bool hl_contents_load(struct hl_section_contents *contents, uint64_t offset, uint64_t size,
                      struct hl_error *error)
{
    if (offset >= contents->size || size > contents->size - offset)
        return fail_damaged(contents, error);
    return hl_contents_read(contents, offset, (void *)(contents->bytes + offset), (size_t)size,
                            error);
}

void hl_contents_put(struct hl_section_contents *contents, uint64_t offset, const void *bytes,
                     size_t size)
{
    if (!contents->is_loaded)
        memcpy((void *)(contents->bytes + offset), bytes, size);
}

uint8_t *hl_contents_edit(struct hl_section_contents *contents, size_t more, struct hl_error *error)
{
    const struct hl_section_contents old = *contents;
    if (!hl_contents_load_all(contents, error) || !reserve(contents, old.size + more, error))
        return NULL;
    uint8_t *bytes = memcpy((void *)contents->bytes, old.bytes, old.size);
    if (old.is_copy)
        munmap((void *)old.bytes, old.size);
    return bytes;
}

struct hl_cursor hl_contents_at(const struct hl_section_contents *contents, uint64_t offset)
{
    struct hl_cursor cursor =
        hl_cursor_over(contents->bytes, contents->size, contents->stored.swapped);
    hl_cursor_bytes(&cursor, offset);
    return cursor;
}

void hl_contents_free(struct hl_section_contents *contents)
{
    free_inflaters(contents);
    if (contents->is_copy)
        munmap((void *)contents->bytes, contents->size);
    *contents = (struct hl_section_contents){0};
}
