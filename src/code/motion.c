#include "code/motion.h"

#include "code/dry_run.h"

enum {
    FIRST_STEADY_TURN = 3,  /* values take a few turns to go round the loop */
    LONGEST_CREEP = 64,     /* of uneven steps, as in bits[i / 8] */
    LONGEST_STEP = 1 << 16, /* of an index that wraps around; a longer one is a hash */
    MOST_PIECES = 128,
    LINE_SIZE = 64,
};

/* In 32 bits, so that it does not matter where a narrow index would have overflowed. */
static int64_t step_at(const struct hl_dry_access *access, size_t turn)
{
    return (int32_t)(uint32_t)(access->addresses[turn] - access->addresses[turn - 1]);
}

static int64_t last_step(const struct hl_dry_access *access)
{
    return step_at(access, HL_DRY_RUN_TURNS - 1);
}

static bool has_even_steps(const struct hl_dry_access *access)
{
    for (size_t turn = FIRST_STEADY_TURN; turn < HL_DRY_RUN_TURNS; turn++) {
        if (step_at(access, turn) != last_step(access))
            return false;
    }
    return true;
}

static bool creeps(const struct hl_dry_access *access)
{
    bool rises = false, falls = false;
    for (size_t turn = FIRST_STEADY_TURN; turn < HL_DRY_RUN_TURNS; turn++) {
        if (llabs(step_at(access, turn)) > LONGEST_CREEP)
            return false;
        rises |= step_at(access, turn) > 0;
        falls |= step_at(access, turn) < 0;
    }
    return rises != falls;
}

/* Whether the load of the first access's pointer depends on itself, through pointers alone. */
static bool chases(const struct hl_dry_access *accesses, size_t count)
{
    size_t link = accesses[0].pointer_load, load = link;
    for (size_t hops = 0; load != 0 && hops < count; hops++) {
        load = accesses[load - 1].pointer_load;
        if (load == link)
            return true;
    }
    return false;
}

/* A search from a wrapped index is the probing of a hash table, which ends after a few steps. */
static bool probes(const struct hl_dry_access *accesses, size_t count)
{
    for (size_t at = 0; accesses[0].wraps && at < count; at++) {
        if (accesses[at].decides)
            return true;
    }
    return false;
}

struct piece {
    uint64_t start, size;
};

static int compare_pieces(const void *left, const void *right)
{
    return HL_COMPARE(((const struct piece *)left)->start, ((const struct piece *)right)->start);
}

/* An unrolled loop takes long steps, and its other accesses fill them. */
static uint64_t longest_gap(const struct hl_loop *loop, const struct hl_dry_access *accesses)
{
    struct piece pieces[MOST_PIECES];
    size_t count = 0;
    int64_t step = llabs(last_step(&accesses[0]));
    for (size_t at = 0; at < loop->count && count < MOST_PIECES; at++) {
        int64_t distance = (int32_t)(uint32_t)(accesses[at].addresses[HL_DRY_RUN_TURNS - 1] -
                                               accesses[0].addresses[HL_DRY_RUN_TURNS - 1]);
        if (loop->items[at].access.op && last_step(&accesses[at]) == last_step(&accesses[0]) &&
            llabs(distance) <= 2 * step)
            pieces[count++] = (struct piece){(uint64_t)((distance + 2 * step) % step),
                                             loop->items[at].access.size};
    }
    hl_sort(pieces, count, sizeof(*pieces), compare_pieces);
    uint64_t gap = 0, end = 0;
    for (size_t at = 0; at <= count; at++) {
        struct piece next = at < count ? pieces[at] : (struct piece){(uint64_t)step};
        gap = HL_MAX(gap, next.start - HL_MIN(next.start, end));
        end = HL_MAX(end, next.start + next.size);
    }
    return gap;
}

/* `accesses` has room for two runs. A step that changes with the noise came from a register. */
static struct hl_motion classify(const struct hl_architecture *architecture,
                                 const struct hl_loop *loop, struct hl_dry_access *accesses)
{
    struct hl_dry_access *again = accesses + loop->count;
    hl_dry_run(architecture, loop, 1, accesses);
    if (chases(accesses, loop->count))
        return (struct hl_motion){HL_MOTION_CHASES};
    if (!has_even_steps(accesses))
        return (struct hl_motion){creeps(accesses) ? HL_MOTION_STEPS : HL_MOTION_SCATTERS};
    if (last_step(accesses) == 0)
        return (struct hl_motion){HL_MOTION_FIXED};
    if (probes(accesses, loop->count))
        return (struct hl_motion){HL_MOTION_SCATTERS};
    hl_dry_run(architecture, loop, 2, again);
    if (last_step(again) != last_step(accesses))
        return (struct hl_motion){HL_MOTION_STEPS_UNKNOWN};
    if (accesses->wraps && llabs(last_step(accesses)) > LONGEST_STEP)
        return (struct hl_motion){HL_MOTION_SCATTERS};
    return (struct hl_motion){HL_MOTION_STEPS, longest_gap(loop, accesses)};
}

/* 0 when the loop is closed by something else. */
static uint64_t closing_branch(const struct hl_loop *loop)
{
    for (size_t at = 0; at < loop->count; at++) {
        const struct hl_instruction *branch = &loop->items[at];
        if (branch->outline.flow == HL_FLOW_BRANCH && branch->outline.target <= branch->address &&
            branch->outline.target == loop->items[(at + 1) % loop->count].address)
            return branch->address;
    }
    return 0;
}

/* `*exit` is a branch not to take, or 0, and becomes the one that closes the loop found. */
static struct hl_motion motion_in_loop(const struct hl_function *function, uint64_t address,
                                       uint64_t *exit)
{
    struct hl_motion motion = {HL_MOTION_UNKNOWN};
    struct hl_loop loop = {0};
    if (hl_find_loop(function, address, *exit, &loop)) {
        struct hl_dry_access *accesses = calloc(2 * loop.count, sizeof(*accesses));
        if (accesses)
            motion = classify(function->code->architecture, &loop, accesses);
        *exit = closing_branch(&loop);
        free(accesses);
    }
    hl_array_free(&loop);
    return motion;
}

/* The rows of a matrix of pointers lie anywhere. */
static bool may_skip_lines(struct hl_motion motion)
{
    return motion.kind == HL_MOTION_STEPS_UNKNOWN || motion.kind == HL_MOTION_SCATTERS ||
           motion.gap >= LINE_SIZE;
}

struct hl_motion hl_motion_of(const struct hl_function *function, uint64_t address)
{
    struct hl_instruction instruction;
    if (!function || !hl_function_decode(function, address, &instruction) || !instruction.access.op)
        return (struct hl_motion){HL_MOTION_UNKNOWN};
    if (instruction.repeated)
        return (struct hl_motion){HL_MOTION_STEPS};
    uint64_t exit = 0;
    struct hl_motion motion = motion_in_loop(function, address, &exit);
    if (may_skip_lines(motion) && exit != 0) {
        struct hl_motion outer = motion_in_loop(function, address, &exit);
        motion.is_column = outer.kind == HL_MOTION_STEPS && !may_skip_lines(outer);
    }
    motion.has_index = instruction.access.memory.index != HL_NO_REGISTER;
    return motion;
}
