#include "support/code.h"

#include <stdlib.h>
#include <string.h>

#include "support/test.h"

static size_t read_bytes(const void *source, uint64_t address, void *bytes, size_t size)
{
    const struct test_code *code = source;
    uint64_t offset = address - TEST_CODE_ADDRESS;
    if (offset >= code->size)
        return 0;
    size = (size_t)HL_MIN(size, code->size - offset);
    memcpy(bytes, code->bytes + offset, size);
    return size;
}

struct test_code *test_code_of(const struct hl_architecture *architecture, const void *bytes,
                               size_t size, struct hl_arena *arena)
{
    struct test_code *code = hl_arena_alloc(arena, 1, sizeof(*code));
    assert_non_null(code);
    assert_true(size <= sizeof(code->bytes));
    *code = (struct test_code){
        {architecture, read_bytes, code}, {TEST_CODE_ADDRESS, size}, .size = size};
    memcpy(code->bytes, bytes, size);
    return code;
}

struct test_code *test_code_parse(const struct hl_architecture *architecture, const char *text,
                                  struct hl_arena *arena)
{
    struct test_code *code = test_code_of(architecture, "", 0, arena);
    for (; *text; text++) {
        if (*text == '|') {
            code->bar = TEST_CODE_ADDRESS + code->size;
        } else if (*text == '/') {
            code->range.size = code->size;
        } else if (*text != ' ') {
            assert_true(code->size < sizeof(code->bytes));
            const char digits[] = {text[0], text[1], '\0'};
            code->bytes[code->size++] = (uint8_t)strtoul(digits, NULL, 16);
            text++;
        }
    }
    code->range.size = code->range.size ? code->range.size : code->size;
    return code;
}
