#include "metric/compile.h"

#include <string.h>

#include "metric/event_key.h"
#include "metric/expression.h"

static const struct {
    const char *name;
    enum hl_operation operation;
} time_events[] = {
    {"duration_time", HL_OP_ELAPSED},
    {"user_time", HL_OP_USER_TIME},
    {"system_time", HL_OP_SYSTEM_TIME},
};

struct compiler {
    struct hl_metric_library *library;
    const struct hl_metric_context *context;
    const char *pmu;
    unsigned parameter;
    bool has_parameter;

    HL_ARRAY(struct hl_step) steps;
    struct hl_names event_keys;
    struct hl_string_list events; /* the first spelling of each key */
    struct hl_map compiled;       /* entry to term, so that a shared reference is computed once */
    uint32_t path[HL_MAX_REFERENCE_DEPTH];
    unsigned depth;
    struct hl_arena scratch;
    struct hl_error *error;
};

static bool compile_entry(struct compiler *compiler, uint32_t entry, uint32_t *term);

static const char *name_of(const struct compiler *compiler, uint32_t entry)
{
    return compiler->library->entries.items[entry].definition.name;
}

static bool emit(struct compiler *compiler, struct hl_step step, uint32_t *term)
{
    if (compiler->steps.count >= HL_MAX_PROGRAM_STEPS)
        return hl_fail(compiler->error, HL_ERROR_LIMIT, "%s has more than %d operations",
                       name_of(compiler, compiler->path[0]), HL_MAX_PROGRAM_STEPS);
    *term = (uint32_t)compiler->steps.count;
    return hl_array_push(&compiler->steps, step) || hl_fail_memory(compiler->error);
}

static bool emit_number(struct compiler *compiler, double number, uint32_t *term)
{
    return emit(compiler, (struct hl_step){.operation = HL_OP_NUMBER, .number = number}, term);
}

static bool emit_literal(struct compiler *compiler, enum hl_literal literal, uint32_t *term)
{
    double value = compiler->context->literals[literal];
    if (isnan(value))
        return emit(compiler, (struct hl_step){.operation = HL_OP_LITERAL, .operands = {literal}},
                    term);
    return emit_number(compiler, value, term);
}

static const char *with_parameter(struct compiler *compiler, const char *name)
{
    for (const char *mark; name && (mark = strchr(name, '?'));) {
        compiler->has_parameter = true;
        name = hl_arena_format(&compiler->scratch, "%.*s%u%s", (int)(mark - name), name,
                               compiler->parameter, mark + 1);
    }
    return name;
}

static bool emit_event(struct compiler *compiler, enum hl_operation operation, const char *name,
                       uint32_t *term)
{
    struct hl_event_key key;
    name = with_parameter(compiler, name);
    if (!name || !hl_event_key_parse(name, NULL, &compiler->scratch, &key))
        return hl_fail_memory(compiler->error);
    for (size_t at = 0; at < HL_COUNT(time_events); at++) {
        if (strcmp(key.event, time_events[at].name) != 0)
            continue;
        if (operation != HL_OP_NAME)
            return emit_number(compiler, 1, term);
        return emit(compiler, (struct hl_step){.operation = time_events[at].operation}, term);
    }

    const char *text =
        hl_arena_format(&compiler->scratch, "%s/%s/%x", key.pmu, key.event, key.modifiers);
    uint32_t index = text ? hl_names_add(&compiler->event_keys, text, strlen(text)) : HL_NO_NAME;
    if (index == HL_NO_NAME ||
        (index == compiler->events.count && !hl_array_push(&compiler->events, name)))
        return hl_fail_memory(compiler->error);
    return emit(compiler, (struct hl_step){.operation = operation, .operands = {index}}, term);
}

static bool compile_name(struct compiler *compiler, const struct hl_node *node, uint32_t *term)
{
    bool is_value = node->operation == HL_OP_NAME;
    uint32_t entry = hl_metric_library_find(compiler->library, node->name, compiler->pmu);
    if (entry != HL_NO_NAME)
        return is_value ? compile_entry(compiler, entry, term) : emit_number(compiler, 1, term);

    /* Literals are events too, but `slots` is first of all Intel's counter. */
    enum hl_literal literal;
    if (is_value && hl_literal_find(hl_span_of(node->name), &literal) &&
        literal != HL_LITERAL_SLOTS)
        return emit_literal(compiler, literal, term);
    return emit_event(compiler, node->operation, node->name, term);
}

static bool compile_leaf(struct compiler *compiler, const struct hl_node *node, uint32_t *term)
{
    const struct hl_metric_context *context = compiler->context;
    switch (node->operation) {
    case HL_OP_NUMBER:
        return emit_number(compiler, node->number, term);
    case HL_OP_LITERAL:
        return emit_literal(compiler, node->literal, term);
    case HL_OP_HAS_EVENT:
        return emit_number(compiler,
                           context->has_event &&
                               context->has_event(context->data, node->name, compiler->pmu),
                           term);
    case HL_OP_IS_CPU: {
        enum hl_answer answer = hl_metric_context_is_cpu(context, node->name);
        if (answer == HL_ANSWER_UNKNOWN)
            return emit(compiler, (struct hl_step){.operation = HL_OP_IS_CPU}, term);
        return emit_number(compiler, answer == HL_ANSWER_YES, term);
    }
    default:
        return compile_name(compiler, node, term);
    }
}

static bool compile_operation(struct compiler *compiler, const struct hl_node *node,
                              const uint32_t *terms, uint32_t *term)
{
    struct hl_step step = {.operation = node->operation};
    double constants[3] = {NAN, NAN, NAN};
    for (unsigned at = 0; at < hl_operand_count(node->operation); at++) {
        uint32_t operand = terms[node->operands[at]];
        const struct hl_step *source = &compiler->steps.items[operand];
        step.operands[at] = operand;
        if (source->operation == HL_OP_NUMBER)
            constants[at] = source->number;
    }
    if (node->operation == HL_OP_CHOOSE && !isnan(constants[0])) {
        *term = terms[node->operands[constants[0] != 0 ? 1 : 2]];
        return true;
    }
    if (node->operation == HL_OP_CHOOSE && constants[1] == constants[2])
        return emit_number(compiler, constants[1], term);

    /* A division by zero stays a step, to be blamed later. */
    double folded = hl_operate(node->operation, constants[0], constants[1], constants[2]);
    if (!isnan(folded))
        return emit_number(compiler, folded, term);
    return emit(compiler, step, term);
}

static bool compile_expression(struct compiler *compiler, const struct hl_expression *expression,
                               uint32_t *result)
{
    uint32_t *terms = hl_arena_alloc(&compiler->scratch, expression->count, sizeof(*terms));
    if (!terms)
        return hl_fail_memory(compiler->error);
    for (size_t at = 0; at < expression->count; at++) {
        const struct hl_node *node = &expression->nodes[at];
        if (!(hl_operand_count(node->operation) == 0
                  ? compile_leaf(compiler, node, &terms[at])
                  : compile_operation(compiler, node, terms, &terms[at])))
            return false;
    }
    *result = terms[expression->count - 1];
    return true;
}

static bool enter(struct compiler *compiler, uint32_t entry)
{
    for (unsigned start = 0; start < compiler->depth; start++) {
        if (compiler->path[start] != entry)
            continue;
        hl_error_set(compiler->error, HL_ERROR_INPUT, HL_NO_POSITION,
                     "a cycle of references between metrics: ");
        for (unsigned at = start; at < compiler->depth; at++)
            hl_error_append(compiler->error, "%s -> ", name_of(compiler, compiler->path[at]));
        hl_error_append(compiler->error, "%s", name_of(compiler, entry));
        return false;
    }
    if (compiler->depth == HL_MAX_REFERENCE_DEPTH)
        return hl_fail(compiler->error, HL_ERROR_LIMIT,
                       "%s refers to other metrics more than %d levels deep",
                       name_of(compiler, compiler->path[0]), HL_MAX_REFERENCE_DEPTH);
    compiler->path[compiler->depth++] = entry;
    return true;
}

static bool compile_entry(struct compiler *compiler, uint32_t entry, uint32_t *term)
{
    uint64_t key = entry;
    uint32_t *known = hl_map_find(&compiler->compiled, &key);
    if (known) {
        *term = *known;
        return true;
    }
    if (!enter(compiler, entry) ||
        !hl_metric_library_parse(compiler->library, entry, compiler->error) ||
        !compile_expression(compiler, compiler->library->entries.items[entry].expression, term))
        return false;
    compiler->depth--;
    known = hl_map_insert(&compiler->compiled, &key, NULL);
    if (!known)
        return hl_fail_memory(compiler->error);
    *known = *term;
    return true;
}

/* The steps and events that are kept, under their new numbers. */
struct survivors {
    struct hl_step *steps;
    const char **events;
    uint32_t *step_numbers; /* by the old number; the new one plus 1, or 0 */
    uint32_t *event_numbers;
    bool *reached;
    struct hl_program program;
};

/* Keeps what `root` depends on, after what is kept already, and returns its new number. */
static uint32_t keep(const struct compiler *compiler, uint32_t root, struct survivors *kept)
{
    const struct hl_step *steps = compiler->steps.items;
    kept->reached[root] = true;
    for (size_t at = root + 1; at-- > 0;) {
        for (unsigned nth = 0; kept->reached[at] && nth < hl_operand_count(steps[at].operation);
             nth++)
            kept->reached[steps[at].operands[nth]] = true;
    }
    for (size_t at = 0; at <= root; at++) {
        if (!kept->reached[at] || kept->step_numbers[at])
            continue;
        struct hl_step step = steps[at];
        for (unsigned nth = 0; nth < hl_operand_count(step.operation); nth++)
            step.operands[nth] = kept->step_numbers[step.operands[nth]] - 1;
        if (hl_operation_reads_event(step.operation)) {
            uint32_t *number = &kept->event_numbers[step.operands[0]];
            if (!*number) {
                kept->events[kept->program.event_count++] =
                    compiler->events.items[step.operands[0]];
                *number = (uint32_t)kept->program.event_count;
            }
            step.operands[0] = *number - 1;
        }
        kept->steps[kept->program.step_count++] = step;
        kept->step_numbers[at] = (uint32_t)kept->program.step_count;
    }
    return kept->step_numbers[root] - 1;
}

static const struct hl_program *store(struct survivors *kept, struct hl_arena *arena)
{
    struct hl_program *program = &kept->program;
    const char **events = hl_arena_alloc(arena, program->event_count + 1, sizeof(*events));
    program->events = events;
    program->steps = hl_arena_copy(arena, kept->steps, program->step_count * sizeof(*kept->steps));
    if (!events || !program->steps)
        return NULL;
    for (size_t at = 0; at < program->event_count; at++) {
        events[at] = hl_arena_string(arena, kept->events[at]);
        if (!events[at])
            return NULL;
    }
    return hl_arena_copy(arena, program, sizeof(*program));
}

static const struct hl_program *finish(struct compiler *compiler, uint32_t value,
                                       uint32_t threshold, struct hl_arena *arena)
{
    struct hl_arena *scratch = &compiler->scratch;
    size_t step_count = compiler->steps.count, event_count = compiler->events.count + 1;
    struct survivors kept = {
        .steps = hl_arena_alloc(scratch, step_count, sizeof(*kept.steps)),
        .events = hl_arena_alloc(scratch, event_count, sizeof(*kept.events)),
        .step_numbers = hl_arena_alloc(scratch, step_count, sizeof(*kept.step_numbers)),
        .event_numbers = hl_arena_alloc(scratch, event_count, sizeof(*kept.event_numbers)),
        .reached = hl_arena_alloc(scratch, step_count, sizeof(*kept.reached)),
        .program = {.has_parameter = compiler->has_parameter},
    };
    if (!kept.steps || !kept.events || !kept.step_numbers || !kept.event_numbers || !kept.reached)
        return NULL;
    kept.program.value = keep(compiler, value, &kept);
    kept.program.needed_event_count = kept.program.event_count;
    kept.program.threshold =
        threshold == HL_NO_STEP ? HL_NO_STEP : keep(compiler, threshold, &kept);
    return store(&kept, arena);
}

const struct hl_program *hl_program_compile(struct hl_metric_library *library, uint32_t entry,
                                            const struct hl_metric_context *context,
                                            unsigned parameter, struct hl_arena *arena,
                                            struct hl_error *error)
{
    const struct hl_library_entry *source = &library->entries.items[entry];
    struct compiler compiler = {
        .library = library,
        .context = context,
        .pmu = source->definition.pmu,
        .parameter = parameter,
        .compiled = hl_map_make(1, sizeof(uint32_t)),
        .error = error,
    };
    const struct hl_program *program = NULL;
    uint32_t value = 0, threshold = HL_NO_STEP;
    if (compile_entry(&compiler, entry, &value) &&
        (!source->threshold || compile_expression(&compiler, source->threshold, &threshold))) {
        program = finish(&compiler, value, threshold, arena);
        if (!program)
            hl_error_set_memory(error);
    }
    hl_array_free(&compiler.steps);
    hl_array_free(&compiler.events);
    hl_names_free(&compiler.event_keys);
    hl_map_free(&compiler.compiled);
    hl_arena_free(&compiler.scratch);
    return program;
}
