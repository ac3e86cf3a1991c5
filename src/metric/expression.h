/* Parses the formula language of perf's metric files. What names mean is left to program.h. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "metric/context.h"
#include "metric/operation.h"

#define HL_MAX_FORMULA_LENGTH (1 << 20)
#define HL_MAX_FORMULA_NESTING 200

struct hl_node {
    enum hl_operation operation;
    uint32_t operands[3]; /* earlier nodes */
    double number;
    enum hl_literal literal;
    const char *name; /* in perf's event syntax */
};

/* Operands come before their users and the result is last, so nothing has to recurse. */
struct hl_expression {
    const struct hl_node *nodes;
    size_t count;
};

/* The error's position is an offset into `text`, and its message gives the column. */
const struct hl_expression *hl_expression_parse(const char *text, struct hl_arena *arena,
                                                struct hl_error *error);
