#include "symbols/typing/callees.h"

#include <dwarf.h>
#include <string.h>

#include "base/text.h"
#include "symbols/dwarf/layout.h"
#include "symbols/dwarf/scopes.h"

struct declaration {
    Dwarf_Die entry;
    bool never_returns;
};

static bool add_call_site(struct hl_callees *callees, Dwarf_Die *site, unsigned address_name,
                          unsigned origin_name)
{
    Dwarf_Attribute attribute;
    Dwarf_Addr address;
    Dwarf_Die origin;
    if (dwarf_formaddr(dwarf_attr(site, address_name, &attribute), &address) != 0 ||
        !dwarf_formref_die(dwarf_attr(site, origin_name, &attribute), &origin) ||
        dwarf_tag(&origin) != DW_TAG_subprogram)
        return true;
    struct declaration *known = hl_map_insert(&callees->declarations, &address, NULL);
    if (known)
        *known = (struct declaration){origin, dwarf_hasattr_integrate(&origin, DW_AT_noreturn)};
    return known != NULL;
}

static bool add_call_sites(struct hl_callees *callees, Dwarf_Die *scope, int depth)
{
    Dwarf_Die child;
    HL_FOR_EACH_CHILD (child, scope) {
        int tag = dwarf_tag(&child);
        bool done = true;
        if (tag == DW_TAG_call_site)
            done = add_call_site(callees, &child, DW_AT_call_return_pc, DW_AT_call_origin);
        else if (tag == DW_TAG_GNU_call_site)
            done = add_call_site(callees, &child, DW_AT_low_pc, DW_AT_abstract_origin);
        else if (tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine)
            done = depth == HL_DEEPEST_ENTRY || add_call_sites(callees, &child, depth + 1);
        if (!done)
            return false;
    }
    return true;
}

bool hl_callees_read(struct hl_callees *callees, struct hl_debug_info *info, Dwarf_Die *function)
{
    *callees = (struct hl_callees){info, hl_map_make(1, sizeof(struct declaration))};
    return add_call_sites(callees, function, 0);
}

void hl_callees_free(struct hl_callees *callees)
{
    hl_map_free(&callees->declarations);
}

static struct declaration *find_declaration(struct hl_callees *callees,
                                            const struct hl_instruction *call)
{
    return hl_map_find(&callees->declarations, &(uint64_t){hl_instruction_end(call)});
}

static bool find_definition(struct hl_callees *callees, const struct hl_instruction *call,
                            Dwarf_Die *function)
{
    return call->outline.target != 0 &&
           hl_scopes_function(callees->info, call->outline.target, function);
}

bool hl_callee_never_returns(void *context, const struct hl_instruction *call)
{
    /* Compilers call these without declaring them. */
    static const char *const names[] = {
        "__stack_chk_fail", "__assert_fail",   "_Unwind_Resume", "__cxa_throw",
        "__cxa_rethrow",    "_ZSt9terminatev", "runtime.panic",  "runtime.gopanic",
        "runtime.throw",    "abort@",          "exit@",          NULL,
    };
    struct hl_callees *callees = context;
    const struct declaration *declaration = find_declaration(callees, call);
    if (declaration && declaration->never_returns)
        return true;
    const struct hl_symbol_table *table = callees->info->object->table;
    const struct hl_symbol *symbol =
        table && call->outline.target ? hl_symbol_table_find(table, call->outline.target) : NULL;
    return symbol && (hl_starts_with_any(symbol->name, names) ||
                      (hl_starts_with(symbol->name, "_ZSt") && strstr(symbol->name, "__throw_")));
}

const struct hl_type *hl_callee_result(struct hl_callees *callees,
                                       const struct hl_instruction *call)
{
    struct declaration *known = find_declaration(callees, call);
    Dwarf_Die *declaration = known ? &known->entry : NULL;
    Dwarf_Die definition;
    /* One that lists its parameters is complete, so without a type the function returns nothing. */
    if (declaration &&
        (dwarf_hasattr_integrate(declaration, DW_AT_type) || dwarf_haschildren(declaration) > 0))
        return hl_layout_of_value(callees->info, declaration);
    return find_definition(callees, call, &definition)
               ? hl_layout_of_value(callees->info, &definition)
               : NULL;
}

/* Compilers and linkers merge functions of equal code, and keep the types of one. */
static bool stands_for_another(struct hl_callees *callees, const struct hl_instruction *call,
                               Dwarf_Die *definition)
{
    struct declaration *called = find_declaration(callees, call);
    const char *name = called ? hl_entry_qualified_name(callees->info, &called->entry) : NULL;
    const char *own = name ? hl_entry_qualified_name(callees->info, definition) : NULL;
    return own && strcmp(name, own) != 0;
}

/* By its location at the entry, which unlike the prototype also holds for a compiler's clones. */
const struct hl_type *hl_callee_parameter(struct hl_callees *callees,
                                          const struct hl_instruction *call, unsigned number)
{
    Dwarf_Die function, child;
    if (!find_definition(callees, call, &function) || stands_for_another(callees, call, &function))
        return NULL;
    HL_FOR_EACH_CHILD (child, &function) {
        Dwarf_Attribute location;
        Dwarf_Op *operations;
        size_t count;
        if (dwarf_tag(&child) == DW_TAG_formal_parameter &&
            dwarf_attr(&child, DW_AT_location, &location) &&
            dwarf_getlocation_addr(&location, call->outline.target, &operations, &count, 1) == 1 &&
            count == 1 && operations[0].atom == DW_OP_reg0 + number)
            return hl_layout_of_value(callees->info, &child);
    }
    return NULL;
}
