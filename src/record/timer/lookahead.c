#include "record/timer/lookahead.h"

#include "sample/data_source.h"

enum { LONGEST_PATH = 96, MOST_PATHS = 24, LONGEST_INDEX_LOOP = 16 };

/* By the System V convention: bx, sp, bp and r12 to r15. */
#define KEPT_BY_CALLS 0xf038U

/* One way through the code, and where a pointer to a node is kept along it. */
struct path {
    uint64_t address;
    unsigned length;
    unsigned registers;
    bool in_variable; /* unoptimised code keeps it in memory */
    struct hl_x86_memory variable;
};

struct search {
    const struct hl_function *function;
    const struct hl_x86_instruction *load;
    struct path paths[MOST_PATHS];
    size_t path_count;
};

static uint64_t address_after(const struct hl_x86_instruction *instruction)
{
    return instruction->address + instruction->outline.length;
}

static bool loads_pointer(const struct hl_x86_instruction *instruction)
{
    return instruction->operation == HL_X86_MOVE && instruction->left.kind == HL_X86_IS_MEMORY &&
           hl_x86_is_whole_register(&instruction->result);
}

static bool follows_link(const struct search *search, const struct path *path,
                         const struct hl_x86_instruction *instruction)
{
    const struct hl_x86_memory *memory = &instruction->access.memory;
    return loads_pointer(instruction) && path->registers & HL_X86_BIT(memory->base) &&
           memory->index == HL_X86_NO_REGISTER && !memory->is_thread_local &&
           memory->displacement == search->load->access.memory.displacement;
}

static void track(const struct search *search, struct path *path,
                  const struct hl_x86_instruction *instruction)
{
    const struct hl_x86_memory *memory = &instruction->access.memory;
    bool is_variable = path->in_variable && hl_x86_same_memory(memory, &path->variable);
    bool moves_node = instruction->operation == HL_X86_MOVE &&
                      hl_x86_is_whole_register(&instruction->left) &&
                      path->registers & HL_X86_BIT(instruction->left.number);
    bool gives_node = moves_node || follows_link(search, path, instruction) ||
                      (is_variable && loads_pointer(instruction));

    path->registers &=
        instruction->outline.flow == HL_X86_CALLS ? KEPT_BY_CALLS : ~instruction->written;
    if (is_variable && instruction->access.op & HL_OP_STORE)
        path->in_variable = false;
    if (gives_node && instruction->result.kind == HL_X86_IS_REGISTER) {
        path->registers |= HL_X86_BIT(instruction->result.number);
    } else if (gives_node && instruction->result.kind == HL_X86_IS_MEMORY) {
        path->in_variable = true;
        path->variable = *memory;
    }
}

/* Follows one path, and leaves its branches for later. */
static bool returns_to_load(struct search *search, struct path path)
{
    struct hl_x86_instruction instruction;
    while (path.length++ < LONGEST_PATH && (path.registers || path.in_variable) &&
           hl_function_decode(search->function, path.address, &instruction) &&
           instruction.outline.flow < HL_X86_LEAVES) {
        if (path.address == search->load->address)
            return follows_link(search, &path, &instruction);
        track(search, &path, &instruction);
        path.address = instruction.outline.target;
        if (instruction.outline.flow == HL_X86_JUMPS_IF && search->path_count < MOST_PATHS)
            search->paths[search->path_count++] = path;
        if (instruction.outline.flow != HL_X86_JUMPS)
            path.address = address_after(&instruction);
    }
    return false;
}

bool hl_is_pointer_chase(const struct hl_function *function, const struct hl_x86_instruction *load)
{
    if (!loads_pointer(load))
        return false;
    struct search search = {
        .function = function,
        .load = load,
        .paths = {{.address = address_after(load), .registers = HL_X86_BIT(load->result.number)}},
        .path_count = 1,
    };
    for (size_t i = 0; i < search.path_count; i++) {
        if (returns_to_load(&search, search.paths[i]))
            return true;
    }
    return false;
}

bool hl_is_index_chase(const struct hl_function *function, const struct hl_x86_instruction *load)
{
    const struct hl_x86_memory *memory = &load->access.memory;
    if (load->result.kind != HL_X86_IS_REGISTER || load->result.number != memory->index ||
        memory->base == memory->index || memory->is_thread_local)
        return false;
    struct hl_x86_instruction next = *load;
    for (unsigned count = 0; count < LONGEST_INDEX_LOOP; count++) {
        if (!hl_function_decode(function, address_after(&next), &next) ||
            next.written & (HL_X86_BIT(memory->index) | HL_X86_BIT(memory->base)) &
                ~HL_X86_BIT(HL_X86_NO_REGISTER))
            return false;
        if (next.outline.flow != HL_X86_GOES_ON)
            return next.outline.flow == HL_X86_JUMPS_IF && next.outline.target == load->address;
    }
    return false;
}
