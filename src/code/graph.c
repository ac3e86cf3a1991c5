#include "code/graph.h"

#include "code/boundaries.h"
#include "code/function.h"
#include "code/jump_tables.h"

struct builder {
    struct hl_flow_graph *graph;
    const struct hl_graph_request *request;
    struct hl_arena *arena;
    HL_ARRAY(struct hl_instruction) instructions;
    struct hl_edge_list edges;
    /* For each instruction. */
    bool *starts_block, *falls_through;
    uint32_t *block_numbers;
};

static bool fail_too_large(struct hl_error *error)
{
    return hl_fail(error, HL_ERROR_LIMIT, "a function has more than %d instructions or %d jumps",
                   HL_MOST_GRAPH_INSTRUCTIONS, HL_MOST_GRAPH_EDGES);
}

static bool decode_part(struct builder *builder, struct hl_code_range part, struct hl_error *error)
{
    if (part.size > HL_LARGEST_FUNCTION)
        return fail_too_large(error);
    uint8_t *bytes = malloc((size_t)part.size + 1);
    if (!bytes)
        return hl_fail_memory(error);
    const struct hl_code *code = builder->request->code;
    size_t size = code->read(code->source, part.start, bytes, (size_t)part.size);
    struct hl_instruction next;
    bool done = true;
    for (size_t at = 0; done && at < size; at += next.outline.length) {
        if (!code->architecture->decode(bytes + at, size - at, part.start + at, &next))
            break;
        done = builder->instructions.count < HL_MOST_GRAPH_INSTRUCTIONS
                   ? hl_array_push(&builder->instructions, next) || hl_fail_memory(error)
                   : fail_too_large(error);
    }
    free(bytes);
    return done;
}

static bool decode_parts(struct builder *builder, struct hl_error *error)
{
    const struct hl_graph_request *request = builder->request;
    struct hl_boundaries parts = {
        hl_arena_copy(builder->arena, request->parts, request->part_count * sizeof(*parts.items)),
        request->part_count};
    if (!parts.items)
        return hl_fail_memory(error);
    hl_boundaries_sort(&parts);
    uint64_t end = 0;
    for (size_t i = 0; i < parts.count; i++) {
        struct hl_code_range part = parts.items[i];
        if (part.start < end || part.start + part.size < part.start)
            continue;
        end = part.start + part.size;
        if (!decode_part(builder, part, error))
            return false;
    }
    return builder->instructions.count > 0 ||
           hl_fail(error, HL_ERROR_INPUT, "the code of a function cannot be read");
}

static bool keep_instructions(struct builder *builder)
{
    struct hl_flow_graph *graph = builder->graph;
    size_t count = graph->instruction_count = builder->instructions.count;
    graph->instructions = hl_arena_copy(builder->arena, builder->instructions.items,
                                        count * sizeof(*graph->instructions));
    builder->starts_block = calloc(count + 1, sizeof(bool));
    builder->falls_through = calloc(count, sizeof(bool));
    builder->block_numbers = calloc(count, sizeof(uint32_t));
    return graph->instructions && builder->starts_block && builder->falls_through &&
           builder->block_numbers;
}

static bool falls_through(const struct builder *builder, uint32_t number)
{
    const struct hl_graph_request *request = builder->request;
    const struct hl_instruction *instruction = &builder->graph->instructions[number];
    return number + 1 < builder->graph->instruction_count &&
           hl_instruction_end(instruction) == instruction[1].address &&
           hl_flow_falls_through(instruction->outline.flow) &&
           !(instruction->outline.flow == HL_FLOW_CALL && request->never_returns &&
             request->never_returns(request->context, instruction));
}

static bool add_jumps(struct builder *builder)
{
    const struct hl_flow_graph *graph = builder->graph;
    for (uint32_t i = 0; i < graph->instruction_count; i++) {
        const struct hl_outline *outline = &graph->instructions[i].outline;
        builder->falls_through[i] = falls_through(builder, i);
        builder->starts_block[i + 1] =
            !builder->falls_through[i] || outline->flow == HL_FLOW_BRANCH;
        const struct hl_instruction *target =
            outline->flow == HL_FLOW_BRANCH || outline->flow == HL_FLOW_JUMP
                ? hl_flow_graph_find(graph, outline->target)
                : NULL;
        if (target && !hl_array_push(&builder->edges,
                                     (struct hl_edge){i, (uint32_t)(target - graph->instructions)}))
            return false;
    }
    return hl_add_table_edges(graph->instructions, graph->instruction_count, builder->request->code,
                              HL_MOST_GRAPH_EDGES, &builder->edges);
}

bool hl_is_part_start(const struct hl_graph_request *request, uint64_t address)
{
    for (size_t i = 0; i < request->part_count; i++) {
        if (request->parts[i].start == address)
            return true;
    }
    return false;
}

/* Padding that nothing reaches would bring an unknown state into the block behind it. */
static bool add_fall_throughs(struct builder *builder)
{
    const struct hl_flow_graph *graph = builder->graph;
    bool *is_target = calloc(graph->instruction_count, sizeof(bool));
    bool done = is_target != NULL;
    for (size_t i = 0; done && i < builder->edges.count; i++)
        is_target[builder->edges.items[i].to] = builder->starts_block[builder->edges.items[i].to] =
            true;

    bool is_padding = false;
    for (uint32_t i = 0; done && i < graph->instruction_count; i++) {
        const struct hl_instruction *instruction = &graph->instructions[i];
        if (i == 0 || !builder->falls_through[i - 1])
            is_padding = !hl_is_part_start(builder->request, instruction->address);
        is_padding &= instruction->operation == HL_CODE_NOTHING && !is_target[i];
        if (builder->starts_block[i + 1] && builder->falls_through[i] && !is_padding)
            done = hl_array_push(&builder->edges, (struct hl_edge){i, i + 1});
    }
    free(is_target);
    return done;
}

static bool make_blocks(struct builder *builder)
{
    struct hl_flow_graph *graph = builder->graph;
    builder->starts_block[0] = true;
    for (size_t i = 0; i < graph->instruction_count; i++) {
        graph->block_count += builder->starts_block[i];
        builder->block_numbers[i] = (uint32_t)graph->block_count - 1;
    }
    graph->blocks = hl_arena_alloc(builder->arena, graph->block_count, sizeof(*graph->blocks));
    for (uint32_t i = 0; graph->blocks && i < graph->instruction_count; i++) {
        struct hl_basic_block *block = &graph->blocks[builder->block_numbers[i]];
        if (block->count++ == 0)
            block->first = i;
    }
    return graph->blocks != NULL;
}

static int compare_edges(const void *left_pointer, const void *right_pointer)
{
    const struct hl_edge *left = left_pointer;
    const struct hl_edge *right = right_pointer;
    return left->from != right->from ? HL_COMPARE(left->from, right->from)
                                     : HL_COMPARE(left->to, right->to);
}

/* Turns edges between instructions into distinct edges between blocks. */
static void merge_edges(struct builder *builder)
{
    struct hl_edge_list *edges = &builder->edges;
    hl_array_sort(edges, compare_edges);
    size_t kept = 0;
    for (size_t i = 0; i < edges->count; i++) {
        struct hl_edge edge = {builder->block_numbers[edges->items[i].from],
                               builder->block_numbers[edges->items[i].to]};
        if (kept == 0 || compare_edges(&edge, &edges->items[kept - 1]) != 0)
            edges->items[kept++] = edge;
    }
    edges->count = kept;
}

static bool link_blocks(struct builder *builder)
{
    struct hl_basic_block *blocks = builder->graph->blocks;
    const struct hl_edge_list *edges = &builder->edges;
    merge_edges(builder);
    uint32_t *room = hl_arena_alloc(builder->arena, 2 * edges->count + 1, sizeof(*room));
    if (!room)
        return false;
    for (size_t i = 0; i < edges->count; i++) {
        blocks[edges->items[i].from].successor_count++;
        blocks[edges->items[i].to].predecessor_count++;
    }
    for (size_t i = 0; i < builder->graph->block_count; i++) {
        blocks[i].successors = room;
        blocks[i].predecessors = room + blocks[i].successor_count;
        room = blocks[i].predecessors + blocks[i].predecessor_count;
        blocks[i].successor_count = blocks[i].predecessor_count = 0;
    }
    for (size_t i = 0; i < edges->count; i++) {
        struct hl_edge edge = edges->items[i];
        blocks[edge.from].successors[blocks[edge.from].successor_count++] = edge.to;
        blocks[edge.to].predecessors[blocks[edge.to].predecessor_count++] = edge.from;
    }
    return true;
}

static bool build(struct builder *builder, struct hl_error *error)
{
    if (!decode_parts(builder, error))
        return false;
    if (!keep_instructions(builder) || !add_jumps(builder))
        return hl_fail_memory(error);
    if (builder->edges.count > HL_MOST_GRAPH_EDGES)
        return fail_too_large(error);
    return (add_fall_throughs(builder) && make_blocks(builder) && link_blocks(builder)) ||
           hl_fail_memory(error);
}

bool hl_flow_graph_build(struct hl_flow_graph *graph, const struct hl_graph_request *request,
                         struct hl_arena *arena, struct hl_error *error)
{
    *graph = (struct hl_flow_graph){0};
    struct builder builder = {.graph = graph, .request = request, .arena = arena};
    bool done = build(&builder, error);
    hl_array_free(&builder.instructions);
    hl_array_free(&builder.edges);
    free(builder.starts_block);
    free(builder.falls_through);
    free(builder.block_numbers);
    return done;
}

const struct hl_instruction *hl_flow_graph_find(const struct hl_flow_graph *graph, uint64_t address)
{
    return hl_instruction_find(graph->instructions, graph->instruction_count, address);
}

uint32_t hl_flow_graph_block_of(const struct hl_flow_graph *graph,
                                const struct hl_instruction *instruction)
{
    uint32_t number = (uint32_t)(instruction - graph->instructions);
    size_t begun = hl_partition_point(at, graph->block_count, graph->blocks[at].first <= number);
    return (uint32_t)begun - 1;
}
