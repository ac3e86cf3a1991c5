#include "analysis/keys/own_code.h"

#include "analysis/keys/code.h"
#include "base/text.h"
#include "symbols/demangle.h"
#include "symbols/source.h"

static struct hl_source_frame own_frame(const void *subject, uint64_t position)
{
    struct hl_object *binary = *(struct hl_object *const *)subject;
    uint64_t address;
    return hl_object_address(binary, position, &address) ? hl_object_own_frame(binary, address)
                                                         : (struct hl_source_frame){0};
}

static void describe_function(struct hl_buffer *out, const void *binary, uint64_t position)
{
    const char *function = own_frame(binary, position).function;
    hl_buffer_add_text(out, function ? function : "");
}

static void add_line(struct hl_buffer *out, struct hl_source_line line)
{
    if (line.file)
        hl_buffer_format(out, "%s:%u", hl_base_name(line.file), line.line);
}

static void describe_line(struct hl_buffer *out, const void *binary, uint64_t position)
{
    add_line(out, own_frame(binary, position).where);
}

static void describe_whole_line(struct hl_buffer *out, const void *binary, uint64_t position)
{
    struct hl_source_line line = own_frame(binary, position).where;
    if (line.file)
        hl_buffer_format(out, "%u:%s", line.line, line.file);
}

static void describe_program_line(struct hl_buffer *out, const void *binary, uint64_t position)
{
    if (hl_object_is_runtime_library(*(struct hl_object *const *)binary))
        return;
    struct hl_source_frame frame = own_frame(binary, position);
    if (!hl_is_library(&frame))
        add_line(out, frame.where);
}

static void describe_signature(struct hl_buffer *out, const void *subject, uint64_t number)
{
    (void)number;
    const struct hl_symbol *symbol = subject;
    struct hl_arena scratch = {0};
    hl_buffer_add_text(out, hl_demangle_signature(symbol->name, &scratch));
    hl_arena_free(&scratch);
}

/* Empty when DWARF does not tell. */
static const char *label_from_dwarf(struct hl_resolver *resolver, const struct hl_access *access,
                                    hl_describer *describe)
{
    const struct hl_mapping *mapping = access->code.mapping;
    struct hl_object *const *binary =
        mapping ? &resolver->session->objects[mapping->backing->index] : NULL;
    return binary && *binary && access->code.symbol
               ? hl_label(&resolver->labeler, describe, binary, hl_access_code_position(access))
               : hl_label_text(&resolver->labeler, "");
}

static struct hl_key_value signature_of(struct hl_resolver *resolver,
                                        const struct hl_access *access)
{
    const struct hl_symbol *symbol = access->code.symbol;
    return symbol ? hl_key_name(hl_label(&resolver->labeler, describe_signature, symbol, 0))
                  : hl_key_text(resolver, "");
}

static struct hl_key_value own_symbol_of(struct hl_resolver *resolver,
                                         const struct hl_access *access)
{
    const char *function = label_from_dwarf(resolver, access, describe_function);
    if (*function)
        return hl_key_name(function);
    return access->code.symbol ? signature_of(resolver, access)
                               : hl_function_key.value_of(resolver, access);
}

static struct hl_key_value program_line_of(struct hl_resolver *resolver,
                                           const struct hl_access *access)
{
    return hl_key_name(label_from_dwarf(resolver, access, describe_program_line));
}

static struct hl_key_value program_function_of(struct hl_resolver *resolver,
                                               const struct hl_access *access)
{
    const char *line = label_from_dwarf(resolver, access, describe_program_line);
    return *line ? own_symbol_of(resolver, access) : hl_key_name(line);
}

static struct hl_key_value own_line_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    const char *line = label_from_dwarf(resolver, access, describe_line);
    return *line ? hl_key_name(line) : hl_source_line_key.value_of(resolver, access);
}

static struct hl_key_value own_place_of(struct hl_resolver *resolver,
                                        const struct hl_access *access)
{
    const char *line = label_from_dwarf(resolver, access, describe_whole_line);
    const struct hl_object *binary =
        *line ? hl_session_object(resolver->session, access->code.mapping->backing) : NULL;
    return (struct hl_key_value){(uintptr_t)line, (uintptr_t)binary};
}

struct hl_object *hl_key_source_place(struct hl_key_value value, struct hl_source_line *line)
{
    char *colon;
    line->line = (unsigned)strtoul(hl_pointer_in(value.name), &colon, 10);
    line->file = *colon ? colon + 1 : NULL;
    return (struct hl_object *)hl_pointer_in(value.number);
}

const struct hl_key hl_own_place_key = {.form = HL_KEY_OWNED_ADDRESS,
                                        .needs = HL_NEED_CODE,
                                        .value_of = own_place_of,
                                        .takes_folded = true,
                                        .reads_only_instruction = true};
const struct hl_key hl_own_symbol_key = {"own_sym",
                                         "Own function",
                                         HL_KEY_LABEL,
                                         HL_NEED_CODE,
                                         own_symbol_of,
                                         .reads_only_instruction = true,
                                         .takes_folded = true,
                                         .help =
                                             "your function, under code inlined from libraries"};
const struct hl_key hl_own_line_key = {"own_srcline",        "Own source line",
                                       HL_KEY_LABEL,         HL_NEED_CODE,
                                       own_line_of,          .reads_only_instruction = true,
                                       .takes_folded = true, .help = "your line, likewise"};
const struct hl_key hl_program_function_key = {.form = HL_KEY_LABEL,
                                               .needs = HL_NEED_CODE,
                                               .value_of = program_function_of,
                                               .reads_only_instruction = true,
                                               .takes_folded = true};
const struct hl_key hl_program_line_key = {.form = HL_KEY_LABEL,
                                           .needs = HL_NEED_CODE,
                                           .value_of = program_line_of,
                                           .reads_only_instruction = true,
                                           .takes_folded = true};
const struct hl_key hl_signature_key = {.form = HL_KEY_LABEL,
                                        .needs = HL_NEED_CODE,
                                        .value_of = signature_of,
                                        .reads_only_instruction = true,
                                        .takes_folded = true};
