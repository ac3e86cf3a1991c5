#include "metric/expression.h"

#include <string.h>

#include "base/array.h"
#include "metric/token.h"

static const struct {
    const char *sign;
    enum hl_operation operation;
    unsigned precedence;
} operators[] = {
    {"|", HL_OP_OR, 1},        {"^", HL_OP_XOR, 2},      {"&", HL_OP_AND, 3},
    {"<", HL_OP_LESS, 4},      {">", HL_OP_GREATER, 4},  {"+", HL_OP_ADD, 5},
    {"-", HL_OP_SUBTRACT, 5},  {"*", HL_OP_MULTIPLY, 6}, {"/", HL_OP_DIVIDE, 6},
    {"%", HL_OP_REMAINDER, 6},
};
#define PRECEDENCE_OF_NEGATION 7

static const struct {
    const char *name;
    enum hl_operation operation;
} functions[] = {
    {"min", HL_OP_MIN},
    {"max", HL_OP_MAX},
    {"d_ratio", HL_OP_RATIO},
    {"source_count", HL_OP_SOURCE_COUNT},
    {"aggr_nr", HL_OP_AGGR_NR},
    {"has_event", HL_OP_HAS_EVENT},
    {"strcmp_cpuid_str", HL_OP_IS_CPU},
};

/* Each parse_ function leaves its result as the last node. */
struct parser {
    const char *text;
    struct hl_token token;
    unsigned nesting;
    HL_ARRAY(struct hl_node) nodes;
    struct hl_arena *arena;
    struct hl_error *error;
};

static bool parse_conditional(struct parser *parser);
static bool parse_operations(struct parser *parser, unsigned least_precedence);

static void advance(struct parser *parser)
{
    parser->token = hl_token_next(parser->token.text.text + parser->token.text.length);
}

static bool accept(struct parser *parser, const char *text)
{
    if (!hl_span_is(parser->token.text, text))
        return false;
    advance(parser);
    return true;
}

static bool fail_at_token(struct parser *parser, struct hl_token token, const char *problem)
{
    size_t position = (size_t)(token.text.text - parser->text);
    if (token.kind == HL_TOKEN_END)
        return hl_fail_at(parser->error, HL_ERROR_INPUT, position, "column %zu, at the end: %s",
                          position + 1, problem);
    return hl_fail_at(parser->error, HL_ERROR_INPUT, position, "column %zu, at '%.*s': %s",
                      position + 1, (int)HL_MIN(token.text.length, 80), token.text.text, problem);
}

static bool fail(struct parser *parser, const char *problem)
{
    return fail_at_token(parser, parser->token, problem);
}

static bool expect(struct parser *parser, const char *text)
{
    if (accept(parser, text))
        return true;
    fail(parser, "expected ");
    hl_error_append(parser->error, "'%s'", text);
    return false;
}

static bool add(struct parser *parser, struct hl_node node)
{
    return hl_array_push(&parser->nodes, node) || hl_fail_memory(parser->error);
}

static uint32_t last(const struct parser *parser)
{
    return (uint32_t)parser->nodes.count - 1;
}

static bool descend(struct parser *parser)
{
    if (++parser->nesting <= HL_MAX_FORMULA_NESTING)
        return true;
    fail(parser, "nested too deeply");
    hl_error_append(parser->error, "; the limit is %d levels", HL_MAX_FORMULA_NESTING);
    parser->error->kind = HL_ERROR_LIMIT;
    return false;
}

static bool add_name(struct parser *parser, enum hl_operation operation, struct hl_token token)
{
    if (token.kind != HL_TOKEN_NAME)
        return fail_at_token(parser, token, "expected a name");
    const char *name = hl_token_event_name(token.text, parser->arena);
    if (!name)
        return hl_fail_memory(parser->error);
    const char *opening = strchr(name, '/');
    if (opening && !strchr(opening + 1, '/'))
        return fail_at_token(parser, token, "the event has no closing '@'");
    return add(parser, (struct hl_node){.operation = operation, .name = name});
}

static bool parse_arguments(struct parser *parser, enum hl_operation operation)
{
    if (hl_operand_count(operation) == 0) {
        if (!add_name(parser, operation, parser->token))
            return false;
        advance(parser);
        return expect(parser, ")");
    }
    if (!parse_conditional(parser))
        return false;
    uint32_t first = last(parser);
    return expect(parser, ",") && parse_conditional(parser) && expect(parser, ")") &&
           add(parser, (struct hl_node){.operation = operation, .operands = {first, last(parser)}});
}

static bool parse_name_or_call(struct parser *parser)
{
    struct hl_token name = parser->token;
    if (hl_span_is(name.text, "if") || hl_span_is(name.text, "else"))
        return fail(parser, "expected a number, a name or '('");
    advance(parser);
    if (hl_span_is(name.text, "NaN"))
        return add(parser, (struct hl_node){.operation = HL_OP_NUMBER, .number = NAN});
    if (!accept(parser, "("))
        return add_name(parser, HL_OP_NAME, name);

    for (size_t at = 0; at < HL_COUNT(functions); at++) {
        if (hl_span_is(name.text, functions[at].name))
            return parse_arguments(parser, functions[at].operation);
    }
    fail_at_token(parser, name, "no such function; there are");
    for (size_t at = 0; at < HL_COUNT(functions); at++)
        hl_error_append(parser->error, "%s %s", at > 0 ? "," : "", functions[at].name);
    return false;
}

static bool parse_operand(struct parser *parser)
{
    struct hl_node node = {0};
    switch (parser->token.kind) {
    case HL_TOKEN_NAME:
        return parse_name_or_call(parser);
    case HL_TOKEN_NUMBER:
        node.operation = HL_OP_NUMBER;
        if (!hl_parse_real(parser->token.text, &node.number) || !isfinite(node.number))
            return fail(parser, "the number is out of range");
        break;
    case HL_TOKEN_LITERAL:
        node.operation = HL_OP_LITERAL;
        if (!hl_literal_find(parser->token.text, &node.literal))
            return fail(parser, "no such literal");
        break;
    default:
        if (accept(parser, "("))
            return parse_conditional(parser) && expect(parser, ")");
        if (!accept(parser, "-"))
            return fail(parser, "expected a number, a name or '('");
        if (!descend(parser) || !parse_operations(parser, PRECEDENCE_OF_NEGATION))
            return false;
        parser->nesting--;
        return add(parser, (struct hl_node){.operation = HL_OP_NEGATE, .operands = {last(parser)}});
    }
    advance(parser);
    return add(parser, node);
}

static bool parse_operations(struct parser *parser, unsigned least_precedence)
{
    if (!parse_operand(parser))
        return false;
    for (;;) {
        size_t at = 0;
        while (at < HL_COUNT(operators) && !hl_span_is(parser->token.text, operators[at].sign))
            at++;
        if (at == HL_COUNT(operators) || operators[at].precedence < least_precedence)
            return true;
        advance(parser);
        uint32_t left = last(parser);
        if (!parse_operations(parser, operators[at].precedence + 1) ||
            !add(parser, (struct hl_node){.operation = operators[at].operation,
                                          .operands = {left, last(parser)}}))
            return false;
    }
}

/* VALUE if CONDITION else OTHER */
static bool parse_conditional(struct parser *parser)
{
    if (!descend(parser) || !parse_operations(parser, 0))
        return false;
    if (accept(parser, "if")) {
        struct hl_node choice = {.operation = HL_OP_CHOOSE};
        choice.operands[1] = last(parser);
        if (!parse_operations(parser, 0))
            return false;
        choice.operands[0] = last(parser);
        if (!expect(parser, "else") || !parse_conditional(parser))
            return false;
        choice.operands[2] = last(parser);
        if (!add(parser, choice))
            return false;
    }
    parser->nesting--;
    return true;
}

static bool parse_whole(struct parser *parser, struct hl_expression **expression)
{
    if (strlen(parser->text) > HL_MAX_FORMULA_LENGTH)
        return hl_fail(parser->error, HL_ERROR_LIMIT, "the formula is longer than %d bytes",
                       HL_MAX_FORMULA_LENGTH);
    if (!parse_conditional(parser))
        return false;
    if (parser->token.kind != HL_TOKEN_END)
        return fail(parser, "expected an operator");

    struct hl_expression parsed = {.count = parser->nodes.count};
    parsed.nodes =
        hl_arena_copy(parser->arena, parser->nodes.items, parsed.count * sizeof(*parsed.nodes));
    *expression = parsed.nodes ? hl_arena_copy(parser->arena, &parsed, sizeof(parsed)) : NULL;
    return *expression || hl_fail_memory(parser->error);
}

const struct hl_expression *hl_expression_parse(const char *text, struct hl_arena *arena,
                                                struct hl_error *error)
{
    struct parser parser = {
        .text = text, .token = hl_token_next(text), .arena = arena, .error = error};
    struct hl_expression *expression = NULL;
    bool parsed = parse_whole(&parser, &expression);
    hl_array_free(&parser.nodes);
    return parsed ? expression : NULL;
}
