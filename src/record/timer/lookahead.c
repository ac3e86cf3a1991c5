#include "record/timer/lookahead.h"

#include "sample/data_source.h"

enum { LONGEST_PATH = 96, MOST_PATHS = 24 };

/* One way through the code, and where a pointer to a node is kept along it. */
struct path {
    uint64_t address;
    unsigned length;
    hl_register_set registers;
    bool in_variable; /* unoptimised code keeps it in memory */
    struct hl_memory_operand variable;
};

struct search {
    const struct hl_function *function;
    const struct hl_instruction *load;
    struct path paths[MOST_PATHS];
    size_t path_count;
};

static bool loads_pointer(const struct hl_instruction *instruction)
{
    return instruction->operation == HL_CODE_MOVE && instruction->left.kind == HL_OPERAND_MEMORY &&
           hl_is_whole_register(&instruction->result);
}

static bool follows_link(const struct search *search, const struct path *path,
                         const struct hl_instruction *instruction)
{
    const struct hl_memory_operand *memory = &instruction->access.memory,
                                   *link = &search->load->access.memory;
    return loads_pointer(instruction) && path->registers & HL_REGISTER_BIT(memory->base) &&
           memory->index == link->index && !memory->is_thread_local &&
           memory->displacement == link->displacement;
}

static void track(const struct search *search, struct path *path,
                  const struct hl_instruction *instruction)
{
    const struct hl_memory_operand *memory = &instruction->access.memory;
    bool is_variable = path->in_variable && hl_same_memory(memory, &path->variable);
    bool moves_node = instruction->operation == HL_CODE_MOVE &&
                      hl_is_whole_register(&instruction->left) &&
                      path->registers & HL_REGISTER_BIT(instruction->left.number);
    bool gives_node = moves_node || follows_link(search, path, instruction) ||
                      (is_variable && loads_pointer(instruction));

    path->registers &= ~hl_instruction_clobbers(search->function->code->architecture, instruction);
    if (is_variable && instruction->access.op & HL_OP_STORE)
        path->in_variable = false;
    if (gives_node && instruction->result.kind == HL_OPERAND_REGISTER) {
        path->registers |= HL_REGISTER_BIT(instruction->result.number);
    } else if (gives_node && instruction->result.kind == HL_OPERAND_MEMORY) {
        path->in_variable = true;
        path->variable = *memory;
    }
}

/* Follows one path, and leaves its branches for later. */
static bool returns_to_load(struct search *search, struct path path)
{
    struct hl_instruction instruction;
    while (path.length++ < LONGEST_PATH && (path.registers || path.in_variable) &&
           hl_function_decode(search->function, path.address, &instruction) &&
           instruction.outline.flow < HL_FLOW_RETURN) {
        if (path.address == search->load->address)
            return follows_link(search, &path, &instruction);
        track(search, &path, &instruction);
        path.address = instruction.outline.target;
        if (instruction.outline.flow == HL_FLOW_BRANCH && search->path_count < MOST_PATHS)
            search->paths[search->path_count++] = path;
        if (instruction.outline.flow != HL_FLOW_JUMP)
            path.address = hl_instruction_end(&instruction);
    }
    return false;
}

bool hl_is_pointer_chase(const struct hl_function *function, const struct hl_instruction *load)
{
    if (!loads_pointer(load))
        return false;
    struct search search = {
        .function = function,
        .load = load,
        .paths = {{.address = hl_instruction_end(load),
                   .registers = HL_REGISTER_BIT(load->result.number)}},
        .path_count = 1,
    };
    for (size_t i = 0; i < search.path_count; i++) {
        if (returns_to_load(&search, search.paths[i]))
            return true;
    }
    return false;
}

bool hl_find_next_turn(const struct hl_function *function, const struct hl_instruction *load,
                       uint64_t address, struct hl_instruction *path, size_t *count)
{
    const struct hl_memory_operand *memory = &load->access.memory;
    hl_register_set base = HL_REGISTER_BIT(memory->base);
    if (memory->index == HL_NO_REGISTER || load->written & base || memory->is_thread_local)
        return false;
    unsigned branches = 0;
    for (size_t most = *count, at = 0; at < most; at++) {
        const struct hl_outline *outline = &path[at].outline;
        if (!hl_function_decode(function, address, &path[at]))
            return false;
        /* The load itself, or its copy in an unrolled loop. */
        if (path[at].access.op == load->access.op &&
            hl_same_memory(&path[at].access.memory, memory)) {
            *count = at;
            return true;
        }
        /* A second branch may end the loop on a loaded value that is no index. */
        branches += outline->flow == HL_FLOW_BRANCH;
        if (path[at].written & base || outline->flow > HL_FLOW_JUMP || branches > 1)
            return false;
        bool is_taken = outline->flow == HL_FLOW_JUMP ||
                        (outline->flow == HL_FLOW_BRANCH && outline->target <= address);
        address = is_taken ? outline->target : hl_instruction_end(&path[at]);
    }
    return false;
}
