#include "record/timer/paths.h"

#include "code/arrivals.h"

/* One instruction may use what was loaded. More than that is computing, and its time its own. */
enum { LONGEST_SKID = 4, MOST_COMPUTATIONS = 1 };

struct search {
    const struct hl_function *function;
    struct hl_paths *paths;
    struct hl_path path;
};

struct skid {
    unsigned length, computations;
    bool has_fence; /* whose time is that of the store before it */
};

static void extend(struct search *search, uint64_t address, struct skid skid);

static bool is_full(const struct search *search)
{
    return search->paths->count == HL_MOST_PATHS;
}

/* The last place stands for all that do not fit. */
static void finish(struct search *search, enum hl_path_kind kind)
{
    struct hl_paths *paths = search->paths;
    search->path.kind = kind;
    if (paths->count + 1 < HL_MOST_PATHS)
        paths->items[paths->count++] = search->path;
    else if (!is_full(search))
        paths->items[paths->count++] = (struct hl_path){HL_PATH_SLOW};
}

/* A comparison and the conditional jump after it can retire as one. */
static bool is_fused(const struct hl_path *path)
{
    const struct hl_instruction *first = &path->instructions[path->count - 1];
    return path->count > 1 && first[-1].outline.flow == HL_FLOW_BRANCH &&
           first[-1].outline.condition < HL_UNCONDITIONAL && first->outline.flow == HL_FLOW_NEXT &&
           first->written & HL_REGISTER_BIT(HL_REGISTER_FLAGS) && !(first->access.op & HL_OP_STORE);
}

static enum hl_path_kind kind_of_access(const struct search *search,
                                        const struct hl_instruction *instruction, struct skid skid)
{
    const struct hl_memory_operand *memory = &instruction->access.memory;
    if (skid.length == 0)
        return HL_PATH_ACCESS;
    if (instruction->is_string || memory->incalculable ||
        (skid.has_fence && !(instruction->access.op & HL_OP_STORE)))
        return HL_PATH_SLOW;
    /* The top of the stack is in the cache, and so no cause of a stall. */
    bool is_stack = memory->base == search->function->code->architecture->stack_pointer;
    return is_stack || skid.length > LONGEST_SKID ? HL_PATH_QUICK : HL_PATH_SKIDDED;
}

static void step_back(struct search *search, struct skid skid)
{
    struct hl_path *path = &search->path;
    const struct hl_instruction *instruction = &path->instructions[path->count - 1];
    skid.length -= is_fused(path);
    skid.has_fence |= instruction->is_fence;
    if (instruction->access.op && !instruction->is_fence) {
        finish(search, kind_of_access(search, instruction, skid));
        return;
    }
    skid.length++;
    enum hl_instruction_cost cost =
        instruction->is_fence ? HL_COST_LOOP_CONTROL : instruction->cost;
    skid.computations += cost == HL_COST_ONE_CYCLE;
    if (cost == HL_COST_MAY_BE_SLOW)
        finish(search, HL_PATH_SLOW);
    else if (skid.computations > MOST_COMPUTATIONS || path->count == HL_LONGEST_PATH ||
             skid.length > LONGEST_SKID + (instruction->outline.flow == HL_FLOW_BRANCH))
        finish(search, skid.has_fence ? HL_PATH_SLOW : HL_PATH_QUICK);
    else
        extend(search, instruction->address, skid);
}

static void extend(struct search *search, uint64_t address, struct skid skid)
{
    struct hl_path *path = &search->path;
    struct hl_arrivals arrivals;
    hl_find_arrivals(search->function, address, &arrivals);
    for (size_t i = 0; i < arrivals.count && !is_full(search); i++) {
        const struct hl_arrival *way = &arrivals.ways[i];
        if (way->kind > HL_ARRIVES_BY_BRANCH ||
            !hl_function_decode(search->function, way->source, &path->instructions[path->count])) {
            arrivals.has_others = true;
            continue;
        }
        path->count++;
        step_back(search, skid);
        path->count--;
    }
    if (arrivals.has_others || arrivals.count == 0)
        finish(search, HL_PATH_SLOW);
}

void hl_find_paths(const struct hl_function *function, uint64_t address, struct hl_paths *paths)
{
    struct search search = {function, paths};
    paths->count = 0;
    extend(&search, address, (struct skid){0});
}
