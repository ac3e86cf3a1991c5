/* Streams of instructions whose boundaries are known by construction, after random data. */
#include "code/x86_64/x86_64.h"
#include "record/timer/boundary.h"
#include "support/test.h"

#ifdef HL_HAVE_ZYDIS

struct stream {
    uint8_t bytes[HL_BOUNDARY_REACH];
    bool starts[HL_BOUNDARY_REACH];
};

/* Fills it from the end with random operands, and leaves less than `size` bytes of code. */
static struct stream make_stream(uint64_t *seed, size_t size)
{
    static const struct {
        const char *opcode;
        size_t length;
    } forms[] = {
        {"\x53", 1},         /* push %rbx */
        {"\x75", 2},         /* jne */
        {"\x48\x01\xd8", 3}, /* add %rbx, %rax */
        {"\x48\x8b\x47", 4}, /* mov disp8(%rdi), %rax */
        {"\xe8", 5},         /* call */
        {"\x48\x89\x87", 7}, /* mov %rax, disp32(%rdi) */
        {"\x48\xb8", 10},    /* movabs */
    };
    struct stream stream = {0};
    for (size_t at = 0; at < HL_BOUNDARY_REACH; at++)
        stream.bytes[at] = (uint8_t)test_random(seed);
    for (size_t used = 0;;) {
        size_t form = test_random(seed) % HL_COUNT(forms);
        if ((used += forms[form].length) > size)
            return stream;
        memcpy(stream.bytes + HL_BOUNDARY_REACH - used, forms[form].opcode,
               strlen(forms[form].opcode));
        stream.starts[HL_BOUNDARY_REACH - used] = true;
    }
}

/* Whether decoding from the boundary that is found passes the true start of the last instruction.
 */
static bool finds_last(const struct stream *stream, size_t offset)
{
    struct hl_outline outline;
    while (hl_x86_64.outline(stream->bytes + offset, HL_BOUNDARY_REACH - offset, 0, &outline) &&
           offset + outline.length < HL_BOUNDARY_REACH)
        offset += outline.length;
    return stream->starts[offset];
}

TEST(in_plain_code_the_boundary_is_a_true_one)
{
    uint64_t seed = 1;
    for (int round = 0; round < 300; round++) {
        struct stream stream = make_stream(&seed, HL_BOUNDARY_REACH);
        size_t found = hl_find_boundary(&hl_x86_64, stream.bytes, HL_BOUNDARY_REACH, false);
        assert_true(found < HL_BOUNDARY_REACH && stream.starts[found]);
    }
}

TEST(data_before_the_code_seldom_misleads)
{
    uint64_t seed = 2;
    int right = 0, wrong = 0;
    for (int round = 0; round < 300; round++) {
        struct stream stream = make_stream(&seed, 64);
        size_t found = hl_find_boundary(&hl_x86_64, stream.bytes, HL_BOUNDARY_REACH, false);
        if (found < HL_BOUNDARY_REACH)
            ++*(finds_last(&stream, found) ? &right : &wrong);
    }
    assert_true(right >= 285 && wrong <= 3);
}

RUN_TESTS(cmocka_unit_test(in_plain_code_the_boundary_is_a_true_one),
          cmocka_unit_test(data_before_the_code_seldom_misleads))

#else

TEST(needs_a_decoder)
{
    skip();
}

RUN_TESTS(cmocka_unit_test(needs_a_decoder))

#endif
