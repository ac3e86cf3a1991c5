#include "unwind/rule.h"

const struct hl_unwind_rule hl_unknown_rule = {HL_UNWIND_UNKNOWN};
const struct hl_unwind_rule hl_frame_pointer_rule = {HL_UNWIND_FRAME_POINTER};
const struct hl_unwind_rule hl_kept_frame_pointer_rule = {HL_UNWIND_FRAME_POINTER,
                                                          .keeps_frame_pointer = true};
