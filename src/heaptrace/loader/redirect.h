/*
 * Puts hooks in front of functions without taking part in symbol lookup, so that a call reaches the
 * definition that it would have reached. The symbol of that definition is given the hook's address,
 * for bindings still to come, and so are the slots that are bound to it already. A function that no
 * module defines stays undefined.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Which definition is hooked. The program's own never is, since the program calls it directly. */
enum hl_hook_rule {
    HL_FIRST,
    HL_UNLESS_RUNTIME, /* the first, unless it is libc's or C++'s, which just calls malloc */
    HL_IN_LIBC,        /* so that another library's wrapper stays in front */
};

struct hl_hook {
    const char *name;
    enum hl_hook_rule rule;
    bool is_settled;
    void *replacement;
    void **original;
};

/* Starts the definition of hook_NAME, which is to call real_NAME. */
#define HL_HOOK(rule, type, name, parameters)                                                     \
    static type(*real_##name) parameters;                                                         \
    static type hook_##name parameters;                                                           \
    static struct hl_hook entry_##name __attribute__((section("hl_hooks"), used, aligned(8))) = { \
        #name, rule, false, (void *)hook_##name, (void **)&real_##name};                          \
    static type hook_##name parameters

/* Call once, before the program runs. False if some memory could not be made writable. */
bool hl_redirect_calls(size_t page_size);

/* The hook in use that begins at the address, or NULL. */
const struct hl_hook *hl_hook_at(const void *address);
