#include "analysis/data/evidence.h"

const char *hl_evidence_name(enum hl_type_evidence evidence)
{
    static const char *const names[] = {
        [HL_EVIDENCE_DECLARATION] = "declaration",
        [HL_EVIDENCE_ALLOCATION_SITE] = "allocation site",
        [HL_EVIDENCE_POINTER_VARIABLE] = "pointer variable",
        [HL_EVIDENCE_DATA_FLOW] = "data flow",
        [HL_EVIDENCE_LATER_USE] = "later use",
        [HL_NO_TYPE_NO_ACCESS] = "none: no memory access",
        [HL_NO_TYPE_IMPRECISE] = "none: the instruction is not known",
        [HL_NO_TYPE_NO_DWARF] = "none: code without debug information",
        [HL_NO_TYPE_NO_CODE] = "none: code that could not be analysed",
        [HL_NO_TYPE_TEMPORARY] = "none: a saved register or temporary on the stack",
        [HL_NO_TYPE_CONSTANT] = "none: a constant, the GOT or an undescribed global",
        [HL_NO_TYPE_UNTYPED_POINTER] = "none: a pointer without a type",
        [HL_NO_TYPE_OUTSIDE] = "none: outside the fields of the pointer's type",
        [HL_NO_TYPE_CONFLICT] = "none: conflicting types",
        [HL_NO_TYPE_TRACKER] = "none: hwlens's heap tracker",
    };
    return names[evidence];
}
