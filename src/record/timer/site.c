#include "record/timer/site.h"

#include "record/timer/planner.h"
#include "record/timer/scatter.h"
#include "record/timer/traces.h"

enum { LONGEST_TIGHT_LOOP = 64, LINE_SIZE = 64, PAGE_BYTES = 4096, LONGEST_STRING_STEP = 256 };

/* Anything outside would have faulted. */
#define LOWEST_ADDRESS UINT64_C(4096)
#define ADDRESS_LIMIT (UINT64_C(1) << 56)

/* One way of arriving, which is open if the sample shows its traces. */
struct way {
    enum hl_path_kind kind;
    bool closes_loop;
    struct hl_traces traces;
    struct hl_recipe recipe;
    struct hl_scatter scatter;
};

struct own_operand {
    struct hl_recipe recipe;
    struct hl_scatter scatter;
};

struct hl_timer_site {
    const struct hl_sampled_registers *sampled; /* NULL if no instruction starts here */
    size_t way_count;
    struct way *ways;

    /* Of the instruction here. A repeated string instruction is sampled while it runs. */
    size_t operand_count;
    struct own_operand operands[2];
    struct way *stalled; /* that access, unless every core stops after it */
    bool is_repeated;
    unsigned turn;
};

/* Such a jump is taken more often than the loop is entered. */
static bool closes_tight_loop(const struct hl_function *function, uint64_t address,
                              const struct hl_instruction *jump)
{
    struct hl_instruction next;
    for (unsigned i = 0; i < LONGEST_TIGHT_LOOP && address < jump->address; i++) {
        if (!hl_function_decode(function, address, &next) ||
            !hl_flow_falls_through(next.outline.flow))
            return false;
        address = hl_instruction_end(&next);
    }
    return address == jump->address;
}

static bool plan_way(const struct hl_function *function, const struct hl_path *path,
                     uint64_t address, struct hl_arena *arena, struct way *way)
{
    struct hl_rewind rewind;
    hl_rewind_begin(&rewind, function, path, address);
    way->kind = path->kind;
    way->traces = hl_traces_of(&rewind);
    if (path->kind > HL_PATH_SKIDDED) {
        bool jumped = path->count == 0 || path->instructions[0].outline.flow != HL_FLOW_NEXT;
        way->recipe.access.outcome = jumped ? HL_TIMER_AFTER_JUMP : HL_TIMER_NO_ACCESS;
        return true;
    }
    way->closes_loop = closes_tight_loop(function, address, &path->instructions[0]);
    return (path->kind == HL_PATH_ACCESS ? hl_plan_finished : hl_plan_skidded)(function, &rewind,
                                                                               arena, &way->recipe);
}

static bool add_ways(struct hl_timer_site *site, const struct hl_function *function,
                     uint64_t address, struct hl_arena *arena)
{
    struct hl_paths *paths = malloc(sizeof(*paths));
    if (!paths)
        return false;
    hl_find_paths(function, address, paths);
    site->way_count = paths->count;
    site->ways = hl_arena_alloc(arena, paths->count, sizeof(*site->ways));
    bool done = site->ways != NULL;
    for (size_t i = 0; done && i < paths->count; i++)
        done = plan_way(function, &paths->items[i], address, arena, &site->ways[i]);
    if (done && paths->count == 1)
        site->ways[0].traces.count = 0; /* there is nothing to tell apart */
    free(paths);
    return done;
}

static bool add_own_operands(struct hl_timer_site *site, const struct hl_function *function,
                             const struct hl_instruction *instruction, struct hl_arena *arena)
{
    const struct hl_memory_access *accesses[] = {&instruction->access, &instruction->second_access};
    /* A push or return that faults has more likely failed to be fetched. */
    if (instruction->access.is_implicit && !instruction->is_string)
        return true;
    site->is_repeated = instruction->repeated;
    for (size_t i = 0; i < HL_COUNT(accesses) && accesses[i]->op; i++) {
        if (!hl_plan_pending(function, instruction, accesses[i], arena,
                             &site->operands[site->operand_count++].recipe))
            return false;
    }
    return true;
}

static bool add_stalled(struct hl_timer_site *site, const struct hl_function *function,
                        const struct hl_instruction *instruction, struct hl_arena *arena)
{
    if (site->sampled->stops_after_access || !instruction->access.op)
        return true;
    site->stalled = hl_arena_alloc(arena, 1, sizeof(*site->stalled));
    return site->stalled && hl_plan_stalled(function, instruction, arena, &site->stalled->recipe);
}

struct hl_timer_site *hl_site_new(const struct hl_function *function, uint64_t address,
                                  struct hl_arena *arena)
{
    struct hl_timer_site *site = hl_arena_alloc(arena, 1, sizeof(*site));
    struct hl_instruction instruction;
    if (!site || !hl_function_decode(function, address, &instruction))
        return site;
    site->sampled = function->code->architecture->sampled;
    return add_own_operands(site, function, &instruction, arena) &&
                   add_stalled(site, function, &instruction, arena) &&
                   add_ways(site, function, address, arena)
               ? site
               : NULL;
}

/* False if the result shows that this access is not the one that ran. */
static bool follow(const struct hl_timer_site *site, const struct hl_recipe *recipe,
                   const struct hl_timer_registers *registers, struct hl_timer_access *access)
{
    *access = recipe->access;
    if (access->outcome > HL_TIMER_OBJECT_ONLY)
        return true;
    uint64_t address;
    if (!hl_recipe_evaluate(recipe, registers, &address)) {
        access->outcome = HL_TIMER_UNSUPPORTED;
        return !recipe->otherwise || follow(site, recipe->otherwise, registers, access);
    }
    if (hl_recipe_proves_little(recipe, registers))
        access->outcome = HL_TIMER_OBJECT_ONLY;
    /* A small negative number is no tagged address. */
    if (address << 8 >> 60 == 0)
        address &= ~site->sampled->address_tag;
    if (recipe->is_thread_local ||
        (address >= HL_MAX(LOWEST_ADDRESS, recipe->least_pointer) && address < ADDRESS_LIMIT)) {
        access->address = address;
        return true;
    }
    /* The end of a list, or a prefetch of nothing. */
    bool is_harmless = access->outcome == HL_TIMER_OBJECT_ONLY || access->op == HL_OP_PREFETCH;
    access->outcome = access->op == HL_OP_PREFETCH ? HL_TIMER_NO_ACCESS : HL_TIMER_OVERWRITTEN;
    return is_harmless;
}

static uint64_t address_of(const struct own_operand *operand,
                           const struct hl_timer_registers *registers)
{
    uint64_t address = 0;
    hl_recipe_evaluate(&operand->recipe, registers, &address);
    return address;
}

/* Nothing tells which side of a copy waits. One that stays put does not; else they take turns. */
static size_t choose_operand(struct hl_timer_site *site, const struct hl_timer_registers *registers)
{
    if (site->operand_count == 1)
        return 0;
    for (size_t i = 0; i < site->operand_count; i++)
        hl_scatter_add(&site->operands[i].scatter, address_of(&site->operands[i], registers));
    bool first = hl_is_scattered(&site->operands[0].scatter);
    bool second = hl_is_scattered(&site->operands[1].scatter);
    return first == second ? site->turn++ % 2 : second;
}

static struct hl_timer_access own_access(const struct hl_timer_site *site, size_t operand,
                                         const struct hl_timer_registers *registers,
                                         bool *is_thread_local)
{
    struct hl_timer_access access;
    follow(site, &site->operands[operand].recipe, registers, &access);
    access.flags |= site->operand_count > 1 ? HL_TIMER_LESS_CERTAIN : 0;
    *is_thread_local = site->operands[operand].recipe.is_thread_local;
    return access;
}

/* How well a way explains that time passed. Samples land where it does, so that way was taken. */
enum suspicion {
    SKIDDED_FROM_CACHE,
    NOTHING_SLOW,
    CACHED_ACCESS,
    SLOW_WITHOUT_ACCESS,
    SKIDDED_FROM_MISS,
    UNKNOWN_ACCESS,
    LOCKED_ACCESS,
    LIKELY_MISS,
};

struct candidate {
    const struct way *way;
    struct hl_timer_access access;
    enum suspicion suspicion;
};

static enum suspicion suspicion_of(const struct way *way)
{
    if (way->kind > HL_PATH_SKIDDED)
        return way->kind == HL_PATH_SLOW ? SLOW_WITHOUT_ACCESS : NOTHING_SLOW;
    if (hl_is_scattered(&way->scatter))
        return way->kind == HL_PATH_SKIDDED ? SKIDDED_FROM_MISS : LIKELY_MISS;
    if (way->kind == HL_PATH_SKIDDED)
        return SKIDDED_FROM_CACHE;
    if (way->recipe.access.locked)
        return LOCKED_ACCESS;
    return hl_stays_cached(&way->scatter) ? CACHED_ACCESS : UNKNOWN_ACCESS;
}

static bool is_open(const struct hl_timer_site *site, struct way *way,
                    const struct hl_timer_registers *registers, struct candidate *candidate)
{
    struct hl_timer_access access;
    if (!hl_traces_match(&way->traces, site->sampled, registers) ||
        !follow(site, &way->recipe, registers, &access))
        return false;
    if (access.outcome == HL_TIMER_ADDRESS)
        hl_scatter_add(&way->scatter, access.address);
    *candidate = (struct candidate){way, access, suspicion_of(way)};
    return true;
}

static size_t find_open_ways(struct hl_timer_site *site, const struct hl_timer_registers *registers,
                             struct candidate open[HL_MOST_PATHS])
{
    size_t count = 0;
    for (size_t i = 0; i < site->way_count; i++)
        count += is_open(site, &site->ways[i], registers, &open[count]);
    return count;
}

static int compare_candidates(const struct candidate *one, const struct candidate *other)
{
    return one->suspicion != other->suspicion
               ? HL_COMPARE(one->suspicion, other->suspicion)
               : HL_COMPARE(one->way->closes_loop, other->way->closes_loop);
}

static bool is_same_access(const struct hl_timer_access *one, const struct hl_timer_access *other)
{
    return one->has_access_ip == other->has_access_ip &&
           one->access_distance == other->access_distance && one->address == other->address;
}

static bool is_same_line(const struct hl_timer_access *one, const struct hl_timer_access *other)
{
    return one->address != 0 && one->address / LINE_SIZE == other->address / LINE_SIZE;
}

/* NULL when different data is equally likely. */
static const struct candidate *choose_way(struct candidate *open, size_t count)
{
    struct candidate *best = NULL;
    for (size_t i = 0; i < count; i++) {
        if (!best || compare_candidates(&open[i], best) > 0)
            best = &open[i];
    }
    for (size_t i = 0; i < count && best->access.has_access_ip; i++) {
        if (is_same_access(&open[i].access, &best->access))
            continue;
        if (compare_candidates(&open[i], best) == 0 &&
            !is_same_line(&open[i].access, &best->access))
            return NULL;
        best->access.flags |= HL_TIMER_LESS_CERTAIN;
    }
    return best;
}

static struct hl_timer_access stalled_access(const struct hl_timer_site *site,
                                             const struct hl_timer_registers *registers)
{
    struct hl_timer_access access = {.outcome = HL_TIMER_NO_ACCESS};
    if (site->stalled)
        follow(site, &site->stalled->recipe, registers, &access);
    return access;
}

/* The instruction here competes with the best of the ways that led to it. */
static struct hl_timer_access access_on_either_side(struct hl_timer_site *site,
                                                    const struct hl_timer_registers *registers)
{
    struct candidate open[HL_MOST_PATHS], here;
    size_t count = find_open_ways(site, registers, open);
    const struct candidate *before = choose_way(open, count);
    struct hl_timer_access access =
        before ? before->access : (struct hl_timer_access){.outcome = HL_TIMER_AFTER_JUMP};
    if (site->stalled && is_open(site, site->stalled, registers, &here)) {
        enum suspicion rival = SKIDDED_FROM_CACHE;
        for (size_t i = 0; i < count; i++)
            rival = HL_MAX(rival, open[i].suspicion);
        if (here.suspicion > rival ||
            (here.suspicion == rival && is_same_line(&access, &here.access)))
            access = here.access;
        else if (here.suspicion == rival)
            access = (struct hl_timer_access){.outcome = HL_TIMER_BETWEEN_ACCESSES};
    }
    if (access.has_access_ip)
        access.flags |= HL_TIMER_LESS_CERTAIN;
    return access;
}

struct hl_timer_access hl_site_access(struct hl_timer_site *site,
                                      const struct hl_timer_registers *registers,
                                      bool *is_thread_local)
{
    *is_thread_local = false;
    if (!site->sampled)
        return (struct hl_timer_access){.outcome = HL_TIMER_UNKNOWN_CODE};
    if (site->is_repeated && registers->values[site->sampled->repeat_count] != 0)
        return own_access(site, choose_operand(site, registers), registers, is_thread_local);
    if (hl_was_interrupted(site->sampled, registers))
        return hl_site_fault(site, registers, is_thread_local);
    if (registers->stop == HL_STOPS_ON)
        return stalled_access(site, registers);
    if (registers->stop == HL_STOP_UNKNOWN)
        return access_on_either_side(site, registers);

    struct candidate open[HL_MOST_PATHS];
    const struct candidate *best = choose_way(open, find_open_ways(site, registers, open));
    if (!best)
        return (struct hl_timer_access){.outcome = HL_TIMER_AFTER_JUMP};
    *is_thread_local = best->way->recipe.is_thread_local;
    return best->access;
}

static uint64_t distance_from_page_edge(uint64_t address)
{
    return HL_MIN(address % PAGE_BYTES, PAGE_BYTES - address % PAGE_BYTES);
}

struct hl_timer_access hl_site_fault(const struct hl_timer_site *site,
                                     const struct hl_timer_registers *registers,
                                     bool *is_thread_local)
{
    *is_thread_local = false;
    if (site->operand_count == 0)
        return (struct hl_timer_access){.outcome = HL_TIMER_NO_ACCESS};
    /* The side of a copy that is just entering a page; of two, the one that is written. */
    const struct own_operand *operands = site->operands;
    size_t chosen = 0;
    if (site->operand_count > 1) {
        uint64_t first = distance_from_page_edge(address_of(&operands[0], registers));
        uint64_t second = distance_from_page_edge(address_of(&operands[1], registers));
        chosen = first == second ? operands[1].recipe.access.op == HL_OP_STORE : second < first;
    }
    struct hl_timer_access access = own_access(site, chosen, registers, is_thread_local);
    /* Interrupts stop a repeated instruction too, but anywhere in a page. */
    if (site->is_repeated && distance_from_page_edge(access.address) > LONGEST_STRING_STEP)
        return (struct hl_timer_access){.outcome = HL_TIMER_NO_ACCESS};
    access.flags |= HL_TIMER_PAGE_FAULT;
    return access;
}

const struct hl_timer_access *hl_site_own_access(const struct hl_timer_site *site)
{
    return site->operand_count == 1 ? &site->operands[0].recipe.access : NULL;
}
