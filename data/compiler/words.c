#include "words.h"

#include <limits.h>
#include <string.h>

#include "base/text.h"

static bool apply(const struct hl_word *word, const struct hl_word_rule *rule,
                  struct hl_error *error)
{
    if (!word->value != (rule->flags != NULL))
        return hl_fail(error, HL_ERROR_INPUT, "'%s' %s", word->key,
                       word->value ? "takes no value" : "needs a value");
    uint64_t number;
    if (rule->flags)
        *rule->flags |= rule->flag;
    else if (rule->text)
        *rule->text = word->value;
    else if (hl_parse_unsigned(hl_span_of(word->value), 0, &number) && number <= UINT_MAX)
        *rule->number = (unsigned)number;
    else
        return hl_fail(error, HL_ERROR_INPUT, "'%s' needs a number", word->key);
    return true;
}

static bool apply_word(const struct hl_word *word, struct hl_word_rules rules,
                       struct hl_error *error)
{
    for (size_t i = 0; i < rules.count; i++) {
        if (strcmp(word->key, rules.rules[i].key) == 0)
            return apply(word, &rules.rules[i], error);
    }
    if (rules.others)
        return rules.others(word, rules.context, error);
    return hl_fail(error, HL_ERROR_INPUT, "unknown word '%s'", word->key);
}

bool hl_apply_words(const struct hl_statement *statement, struct hl_word_rules rules,
                    struct hl_error *error)
{
    for (size_t i = 1; i < statement->word_count; i++) {
        if (!apply_word(&statement->words[i], rules, error))
            return false;
    }
    return true;
}
