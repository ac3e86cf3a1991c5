#include "sample/sample.h"

struct hl_sample_read hl_sample_read_at(const struct hl_sample_reads *reads, size_t index)
{
    bool has_id = reads->format & HL_READ_ID;
    bool has_lost = reads->format & HL_READ_LOST;
    size_t times = hl_read_time_words(reads->format);
    /* A group's times come before its values; a lone counter's come between its value and ID. */
    bool is_group = reads->format & HL_READ_GROUP;
    size_t value = is_group ? times + index * hl_read_value_words(reads->format) : 0;
    size_t id = is_group ? value + 1 : times + 1;
    return (struct hl_sample_read){
        .value = hl_word_at(&reads->words, value),
        .id = has_id ? hl_word_at(&reads->words, id) : 0,
        .lost = has_lost ? hl_word_at(&reads->words, id + has_id) : 0,
    };
}

/* A bit field that starts `first` bits into its word, as the recording's compiler counts. */
static unsigned bit_field(uint64_t word, unsigned first, unsigned width, bool big_endian)
{
    return (unsigned)(word >> (big_endian ? 64 - first - width : first)) & ((1U << width) - 1);
}

struct hl_branch hl_branch_at(const struct hl_branch_stack *stack, size_t index)
{
    uint64_t flags = hl_word_at(&stack->entries, 3 * index + 2);
    bool big_endian = hl_is_big_endian(stack->entries.swapped);
    return (struct hl_branch){
        .from = hl_word_at(&stack->entries, 3 * index),
        .to = hl_word_at(&stack->entries, 3 * index + 1),
        .mispredicted = bit_field(flags, 0, 1, big_endian),
        .predicted = bit_field(flags, 1, 1, big_endian),
        .in_transaction = bit_field(flags, 2, 1, big_endian),
        .aborted = bit_field(flags, 3, 1, big_endian),
        .cycles = (uint16_t)bit_field(flags, 4, 16, big_endian),
        .type = (uint8_t)bit_field(flags, 20, 4, big_endian),
        .speculation = (uint8_t)bit_field(flags, 24, 2, big_endian),
        .new_type = (uint8_t)bit_field(flags, 26, 4, big_endian),
        .privilege = (uint8_t)bit_field(flags, 30, 3, big_endian),
    };
}

bool hl_sample_register(const struct hl_sample_registers *registers, unsigned number,
                        uint64_t *value)
{
    if (number >= 64 || !(registers->mask >> number & 1))
        return false;
    uint64_t earlier = registers->mask & ((UINT64_C(1) << number) - 1);
    *value = hl_word_at(&registers->values, (size_t)__builtin_popcountll(earlier));
    return true;
}
