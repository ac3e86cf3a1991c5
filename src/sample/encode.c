#include "sample/encode.h"

static void put_word_if(struct hl_packer *out, bool sampled, uint64_t value)
{
    if (sampled)
        hl_put_u64(out, value);
}

static void put_pair_if(struct hl_packer *out, bool sampled, uint32_t first, uint32_t second)
{
    if (sampled) {
        hl_put_u32(out, first);
        hl_put_u32(out, second);
    }
}

void hl_put_words(struct hl_packer *out, const struct hl_words *words)
{
    if (words->swapped == out->swapped) {
        hl_put_bytes(out, words->bytes, words->count * sizeof(uint64_t));
        return;
    }
    for (size_t index = 0; index < words->count; index++)
        hl_put_u64(out, hl_word_at(words, index));
}

/* The size word counts the padding that keeps the next field aligned. */
static void put_raw(struct hl_packer *out, struct hl_bytes raw)
{
    size_t size = hl_round_up(raw.size + sizeof(uint32_t), sizeof(uint64_t)) - sizeof(uint32_t);
    hl_put_u32(out, (uint32_t)size);
    hl_put_bytes(out, raw.data, raw.size);
    hl_put_zeros(out, size - raw.size);
}

static void put_block(struct hl_packer *out, struct hl_bytes block)
{
    size_t size = hl_round_up(block.size, sizeof(uint64_t));
    hl_put_u64(out, size);
    hl_put_bytes(out, block.data, block.size);
    hl_put_zeros(out, size - block.size);
}

static void put_branches(struct hl_packer *out, const struct hl_branch_stack *stack,
                         uint64_t format)
{
    hl_put_u64(out, stack->count);
    put_word_if(out, format & HL_BRANCH_HW_INDEX, stack->hardware_index);
    hl_put_words(out, &stack->entries);
    if (format & HL_BRANCH_COUNTERS)
        hl_put_words(out, &stack->counters);
}

static void put_registers(struct hl_packer *out, const struct hl_sample_registers *registers)
{
    hl_put_u64(out, registers->abi);
    if (registers->abi == HL_ABI_NONE)
        return;
    hl_put_words(out, &registers->values);
    if (registers->abi & HL_ABI_SIMD) {
        hl_put_u64(out, registers->vector_count);
        hl_put_u64(out, registers->vector_words);
        hl_put_u64(out, registers->predicate_count);
        hl_put_u64(out, registers->predicate_words);
        hl_put_words(out, &registers->simd);
    }
}

static void put_head(struct hl_packer *out, uint64_t fields, const struct hl_sample *sample)
{
    put_word_if(out, fields & HL_SAMPLE_IDENTIFIER, sample->id);
    put_word_if(out, fields & HL_SAMPLE_IP, sample->ip);
    put_pair_if(out, fields & HL_SAMPLE_TID, sample->pid, sample->tid);
    put_word_if(out, fields & HL_SAMPLE_TIME, sample->time);
    put_word_if(out, fields & HL_SAMPLE_ADDR, sample->addr);
    put_word_if(out, fields & HL_SAMPLE_ID, sample->id);
    put_word_if(out, fields & HL_SAMPLE_STREAM_ID, sample->stream_id);
    put_pair_if(out, fields & HL_SAMPLE_CPU, sample->cpu, 0);
    put_word_if(out, fields & HL_SAMPLE_PERIOD, sample->period);
}

static void put_middle(struct hl_packer *out, const struct hl_sample_layout *layout,
                       const struct hl_sample *sample)
{
    uint64_t fields = layout->fields;
    if (fields & HL_SAMPLE_READ) {
        put_word_if(out, layout->read_format & HL_READ_GROUP, sample->reads.count);
        hl_put_words(out, &sample->reads.words);
    }
    if (fields & HL_SAMPLE_CALLCHAIN) {
        hl_put_u64(out, sample->callchain.count);
        hl_put_words(out, &sample->callchain);
    }
    if (fields & HL_SAMPLE_RAW)
        put_raw(out, sample->raw);
    if (fields & HL_SAMPLE_BRANCH_STACK)
        put_branches(out, &sample->branches, layout->branch_format);
    if (fields & HL_SAMPLE_REGS_USER)
        put_registers(out, &sample->user_registers);
    if (fields & HL_SAMPLE_STACK_USER) {
        put_block(out, sample->user_stack);
        put_word_if(out, sample->user_stack.size > 0, sample->user_stack_used);
    }
}

static void put_tail(struct hl_packer *out, uint64_t fields, const struct hl_sample *sample)
{
    uint64_t weight = sample->weight;
    if (fields & HL_SAMPLE_WEIGHT_STRUCT)
        weight =
            (uint32_t)weight | (uint64_t)sample->weight2 << 32 | (uint64_t)sample->weight3 << 48;
    put_word_if(out, fields & HL_SAMPLE_ANY_WEIGHT, weight);
    put_word_if(out, fields & HL_SAMPLE_DATA_SRC, sample->data_src);
    put_word_if(out, fields & HL_SAMPLE_TRANSACTION, sample->transaction);
    if (fields & HL_SAMPLE_REGS_INTR)
        put_registers(out, &sample->interrupt_registers);
    put_word_if(out, fields & HL_SAMPLE_PHYS_ADDR, sample->phys_addr);
    put_word_if(out, fields & HL_SAMPLE_CGROUP, sample->cgroup);
    put_word_if(out, fields & HL_SAMPLE_DATA_PAGE_SIZE, sample->data_page_size);
    put_word_if(out, fields & HL_SAMPLE_CODE_PAGE_SIZE, sample->code_page_size);
    if (fields & HL_SAMPLE_AUX)
        put_block(out, sample->aux);
}

bool hl_sample_encode(struct hl_packer *out, const struct hl_sample_layout *layout,
                      const struct hl_sample *sample)
{
    size_t start = hl_record_begin(out, HL_RECORD_SAMPLE, sample->misc);
    put_head(out, layout->fields, sample);
    put_middle(out, layout, sample);
    put_tail(out, layout->fields, sample);
    return hl_record_end(out, start);
}

void hl_sample_id_encode(struct hl_packer *out, const struct hl_sample_layout *layout,
                         const struct hl_sample_id *id)
{
    uint64_t fields = layout->trailer_fields;
    put_pair_if(out, fields & HL_SAMPLE_TID, id->pid, id->tid);
    put_word_if(out, fields & HL_SAMPLE_TIME, id->time);
    put_word_if(out, fields & HL_SAMPLE_ID, id->id);
    put_word_if(out, fields & HL_SAMPLE_STREAM_ID, id->stream_id);
    put_pair_if(out, fields & HL_SAMPLE_CPU, id->cpu, 0);
    put_word_if(out, fields & HL_SAMPLE_IDENTIFIER, id->id);
}
