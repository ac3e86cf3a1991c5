/* Numbers and names as people copy them from perf, debuggers, rdmsr and manuals. */
#pragma once

#include "base/error.h"
#include "base/text.h"
#include "sample/ibs.h"

/* Always hex, as perf prints it: 1a29081042, 0x1A29081042, 1a_2908_1042h, 0000001a`29081042. */
bool hl_parse_pasted_hex(struct hl_span text, uint64_t *value, struct hl_error *error);

/* By perf's name, AMD's name or MSR number. Case, punctuation and an "ibs" in front are free. */
bool hl_ibs_parse_register(struct hl_span text, enum hl_ibs_register *which,
                           struct hl_error *error);

/* By core ("zen4", "amdzen4"), product ("genoa") or CPUID, with the capabilities that it has. */
bool hl_ibs_parse_model(const char *text, struct hl_ibs_cpu *cpu, struct hl_error *error);

/* Names of files in caps/, separated by commas or spaces; or "none". */
bool hl_ibs_parse_capabilities(const char *text, unsigned *capabilities, struct hl_error *error);
