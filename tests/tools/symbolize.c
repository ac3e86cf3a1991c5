/*
 * Asks src/symbols about one object, for the tests that compare it with other tools.
 *
 *     symbolize [OPTION=VALUE...] PATH < QUESTIONS
 *
 * Each question is a word and numbers on a line. Each answer is a line of tab-separated values.
 * Warnings go to standard error.
 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "symbols/allocation/site.h"
#include "symbols/demangle.h"
#include "symbols/fields.h"
#include "symbols/source.h"
#include "symbols/timer_access.h"
#include "symbols/typing/typing.h"
#include "symbols/variables.h"

enum { MOST_NUMBERS = 20, MOST_FRAMES = 64, MOST_ELEMENTS = 64 };

struct question {
    struct hl_object *object;
    uint64_t numbers[MOST_NUMBERS];
    size_t count;
    struct hl_arena arena;
};

static void print_symbol(struct question *question, const struct hl_symbol *symbol)
{
    printf("%s", symbol ? hl_demangle(symbol->name, &question->arena) : "?");
}

static void answer_at(struct question *question)
{
    print_symbol(question, hl_object_symbol_at(question->object, question->numbers[0]));
}

static void answer_symbol(struct question *question)
{
    print_symbol(question, hl_object_symbol(question->object, question->numbers[0]));
}

static void answer_image(struct question *question)
{
    const uint64_t *numbers = question->numbers;
    struct hl_image image;
    if (hl_object_image(question->object, numbers[0], numbers[1], numbers[2], true, &image))
        printf("%" PRIu64 "\t%" PRIu64 "\t%" PRIu64, image.bias, image.start, image.end);
}

static void print_frame(const struct hl_source_frame *frame)
{
    printf("%s %s:%u", frame->function ? frame->function : "?",
           frame->where.file ? hl_base_name(frame->where.file) : "?", frame->where.line);
}

static void answer_frames(struct question *question)
{
    struct hl_source_frame frames[MOST_FRAMES];
    size_t count = hl_object_frames(question->object, question->numbers[0], frames, MOST_FRAMES);
    for (size_t i = 0; i < count; i++) {
        printf("%s", i > 0 ? "\t" : "");
        print_frame(&frames[i]);
    }
}

static void answer_own_frame(struct question *question)
{
    struct hl_source_frame frame = hl_object_own_frame(question->object, question->numbers[0]);
    print_frame(&frame);
}

static void print_variable(struct hl_object *object, const struct hl_symbol *symbol,
                           uint64_t address)
{
    struct hl_variable variable;
    if (!symbol || !hl_object_variable(object, symbol, &variable) || !variable.type)
        return;
    struct hl_buffer path = {0};
    hl_type_path(variable.type, address - symbol->address, (struct hl_access_width){0},
                 MOST_ELEMENTS, &path);
    printf("%s%s\t%s", variable.name, hl_buffer_string(&path), variable.type->name);
    hl_buffer_free(&path);
}

static void answer_variable(struct question *question)
{
    uint64_t address = question->numbers[0];
    print_variable(question->object, hl_object_symbol(question->object, address), address);
}

static void answer_thread_local(struct question *question)
{
    uint64_t offset = question->numbers[0];
    print_variable(question->object, hl_object_thread_local(question->object, offset), offset);
}

/* The size and alignment of a variable's type, then the place of each declared member in bits. */
static void answer_layout(struct question *question)
{
    static const char *const roles[] = {"", "vtable ", "base ", "virtual ", "tag ", "variant "};
    const struct hl_symbol *symbol = hl_object_symbol(question->object, question->numbers[0]);
    struct hl_variable variable;
    if (!symbol || !hl_object_variable(question->object, symbol, &variable) || !variable.type)
        return;
    const struct hl_type *type = variable.type;
    printf("%p\t%" PRIu64 " %" PRIu32, (const void *)type, type->size, type->alignment);
    for (size_t i = 0; i < type->declared_count; i++) {
        const struct hl_member *member = &type->declared[i];
        printf("\t%s%s %" PRIu64 " %" PRIu64, roles[member->role],
               member->name ? member->name : member->type->name,
               8 * member->offset + member->first_bit,
               member->bits ? member->bits : 8 * member->size);
    }
}

/* Each access of the function at an address: its address, outcome, field and variable. */
static void answer_accesses(struct question *question)
{
    static const char *const outcomes[] = {
        "later use", "flow",      "variable", "global",  "local",  "no DWARF", "no code",
        "no access", "temporary", "constant", "untyped", "offset", "conflict"};
    struct hl_typed_function function =
        hl_object_typed_function(question->object, question->numbers[0]);
    printf("%s", outcomes[function.otherwise]);
    for (size_t i = 0; i < function.count; i++) {
        const struct hl_access_type *access = &function.accesses[i];
        struct hl_buffer field = {0};
        if (access->type) {
            hl_buffer_add_text(&field, access->type->name);
            hl_type_path(access->type, access->offset, access->width, 0, &field);
        }
        printf("\t%" PRIu64 ";%s;%s;%s", access->address, outcomes[access->outcome],
               hl_buffer_string(&field), access->variable ? access->variable : "");
        hl_buffer_free(&field);
    }
}

/* The question is a size and return addresses. */
static struct hl_allocation_site site_of(const struct question *question)
{
    struct hl_return_address stack[MOST_NUMBERS];
    for (size_t i = 1; i < question->count; i++)
        stack[i - 1] = (struct hl_return_address){question->object, question->numbers[i]};
    struct hl_site_reader *reader = hl_site_reader_new();
    struct hl_allocation_site site;
    if (!reader ||
        !hl_allocation_site_of(reader, stack, question->count - 1, question->numbers[0], &site))
        abort();
    hl_site_reader_free(reader);
    return site;
}

static void print_view(const struct hl_site_view *view)
{
    printf("%s\t%s\t", view->holder ? view->holder : "?",
           view->container ? view->container->name : "?");
    print_frame(&view->function.source);
    printf("\t");
    print_frame(view->has_caller ? &view->caller.source : &(struct hl_source_frame){0});
}

static void answer_holder(struct question *question)
{
    struct hl_allocation_site site = site_of(question);
    print_view(&site.view);
    printf("\t");
    print_view(&site.outer_view);
}

static void answer_site(struct question *question)
{
    struct hl_allocation_site site = site_of(question);
    const struct hl_type *type = hl_site_type_for(&site.types, question->numbers[0]).type;
    print_frame(&site.place.source);
    printf("\t%s", type ? type->name : "?");
}

/* A timer sample of version 1: its address, op, size, flags and lock. */
static void answer_access(struct question *question)
{
    const uint64_t *numbers = question->numbers;
    struct hl_timer_access access = {.op = (uint8_t)numbers[1],
                                     .size = (uint8_t)numbers[2],
                                     .flags = (uint8_t)numbers[3],
                                     .locked = numbers[4]};
    uint64_t address;
    if (hl_object_access_before(question->object, numbers[0], &access, &address))
        printf("%" PRIu64, address);
}

static const struct {
    const char *word;
    void (*answer)(struct question *question);
} answers[] = {
    {"access", answer_access},
    {"at", answer_at},
    {"symbol", answer_symbol},
    {"image", answer_image},
    {"frames", answer_frames},
    {"variable", answer_variable},
    {"thread-local", answer_thread_local},
    {"site", answer_site},
    {"holder", answer_holder},
    {"layout", answer_layout},
    {"accesses", answer_accesses},
    {"own-frame", answer_own_frame},
};

static void answer(struct hl_object *object, const char *line)
{
    struct question question = {.object = object};
    struct hl_span rest = hl_span_trim(hl_span_of(line));
    struct hl_span word = {0};
    struct hl_span number;
    hl_span_split(&rest, ' ', &word);
    while (question.count < MOST_NUMBERS && hl_span_split(&rest, ' ', &number))
        hl_parse_unsigned(number, 0, &question.numbers[question.count++]);
    for (size_t i = 0; i < HL_COUNT(answers); i++) {
        if (hl_span_is(word, answers[i].word))
            answers[i].answer(&question);
    }
    putchar('\n');
    hl_arena_free(&question.arena);
}

static const char *option(char **arguments, const char *prefix)
{
    for (; *arguments; arguments++) {
        if (hl_starts_with(*arguments, prefix))
            return *arguments + strlen(prefix);
    }
    return NULL;
}

static uint64_t number_option(char **arguments, const char *prefix)
{
    const char *text = option(arguments, prefix);
    return text ? strtoull(text, NULL, 0) : 0;
}

static struct hl_binary_id id_option(char **arguments, const char *prefix)
{
    const char *text = option(arguments, prefix);
    uint8_t bytes[HL_BUILD_ID_MOST];
    size_t size = text ? HL_MIN(strlen(text) / 2, sizeof(bytes)) : 0;
    for (size_t i = 0; i < size; i++) {
        uint64_t byte = 0;
        hl_parse_unsigned((struct hl_span){text + 2 * i, 2}, 16, &byte);
        bytes[i] = (uint8_t)byte;
    }
    return hl_binary_id_make(bytes, size);
}

static enum hl_object_kind kind_of(const char *path)
{
    if (hl_starts_with(path, "[kernel"))
        return HL_OBJECT_KERNEL;
    if (strcmp(path, "[vdso]") == 0)
        return HL_OBJECT_VDSO;
    if (path[0] == '[' || strstr(path, ".ko"))
        return HL_OBJECT_MODULE;
    return hl_ends_with(path, ".map") ? HL_OBJECT_JIT : HL_OBJECT_FILE;
}

static struct hl_object *declare(struct hl_symbols *symbols, char **arguments, const char *path,
                                 struct hl_error *error)
{
    struct hl_object_identity kernel = {
        .kind = HL_OBJECT_KERNEL,
        .path = "[kernel.kallsyms]_text",
        .address = number_option(arguments, "kernel-address="),
    };
    struct hl_object_identity identity = {
        .kind = kind_of(path),
        .path = path,
        .id = id_option(arguments, "id="),
        .address = number_option(arguments, "address="),
        .kernel = kernel.address ? hl_symbols_object(symbols, &kernel, error) : NULL,
    };
    return hl_symbols_object(symbols, &identity, error);
}

int main(int count, char **arguments)
{
    struct hl_symbols_options options = {
        .symfs = option(arguments, "symfs="),
        .kallsyms = option(arguments, "kallsyms="),
        .architecture = option(arguments, "architecture="),
    };
    struct hl_error error;
    struct hl_symbols *symbols = hl_symbols_new(&options, &error);
    struct hl_object *object =
        symbols ? declare(symbols, arguments, arguments[count - 1], &error) : NULL;
    if (!object) {
        fprintf(stderr, "%s\n", error.message);
        hl_symbols_free(symbols);
        return 1;
    }
    for (char line[1024]; fgets(line, sizeof(line), stdin);)
        answer(object, line);

    struct hl_warnings warnings = {0};
    hl_symbols_warnings(symbols, &warnings);
    for (size_t i = 0; i < hl_warnings_count(&warnings); i++)
        fprintf(stderr, "%s\n", hl_warnings_at(&warnings, i));
    hl_warnings_free(&warnings);
    hl_symbols_free(symbols);
    return 0;
}
