#include "event/probes.h"

#include <string.h>

#include "event/terms.h"
#include "machine/tracepoint.h"

enum { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_EXECUTE = 4 };
enum { DEFAULT_LENGTH = 4 };

static uint32_t access_of(char letter)
{
    return letter == 'r'   ? ACCESS_READ
           : letter == 'w' ? ACCESS_WRITE
           : letter == 'x' ? ACCESS_EXECUTE
                           : 0;
}

static bool parse_access(struct hl_request *request, struct hl_span letters, uint32_t *access)
{
    *access = 0;
    for (size_t i = 0; i < letters.length; i++) {
        uint32_t bit = access_of(letters.text[i]);
        if (bit == 0 || (*access & bit))
            return hl_refuse(request, letters.text + i, HL_ERROR_INPUT,
                             "a breakpoint's access is r, w, rw or x");
        *access |= bit;
    }
    return true;
}

/* Arm's kernel wants the size of an instruction, and the others that of a pointer. */
static uint64_t length_to_execute(const struct hl_model *model)
{
    return strcmp(model->architecture, "arm64") == 0 ? 4 : sizeof(long);
}

bool hl_add_breakpoint(struct hl_request *request, struct hl_span head,
                       const struct hl_terms *terms, struct hl_span *modifiers)
{
    struct hl_span keyword, place, address_text, length_text, access_text;
    hl_span_cut(head, ':', &keyword, &place);
    hl_span_cut(place, ':', &place, modifiers);
    hl_span_cut(place, '/', &address_text, &length_text);

    uint32_t access = ACCESS_READ | ACCESS_WRITE;
    if (modifiers->length > 0 && access_of(modifiers->text[0])) {
        hl_span_cut(*modifiers, ':', &access_text, modifiers);
        if (!parse_access(request, access_text, &access))
            return false;
    }
    uint64_t address;
    uint64_t length = access == ACCESS_EXECUTE ? length_to_execute(&request->encoder->view.model)
                                               : DEFAULT_LENGTH;
    if (!hl_parse_unsigned(address_text, 0, &address))
        return hl_refuse(request, address_text.text, HL_ERROR_INPUT,
                         "a breakpoint needs an address, as in mem:0x1000/8:w");
    if (length_text.text && (!hl_parse_unsigned(length_text, 0, &length) || length == 0))
        return hl_refuse(request, length_text.text, HL_ERROR_INPUT,
                         "a breakpoint's length is a number of bytes, as in mem:0x1000/8:w");

    if (!hl_build_event(request, &hl_breakpoint_target, NULL, terms))
        return false;
    struct hl_event *event = &request->list->events.items[request->list->events.count - 1];
    event->attr.bp_type = access;
    event->attr.bp_addr = address;
    event->attr.bp_len = length;
    event->suggested_period = 1;
    return true;
}

static bool add_found(struct hl_request *request, const struct hl_tracepoints *found, bool rename,
                      const struct hl_terms *terms)
{
    for (size_t i = 0; i < found->count; i++) {
        /* Matches are different events, whose counts do not add up. */
        request->list->origin_count += i > 0;
        struct hl_definition definition = {.config = found->items[i].id};
        if (!hl_build_event(request, &hl_tracepoint_target, &definition, terms))
            return false;
        struct hl_event *event = &request->list->events.items[request->list->events.count - 1];
        event->suggested_period = 1;
        if (rename && !(event->requests & HL_REQUEST_NAME))
            event->name = found->items[i].name;
    }
    return true;
}

bool hl_add_tracepoints(struct hl_request *request, struct hl_span system, struct hl_span name,
                        const struct hl_terms *terms)
{
    struct hl_machine *machine = request->encoder->machine;
    struct hl_error *error = request->scanner.error;
    if (!machine)
        return hl_refuse(request, system.text, HL_ERROR_UNSUPPORTED,
                         "only a running kernel can tell the number of a tracepoint");

    struct hl_tracepoints found = {0};
    bool added =
        hl_machine_find_tracepoints(machine, system, name, &found, &request->list->arena, error);
    if (added)
        added = add_found(request, &found, strpbrk(request->text, "*?") != NULL, terms);
    else
        error->position = (uint64_t)(system.text - request->scanner.start);
    hl_array_free(&found);
    return added;
}
