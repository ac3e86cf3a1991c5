/* Where an object's files may be, and the proof that a file found there is the right one. */
#pragma once

#include "symbols/object_state.h"

/* Opens `binary`, or notes in the object why not. */
bool hl_search_binary(struct hl_object *object);

typedef bool hl_elf_test(const struct hl_elf *elf);

/* Opens a separate file that belongs to the object's binary and has what is wanted. */
bool hl_search_debug_file(struct hl_object *object, hl_elf_test *has_wanted, struct hl_elf *found);

/* Opens the file into which dwz moved what several debug files had in common. */
bool hl_search_supplementary_file(struct hl_object *object, const struct hl_elf *debug_file,
                                  const char *name, const struct hl_binary_id *id,
                                  struct hl_elf *found, struct hl_error *error);

/* Opens the object's .dwp file. Only the IDs of its units tell whether it is the right one. */
bool hl_search_package(struct hl_object *object, const struct hl_elf *debug_file,
                       struct hl_elf *found);

/* Opens a .dwo file. `folder` may be NULL. `error` is left alone if there is no such file. */
bool hl_search_split_file(struct hl_object *object, const char *folder, const char *name,
                          struct hl_elf *found, struct hl_error *error);

/* Reads a text file that a recording named into `text`. A missing one leaves no warning. */
bool hl_search_read_text(struct hl_object *object, const char *path);

/* Reads the copy of kallsyms that perf keeps for a kernel into `text`. */
bool hl_search_cached_kallsyms(struct hl_object *kernel);
