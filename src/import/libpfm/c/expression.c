#include "import/libpfm/c/expression.h"

#include <string.h>

enum { DEPTH_LIMIT = 64 };

struct evaluation {
    struct hl_tokens tokens;
    struct hl_c_names names;
    unsigned depth;
    struct hl_error *error;
};

enum operator{
    OR,
    AND,
    BIT_OR,
    XOR,
    BIT_AND,
    EQ,
    NE,
    LT,
    GT,
    LE,
    GE,
    SHL,
    SHR,
    ADD,
    SUB,
    MUL,
    DIV
};

static const struct {
    const char *text;
    unsigned precedence;
} operators[] = {
    [OR] = {"||", 1},     [AND] = {"&&", 2}, [BIT_OR] = {"|", 3}, [XOR] = {"^", 4},
    [BIT_AND] = {"&", 5}, [EQ] = {"==", 6},  [NE] = {"!=", 6},    [LT] = {"<", 7},
    [GT] = {">", 7},      [LE] = {"<=", 7},  [GE] = {">=", 7},    [SHL] = {"<<", 8},
    [SHR] = {">>", 8},    [ADD] = {"+", 9},  [SUB] = {"-", 9},    [MUL] = {"*", 10},
    [DIV] = {"/", 10},
};

static uint64_t apply(enum operator operation, uint64_t left, uint64_t right)
{
    const uint64_t results[] = {
        [OR] = left || right,         [AND] = left && right,
        [BIT_OR] = left | right,      [XOR] = left ^ right,
        [BIT_AND] = left & right,     [EQ] = left == right,
        [NE] = left != right,         [LT] = left<right, [GT] = left> right,
        [LE] = left <= right,         [GE] = left >= right,
        [SHL] = left << (right & 63), [SHR] = left >> (right & 63),
        [ADD] = left + right,         [SUB] = left - right,
        [MUL] = left * right,         [DIV] = right ? left / right : 0,
    };
    return results[operation];
}

/* Blames the next token, or the last when there is none. */
static bool refuse(const struct evaluation *state, const char *reason)
{
    const struct hl_token *token = state->tokens.next - !hl_tokens_left(state->tokens);
    return hl_fail_on_token(state->error, HL_ERROR_INPUT, token, "'%.*s' %s",
                            (int)HL_MIN(token->text.length, 80), token->text.text, reason);
}

static bool parse_number(struct hl_span text, uint64_t *value)
{
    while (strchr("uUlL", text.text[text.length - 1]))
        text.length--;
    bool is_octal = text.length > 1 && text.text[0] == '0' && hl_is_digit(text.text[1]);
    return hl_parse_unsigned(text, is_octal ? 8 : 0, value);
}

/* Sizes only serve to count the items of an array, so that an item has the size 1. */
static bool read_size(struct evaluation *state, uint64_t *value)
{
    struct hl_tokens inside;
    if (!hl_tokens_accept(&state->tokens, "(") || !hl_tokens_take_enclosed(&state->tokens, &inside))
        return refuse(state, "cannot follow sizeof");
    if (inside.end - inside.next != 1 ||
        !state->names.value(state->names.context, inside.next->text, true, value))
        *value = 1;
    return true;
}

static bool read_binary(struct evaluation *state, unsigned weakest, uint64_t *value);

static bool read_primary(struct evaluation *state, uint64_t *value)
{
    struct hl_tokens *tokens = &state->tokens;
    if (hl_tokens_accept(tokens, "("))
        return read_binary(state, 0, value) &&
               (hl_tokens_accept(tokens, ")") || refuse(state, "is where a ) should be"));
    if (hl_tokens_accept(tokens, "sizeof"))
        return read_size(state, value);
    if (!hl_tokens_left(*tokens))
        return refuse(state, "lacks its operand");
    const struct hl_token *token = tokens->next;
    bool known = token->kind == HL_TOKEN_NUMBER
                     ? parse_number(token->text, value)
                     : token->kind == HL_TOKEN_NAME &&
                           state->names.value(state->names.context, token->text, false, value);
    tokens->next += known;
    return known || refuse(state, "is not a number");
}

static bool read_unary(struct evaluation *state, uint64_t *value)
{
    if (state->depth == DEPTH_LIMIT)
        return refuse(state, "is nested too deeply");
    struct hl_tokens *tokens = &state->tokens;
    bool negates = hl_tokens_accept(tokens, "-");
    bool inverts = !negates && hl_tokens_accept(tokens, "~");
    bool denies = !negates && !inverts && hl_tokens_accept(tokens, "!");
    state->depth++;
    if (!(negates || inverts || denies ? read_unary : read_primary)(state, value))
        return false;
    state->depth--;
    *value = negates ? -*value : inverts ? ~*value : denies ? !*value : *value;
    return true;
}

static bool read_binary(struct evaluation *state, unsigned weakest, uint64_t *value)
{
    if (!read_unary(state, value))
        return false;
    for (size_t i = 0; i < HL_COUNT(operators) && hl_tokens_left(state->tokens);) {
        if (operators[i].precedence < weakest ||
            !hl_tokens_accept(&state->tokens, operators[i].text)) {
            i++;
            continue;
        }
        uint64_t right;
        if (!read_binary(state, operators[i].precedence + 1, &right))
            return false;
        if ((i == DIV && right == 0) || ((i == SHL || i == SHR) && right > 63)) {
            state->tokens.next--;
            return refuse(state, "is out of range for its operator");
        }
        *value = apply((enum operator)i, *value, right);
        i = 0;
    }
    return true;
}

bool hl_c_evaluate(struct hl_tokens tokens, struct hl_c_names names, uint64_t *value,
                   struct hl_error *error)
{
    struct evaluation state = {tokens, names, 0, error};
    return read_binary(&state, 0, value) &&
           (!hl_tokens_left(state.tokens) || refuse(&state, "is where the number should end"));
}
