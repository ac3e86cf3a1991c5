#include "analysis/keys/code.h"

#include <inttypes.h>

#include "base/text.h"
#include "symbols/code.h"
#include "symbols/source.h"

static struct hl_key_value dso_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    return hl_key_of_mapping(resolver, access->code.mapping);
}

static const struct hl_backing *code_backing(const struct hl_access *access)
{
    return access->code.mapping ? access->code.mapping->backing : NULL;
}

static HL_ALWAYS_INLINE struct hl_key_value symbol_of(struct hl_resolver *resolver,
                                                      const struct hl_access *access)
{
    if (HL_UNLIKELY(access->flags & HL_ACCESS_NO_IP))
        return hl_key_text(resolver, HL_NO_ADDRESS_NAME);
    return hl_key_of_place(&access->code, hl_access_code_position(access));
}

HL_DEFINE_FILLER(fill_symbol, symbol_of, true)

static struct hl_key_value function_of(struct hl_resolver *resolver, const struct hl_access *access)
{
    if (HL_UNLIKELY(access->flags & HL_ACCESS_NO_IP))
        return hl_key_text(resolver, HL_NO_ADDRESS_NAME);
    /* Which samples have a symbol cannot be predicted. */
    const char *const names[] = {resolver->session->no_symbol_label, access->code.name};
    return hl_key_name(names[access->code.name != NULL]);
}

static struct hl_key_value distinct_function_of(struct hl_resolver *resolver,
                                                const struct hl_access *access)
{
    struct hl_key_value value = function_of(resolver, access);
    value.number = hl_key_of_place(&access->code, 0).number;
    return value;
}

HL_DEFINE_FILLER(fill_dso, dso_of, false)
HL_DEFINE_FILLER(fill_function, function_of, false)

static bool find_offset_in_symbol(const struct hl_session *session,
                                  const struct hl_backing *backing, uint64_t position,
                                  const struct hl_symbol *symbol, uint64_t *offset)
{
    if (!symbol || !hl_object_address(hl_session_object(session, backing), position, offset))
        return false;
    *offset -= symbol->address;
    return true;
}

static void describe_hex_offset(struct hl_buffer *out, const void *name, uint64_t offset)
{
    hl_buffer_format(out, "%s+0x%" PRIx64, (const char *)name, offset);
}

static struct hl_key_value symbol_offset_of(struct hl_resolver *resolver,
                                            const struct hl_access *access)
{
    struct hl_key_value value = symbol_of(resolver, access);
    const struct hl_place *code = &access->code;
    if (!code->name || (access->flags & HL_ACCESS_IS_FRAME && !code->symbol))
        return value;
    /* Code that the kernel made has a mapping of its own instead of a symbol. */
    uint64_t offset;
    if (!find_offset_in_symbol(resolver->session, code_backing(access),
                               hl_access_code_position(access), code->symbol, &offset))
        offset = access->access_ip - code->mapping->start;
    value.name = (uintptr_t)hl_label(&resolver->labeler, describe_hex_offset, code->name, offset);
    return value;
}

static bool find_line(const void *subject, uint64_t position, struct hl_source_line *line)
{
    struct hl_object *binary = *(struct hl_object *const *)subject;
    uint64_t address;
    return binary && hl_object_address(binary, position, &address) &&
           hl_object_line(binary, address, line);
}

/* Empty when the binary has no line for the position. */
static void describe_line(struct hl_buffer *out, const void *binary, uint64_t position)
{
    struct hl_source_line line;
    if (find_line(binary, position, &line))
        hl_buffer_format(out, "%s:%u", hl_base_name(line.file), line.line);
}

static void describe_file(struct hl_buffer *out, const void *binary, uint64_t position)
{
    struct hl_source_line line;
    hl_buffer_add_text(out, find_line(binary, position, &line) ? hl_base_name(line.file)
                                                               : HL_UNMAPPED_NAME);
}

static void describe_decimal_offset(struct hl_buffer *out, const void *name, uint64_t offset)
{
    hl_buffer_format(out, "%s+%" PRIu64, (const char *)name, offset);
}

static void describe_dso_offset(struct hl_buffer *out, const void *name, uint64_t position)
{
    hl_buffer_format(out, "%s[%" PRIx64 "]", (const char *)name, position);
}

const char *hl_source_line_label(struct hl_resolver *resolver, const struct hl_backing *backing,
                                 uint64_t position)
{
    const struct hl_session *session = resolver->session;
    struct hl_labeler *labeler = &resolver->labeler;
    if (!backing)
        return hl_label_text(labeler, "??:0");
    const char *line =
        hl_label(labeler, describe_line, &session->objects[backing->index], position);
    if (*line)
        return line;
    struct hl_place place = hl_resolve_position(resolver, backing, position);
    uint64_t offset;
    if (find_offset_in_symbol(session, backing, position, place.symbol, &offset))
        return hl_label(labeler, describe_decimal_offset, place.name, offset);
    return hl_label(labeler, describe_dso_offset, backing->name, position);
}

/* Where functions are inlined, each frame of one address has a line of its own. */
static const struct hl_source_line *line_of_frame(const struct hl_access *access)
{
    return access->flags & HL_ACCESS_IS_FRAME && access->frames->line.file ? &access->frames->line
                                                                           : NULL;
}

static void describe_known_line(struct hl_buffer *out, const void *file, uint64_t line)
{
    hl_buffer_format(out, "%s:%" PRIu64, hl_base_name(file), line);
}

static struct hl_key_value source_line_of(struct hl_resolver *resolver,
                                          const struct hl_access *access)
{
    const struct hl_source_line *line = line_of_frame(access);
    if (line)
        return hl_key_name(
            hl_label(&resolver->labeler, describe_known_line, line->file, line->line));
    return hl_key_name(
        hl_source_line_label(resolver, code_backing(access), hl_access_code_position(access)));
}

static struct hl_key_value source_file_of(struct hl_resolver *resolver,
                                          const struct hl_access *access)
{
    const struct hl_backing *backing = code_backing(access);
    const struct hl_source_line *line = line_of_frame(access);
    if (line)
        return hl_key_text(resolver, hl_base_name(line->file));
    if (!backing)
        return hl_key_text(resolver, HL_UNMAPPED_NAME);
    return hl_key_name(hl_label(&resolver->labeler, describe_file,
                                &resolver->session->objects[backing->index],
                                hl_access_code_position(access)));
}

static void describe_instruction(struct hl_buffer *out, const void *subject, uint64_t position)
{
    struct hl_object *binary = *(struct hl_object *const *)subject;
    const struct hl_code *code = binary ? hl_object_code(binary) : NULL;
    char text[HL_INSTRUCTION_TEXT_SIZE];
    uint64_t address;
    bool is_known = code && hl_object_address(binary, position, &address) &&
                    hl_code_format(code, address, text);
    hl_buffer_add_text(out, is_known ? text : HL_UNMAPPED_NAME);
}

static struct hl_key_value instruction_of(struct hl_resolver *resolver,
                                          const struct hl_access *access)
{
    const struct hl_backing *backing = code_backing(access);
    if (!backing)
        return hl_key_text(resolver, HL_UNMAPPED_NAME);
    return hl_key_name(hl_label(&resolver->labeler, describe_instruction,
                                &resolver->session->objects[backing->index],
                                hl_access_code_position(access)));
}

const struct hl_key hl_symbol_key = {"sym",
                                     "Symbol",
                                     HL_KEY_LABEL_OR_ADDRESS,
                                     HL_NEED_CODE,
                                     symbol_of,
                                     .fill = fill_symbol,
                                     .takes_folded = true,
                                     .reads_only_instruction = true,
                                     .help = "the function; without a symbol, the address"};
const struct hl_key hl_function_key = {"sym",
                                       "Function",
                                       HL_KEY_LABEL,
                                       HL_NEED_CODE,
                                       function_of,
                                       .fill = fill_function,
                                       .takes_folded = true,
                                       .reads_only_instruction = true};
const struct hl_key hl_symbol_offset_key = {"symoff",
                                            "Symbol offset",
                                            HL_KEY_LABEL_OR_ADDRESS,
                                            HL_NEED_CODE,
                                            symbol_offset_of,
                                            .takes_folded = true,
                                            .help = "the function and the offset in it"};
const struct hl_key hl_dso_key = {"dso",
                                  "Shared object",
                                  HL_KEY_LABEL,
                                  HL_NEED_CODE,
                                  dso_of,
                                  .fill = fill_dso,
                                  .takes_folded = true,
                                  .reads_only_instruction = true,
                                  .help = "the binary that holds the code"};
const struct hl_key hl_source_line_key = {"srcline",
                                          "Source line",
                                          HL_KEY_LABEL,
                                          HL_NEED_CODE,
                                          source_line_of,
                                          .takes_folded = true,
                                          .reads_only_instruction = true,
                                          .help = "the innermost source line"};
const struct hl_key hl_source_file_key = {"srcfile",
                                          "Source file",
                                          HL_KEY_LABEL,
                                          HL_NEED_CODE,
                                          source_file_of,
                                          .takes_folded = true,
                                          .reads_only_instruction = true,
                                          .help = "the file of that line"};
const struct hl_key hl_distinct_function_key = {
    "function",
    "Function",
    HL_KEY_LABEL_OR_ADDRESS,
    HL_NEED_CODE,
    distinct_function_of,
    .takes_folded = true,
    .reads_only_instruction = true,
    .help = "like sym, with one row for code without a symbol"};
const struct hl_key hl_instruction_key = {"instruction",
                                          "Instruction",
                                          HL_KEY_LABEL,
                                          HL_NEED_CODE,
                                          instruction_of,
                                          .takes_folded = true,
                                          .reads_only_instruction = true,
                                          .help = "the instruction's text"};
