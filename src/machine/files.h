/* Reading the small text files and folders in which the kernel describes a machine. */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "machine/facts.h"

struct hl_machine;

/* Without a final slash. */
const char *hl_machine_root(struct hl_machine *machine, enum hl_root root);

/* Replaces `contents` with a text file under a root, less its final white space. Sets errno. */
bool hl_machine_read_text(struct hl_machine *machine, struct hl_buffer *contents, enum hl_root root,
                          const char *path_format, ...) HL_PRINTF(4, 5);

/* False when the file is missing or holds anything but one whole number. */
bool hl_machine_read_number(struct hl_machine *machine, int64_t *number, enum hl_root root,
                            const char *path_format, ...) HL_PRINTF(4, 5);

/* Appends a folder's names, in natural order (imc_2 before imc_10). They live in `arena`. */
bool hl_machine_list_folder(struct hl_machine *machine, struct hl_string_list *names,
                            struct hl_arena *arena, enum hl_root root, const char *path_format, ...)
    HL_PRINTF(5, 6);

/* While loading: false, with the list empty, when the sysfs file is missing or malformed. */
bool hl_machine_read_cpus(struct hl_machine *machine, struct hl_cpu_list *cpus,
                          const char *path_format, ...) HL_PRINTF(3, 4);

/* The rest of the first line of the form "KEY : rest". Its text is NULL when there is none. */
struct hl_span hl_find_field(const char *text, const char *key);
