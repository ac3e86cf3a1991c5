#include "symbols/spelling.h"

#include "base/text.h"

enum { MOST_ARGUMENTS = 8, DEEPEST_LIST = 64, LONGEST_NAME = 16384 };

struct argument_list {
    struct hl_span template_name;
    struct hl_span items[MOST_ARGUMENTS];
    size_t count;
};

struct language {
    /* Appends a name that may be qualified, and has no arguments. */
    void (*add_path)(struct hl_buffer *out, struct hl_span path);
    bool (*ends_with_default)(const struct argument_list *arguments);
};

static bool span_starts_with(struct hl_span span, const char *prefix)
{
    return span.length >= strlen(prefix) && memcmp(span.text, prefix, strlen(prefix)) == 0;
}

static bool is_any(struct hl_span span, const char *const *texts)
{
    while (*texts && !hl_span_is(span, *texts))
        texts++;
    return *texts != NULL;
}

/* Takes the next name off "a::b::c". */
static struct hl_span next_part(struct hl_span *path)
{
    const char *colons = memmem(path->text, path->length, "::", 2);
    struct hl_span part = {path->text, colons ? (size_t)(colons - path->text) : path->length};
    size_t taken = part.length + (colons ? 2 : 0);
    *path = (struct hl_span){path->text + taken, path->length - taken};
    return part;
}

static void add_cxx_path(struct hl_buffer *out, struct hl_span path)
{
    static const char *const inline_namespaces[] = {"__cxx11", "__1", "__ndk1", "_V2", NULL};
    bool is_standard = span_starts_with(path, "std::");
    while (path.length > 0) {
        struct hl_span part = next_part(&path);
        if (!is_standard || !is_any(part, inline_namespaces))
            hl_buffer_add(out, part.text, (size_t)(path.text - part.text));
    }
}

static bool is_instance(struct hl_span type, const char *template_name, struct hl_span argument)
{
    size_t length = strlen(template_name);
    return type.length == length + argument.length + 2 && span_starts_with(type, template_name) &&
           type.text[length] == '<' &&
           memcmp(type.text + length + 1, argument.text, argument.length) == 0;
}

static bool ends_with_cxx_default(const struct argument_list *arguments)
{
    /* The defaults, apart from an allocator, are templates of the first argument. */
    static const struct {
        const char *name;
        size_t required;
        const char *defaults[2];
    } templates[] = {
        {"std::vector", 1},
        {"std::deque", 1},
        {"std::list", 1},
        {"std::forward_list", 1},
        {"std::set", 1, {"std::less"}},
        {"std::multiset", 1, {"std::less"}},
        {"std::map", 2, {"std::less"}},
        {"std::multimap", 2, {"std::less"}},
        {"std::unordered_set", 1, {"std::hash", "std::equal_to"}},
        {"std::unordered_multiset", 1, {"std::hash", "std::equal_to"}},
        {"std::unordered_map", 2, {"std::hash", "std::equal_to"}},
        {"std::unordered_multimap", 2, {"std::hash", "std::equal_to"}},
        {"std::stack", 1, {"std::deque"}},
        {"std::queue", 1, {"std::deque"}},
        {"std::priority_queue", 1, {"std::vector", "std::less"}},
        {"std::unique_ptr", 1, {"std::default_delete"}},
        {"std::basic_string", 1, {"std::char_traits"}},
        {"std::basic_string_view", 1, {"std::char_traits"}},
    };
    struct hl_span last = arguments->items[arguments->count - 1];
    for (size_t i = 0; i < HL_COUNT(templates); i++) {
        if (!hl_span_is(arguments->template_name, templates[i].name) ||
            arguments->count <= templates[i].required)
            continue;
        size_t position = arguments->count - 1 - templates[i].required;
        const char *expected = position < 2 ? templates[i].defaults[position] : NULL;
        return expected ? is_instance(last, expected, arguments->items[0])
                        : span_starts_with(last, "std::allocator<");
    }
    return false;
}

static void add_rust_path(struct hl_buffer *out, struct hl_span path)
{
    static const char *const standard_crates[] = {"std", "core", "alloc", "hashbrown", NULL};
    const char *end = path.text + path.length;
    struct hl_span crate = next_part(&path);
    struct hl_span module = crate;
    struct hl_span name = crate;
    while (path.length > 0) {
        module = name;
        name = next_part(&path);
    }
    bool keeps_module = module.text != crate.text && !is_any(crate, standard_crates);
    const char *start = keeps_module ? module.text : name.text;
    hl_buffer_add(out, start, (size_t)(end - start));
}

static bool ends_with_rust_default(const struct argument_list *arguments)
{
    static const char *const defaults[] = {"Global", "RandomState", NULL};
    return arguments->count > 1 && is_any(arguments->items[arguments->count - 1], defaults);
}

/* Names are spelled from left to right, and each list of arguments is trimmed as it closes. */
struct open_list {
    size_t name_start; /* these are offsets in the output */
    size_t starts[MOST_ARGUMENTS];
    size_t count;
    unsigned brackets; /* open within the argument in hand, where a comma does not end it */
};

struct speller {
    const struct language *language;
    struct hl_buffer *out;
    struct open_list lists[DEEPEST_LIST];
    size_t depth;
    size_t name_start; /* of the latest path */
};

static struct hl_span written(const struct hl_buffer *out, size_t start, size_t end)
{
    return hl_span_trim((struct hl_span){out->data + start, end - start});
}

static void drop_defaults(struct speller *speller, const struct open_list *list)
{
    struct hl_buffer *out = speller->out;
    struct argument_list arguments = {written(out, list->name_start, list->starts[0] - 1),
                                      .count = list->count};
    for (size_t i = 0; i < list->count; i++)
        arguments.items[i] = written(out, list->starts[i],
                                     i + 1 < list->count ? list->starts[i + 1] - 1 : out->size);
    while (speller->language->ends_with_default(&arguments))
        arguments.count--;
    struct hl_span last = arguments.items[arguments.count - 1];
    out->size = (size_t)(last.text + last.length - out->data);
}

static void use_alias(struct hl_buffer *out, size_t start)
{
    static const char *const aliases[][2] = {
        {"std::basic_string<char>", "std::string"},
        {"std::basic_string<wchar_t>", "std::wstring"},
        {"std::basic_string_view<char>", "std::string_view"},
    };
    for (size_t i = 0; i < HL_COUNT(aliases) && !out->failed; i++) {
        if (hl_span_is(written(out, start, out->size), aliases[i][0])) {
            out->size = start;
            hl_buffer_add_text(out, aliases[i][1]);
        }
    }
}

static void close_list(struct speller *speller)
{
    const struct open_list *list = &speller->lists[--speller->depth];
    if (list->count <= MOST_ARGUMENTS && !speller->out->failed)
        drop_defaults(speller, list);
    hl_buffer_add_char(speller->out, '>');
    use_alias(speller->out, list->name_start);
}

static void add_punctuation(struct speller *speller, char character)
{
    struct hl_buffer *out = speller->out;
    struct open_list *list = speller->depth > 0 ? &speller->lists[speller->depth - 1] : NULL;
    if (list && list->brackets == 0 && character == '>') {
        close_list(speller);
        return;
    }
    hl_buffer_add_char(out, character);
    if (character == '<' && speller->depth < DEEPEST_LIST)
        speller->lists[speller->depth++] = (struct open_list){speller->name_start, {out->size}, 1};
    else if (list && strchr("([{", character))
        list->brackets++;
    else if (list && list->brackets > 0 && strchr(")]}", character))
        list->brackets--;
    else if (list && list->brackets == 0 && character == ',' && list->count++ < MOST_ARGUMENTS)
        list->starts[list->count - 1] = out->size;
    speller->name_start = out->size;
}

static size_t path_length(const char *text)
{
    size_t length = 0;
    while (hl_is_letter(text[length]) || hl_is_digit(text[length]) || text[length] == '_' ||
           text[length] == ':' || (unsigned char)text[length] > INT8_MAX)
        length++;
    return length;
}

/* The angle brackets of an operator's name or of an arrow belong to no list. */
static size_t operator_length(const char *name, const char *rest)
{
    size_t word = strlen("operator");
    if ((size_t)(rest - name) >= word && memcmp(rest - word, "operator", word) == 0)
        return strspn(rest, "<>=-,");
    return hl_starts_with(rest, "->") ? 2 : 0;
}

static void spell(struct hl_buffer *out, const char *name, const struct language *language)
{
    struct speller speller = {language, out, .name_start = out->size};
    const char *rest = name;
    while (*rest && rest - name < LONGEST_NAME) {
        size_t length;
        if ((length = path_length(rest)) > 0) {
            speller.name_start = out->size;
            language->add_path(out, (struct hl_span){rest, length});
        } else if ((length = operator_length(name, rest)) > 0) {
            hl_buffer_add(out, rest, length);
        } else if (hl_starts_with(rest, "[abi:cxx11]")) {
            length = strlen("[abi:cxx11]");
        } else {
            length = 1;
            add_punctuation(&speller, *rest);
        }
        rest += length;
    }
    hl_buffer_add_text(out, rest);
}

void hl_spell_cxx(struct hl_buffer *out, const char *name)
{
    static const struct language cxx = {add_cxx_path, ends_with_cxx_default};
    spell(out, name, &cxx);
}

void hl_spell_rust_type(struct hl_buffer *out, const char *name)
{
    static const struct language rust = {add_rust_path, ends_with_rust_default};
    spell(out, name, &rust);
}
