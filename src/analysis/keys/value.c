#include "analysis/keys/value.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/keys/data.h"

#define NANOSECONDS UINT64_C(1000000000)

/* Different variables can have one label. The object is NULL for a type. */
static int compare_namesakes(const struct hl_data_object *left, const struct hl_data_object *right)
{
    if (!left || !right)
        return HL_COMPARE(left != NULL, right != NULL);
    int order = strcmp(left->binary ? hl_object_path(left->binary) : "",
                       right->binary ? hl_object_path(right->binary) : "");
    /* A binary's symbols lie in one array, by address; so do the sites, in the recording's order.
     */
    order = order != 0 ? order : HL_COMPARE((uintptr_t)left->symbol, (uintptr_t)right->symbol);
    return order != 0 ? order : HL_COMPARE((uintptr_t)left->site, (uintptr_t)right->site);
}

int hl_key_compare(struct hl_resolver *resolver, const struct hl_key *key, struct hl_key_value left,
                   struct hl_key_value right)
{
    if (left.name == right.name ||
        (key->form == HL_KEY_OWNED_ADDRESS && left.number != right.number))
        return HL_COMPARE(left.number, right.number);
    if (key->form == HL_KEY_OWNED_ADDRESS)
        return HL_COMPARE(left.name, right.name);
    if (!left.name || !right.name)
        return left.name ? -1 : 1;
    int order = strcmp(hl_key_label(resolver, key, left), hl_key_label(resolver, key, right));
    return order != 0 || key->form != HL_KEY_DESCRIBED
               ? order
               : compare_namesakes(hl_key_identity(left)->object, hl_key_identity(right)->object);
}

struct hl_column hl_key_column(const struct hl_key *key)
{
    return (struct hl_column){key->name, key->heading,
                              key->form <= HL_KEY_LABEL_OR_ADDRESS ? HL_COLUMN_ELASTIC
                                                                   : HL_COLUMN_PLAIN};
}

/* To the microsecond, as perf has it, unless the quantum is finer. */
static const char *show_seconds(uint64_t time, uint64_t quantum, struct hl_key_room *room)
{
    int length = snprintf(room->text, sizeof(room->text), "%" PRIu64 ".%09" PRIu64,
                          time / NANOSECONDS, time % NANOSECONDS);
    if (quantum % 1000 == 0)
        room->text[length - 3] = '\0';
    return room->text;
}

struct hl_value hl_key_show(struct hl_resolver *resolver, const struct hl_key *key,
                            struct hl_key_value value, struct hl_key_room *room)
{
    const char *label = hl_key_label(resolver, key, value);
    if (label)
        return hl_text(label);
    if (key->form == HL_KEY_LABEL_OR_ADDRESS) {
        snprintf(room->text, sizeof(room->text), "0x%016" PRIx64, value.number);
        return hl_text(room->text);
    }
    if (value.number == HL_NO_NUMBER)
        return HL_NULL;
    if (key->form == HL_KEY_TIME)
        return hl_text(show_seconds(value.number, resolver->session->time_quantum, room));
    return key->form == HL_KEY_NUMBER ? hl_unsigned(value.number) : hl_hex(value.number);
}
