/* The recorder's tables of live allocations, against a plain list. */
#include "process/heap.h"
#include "record/heap/spans.h"
#include "support/test.h"

enum { BASE = 0x7000000, PLACES = 2048, FIRST_SITE = HL_SITE_KIND_COUNT };

struct block {
    uint64_t start;
    uint64_t size;
};

static bool overlap(struct block left, struct block right)
{
    return left.start < right.start + right.size && right.start < left.start + left.size;
}

/* Adds a random block to `live`, and empties those that it displaces. */
static struct block allocate(struct block *live, size_t index, uint64_t room, uint64_t largest,
                             uint64_t *seed)
{
    uint64_t size = 1 + test_random(seed) % (largest >> test_random(seed) % 10);
    uint64_t alignment = size <= 8 ? 8 : 16;
    struct block block = {BASE + test_random(seed) % room / alignment * alignment, size};
    for (size_t other = 0; other < index; other++) {
        if (overlap(live[other], block))
            live[other].size = 0;
    }
    return live[index] = block;
}

static void check_small(struct hl_small_blocks *blocks, const struct block *live, size_t count)
{
    size_t checked = 0;
    for (size_t index = 0; index < count; index++) {
        for (int end = 0; end < 2 && live[index].size > 0; end++, checked++) {
            struct hl_holder holder;
            assert_true(hl_small_blocks_hit(
                blocks, live[index].start + (end ? live[index].size - 1 : 0), &holder));
            assert_int_equal(holder.start, live[index].start);
            assert_int_equal(holder.size, live[index].size);
            assert_int_equal(holder.site, FIRST_SITE + index);
            assert_int_equal(holder.hit_before, end);
        }
    }
    assert_true(checked > count / 4);
}

static void add_size(void *total, uint32_t site, uint64_t size, bool is_hidden)
{
    (void)site, (void)is_hidden;
    *(uint64_t *)total += size;
}

TEST(small_blocks_are_found_and_a_fork_keeps_its_own)
{
    static struct block live[PLACES], at_fork[PLACES];
    uint64_t seed = 1, lost = 0;
    struct hl_small_blocks parent = {add_size, &lost}, child = parent;
    for (size_t index = 0; index < PLACES; index++) {
        if (index == PLACES / 2) {
            hl_small_blocks_share(&child, &parent);
            for (size_t other = 0; other < index; other++)
                at_fork[other] = live[other];
        }
        struct block block = allocate(live, index, 1 << 19, 4095, &seed);
        assert_true(
            hl_small_blocks_add(&parent, block.start, block.size, FIRST_SITE + (uint32_t)index));
    }
    check_small(&parent, live, PLACES);
    hl_small_blocks_free(&parent);
    check_small(&child, at_fork, PLACES / 2);
    hl_small_blocks_free(&child);
}

TEST(the_newest_span_holds_an_address)
{
    static struct block live[PLACES];
    struct hl_spans spans = {0};
    uint64_t seed = 2;
    for (size_t index = 0; index < PLACES; index++) {
        struct block block = allocate(live, index, 1 << 28, 1 << 21, &seed);
        assert_true(hl_spans_add(
            &spans, (struct hl_span_of_memory){{block.start, block.size, (uint32_t)index}, index}));
    }
    for (size_t index = 0; index < PLACES; index++) {
        if (live[index].size == 0)
            continue;
        uint64_t last = live[index].start + live[index].size - 1;
        assert_int_equal(hl_spans_find(&spans, last)->holder.site, index);
        hl_spans_starting_at(&spans, live[index].start)->holder.size = 0;
        const struct hl_span_of_memory *left = hl_spans_find(&spans, last);
        assert_true(!left || left->holder.site < index);
    }
    hl_spans_free(&spans);
}

TEST(a_fork_keeps_its_own_spans)
{
    struct hl_spans parent = {0}, child = {0};
    assert_true(hl_spans_add(&parent, (struct hl_span_of_memory){{BASE, 5000, 7}}));
    hl_spans_share(&child, &parent);
    assert_true(hl_spans_cut(&parent, hl_spans_find(&parent, BASE), BASE + 1000, BASE + 2000));
    assert_null(hl_spans_find(&parent, BASE + 1999));
    assert_int_equal(hl_spans_find(&parent, BASE + 2000)->holder.size, 3000);
    hl_spans_free(&parent);
    assert_int_equal(hl_spans_find(&child, BASE + 1999)->holder.size, 5000);
    hl_spans_free(&child);
}

static uint32_t site_at(struct hl_small_blocks *blocks, uint64_t address)
{
    struct hl_holder holder;
    assert_true(hl_small_blocks_hit(blocks, address, &holder));
    return holder.site;
}

TEST(freed_displaced_and_hidden_blocks_lose_their_site)
{
    uint64_t lost = 0;
    struct hl_small_blocks blocks = {add_size, &lost};
    struct hl_holder freed;
    for (uint64_t at = 0; at < 4; at++)
        assert_true(hl_small_blocks_add(&blocks, BASE + 64 * at, 10 + at, FIRST_SITE));
    assert_true(hl_small_blocks_remove(&blocks, BASE, &freed));
    assert_false(hl_small_blocks_remove(&blocks, BASE, &freed));
    assert_int_equal(site_at(&blocks, BASE), HL_SITE_FREED);

    assert_true(hl_small_blocks_add(&blocks, BASE, 100, FIRST_SITE + 1));
    assert_int_equal(lost, 11);
    assert_int_equal(site_at(&blocks, BASE + 64), FIRST_SITE + 1);

    assert_true(hl_small_blocks_hide(&blocks, BASE, 4096));
    assert_int_equal(lost, 11 + 100 + 12 + 13);
    assert_int_equal(site_at(&blocks, BASE + 128), HL_SITE_UNTRACKED);
    hl_small_blocks_free(&blocks);
}

RUN_TESTS(cmocka_unit_test(small_blocks_are_found_and_a_fork_keeps_its_own),
          cmocka_unit_test(the_newest_span_holds_an_address),
          cmocka_unit_test(a_fork_keeps_its_own_spans),
          cmocka_unit_test(freed_displaced_and_hidden_blocks_lose_their_site))
