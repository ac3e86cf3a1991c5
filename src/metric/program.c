#include "metric/program.h"

void hl_program_run(const struct hl_program *program, const struct hl_program_input *inputs,
                    struct hl_program_times times, double *values)
{
    for (size_t at = 0; at < program->step_count; at++) {
        const struct hl_step *step = &program->steps[at];
        const uint32_t *operands = step->operands;
        switch (step->operation) {
        case HL_OP_NUMBER:
            values[at] = step->number;
            break;
        case HL_OP_NAME:
            values[at] = inputs[operands[0]].count;
            break;
        case HL_OP_SOURCE_COUNT:
            values[at] = inputs[operands[0]].sources;
            break;
        case HL_OP_AGGR_NR:
            values[at] = inputs[operands[0]].cpus;
            break;
        case HL_OP_ELAPSED:
            values[at] = times.elapsed;
            break;
        case HL_OP_USER_TIME:
            values[at] = times.user;
            break;
        case HL_OP_SYSTEM_TIME:
            values[at] = times.system;
            break;
        case HL_OP_HAS_EVENT:
        case HL_OP_IS_CPU:
        case HL_OP_LITERAL:
            values[at] = NAN;
            break;
        default:
            /* Operands that are not used are 0, which is a step that has run. */
            values[at] = hl_operate(step->operation, values[operands[0]], values[operands[1]],
                                    values[operands[2]]);
        }
    }
}

static uint32_t unknown_operand(const struct hl_step *step, const double *values)
{
    const uint32_t *operands = step->operands;
    if (step->operation == HL_OP_CHOOSE && !isnan(values[operands[0]]))
        return operands[values[operands[0]] != 0 ? 1 : 2];
    for (unsigned at = 0; at < hl_operand_count(step->operation); at++) {
        if (isnan(values[operands[at]]))
            return operands[at];
    }
    return HL_NO_STEP;
}

const struct hl_step *hl_program_blame(const struct hl_program *program,
                                       const struct hl_program_input *inputs, const double *values)
{
    const struct hl_step *step = &program->steps[program->value];
    for (uint32_t cause; (cause = unknown_operand(step, values)) != HL_NO_STEP;)
        step = &program->steps[cause];

    /* Until a literal is known, it is not known which events are needed. */
    for (size_t at = 0; step->operation != HL_OP_LITERAL && at <= program->value; at++) {
        const struct hl_step *other = &program->steps[at];
        if (hl_operation_reads_event(other->operation) && isnan(inputs[other->operands[0]].count))
            return other;
    }
    return step;
}
