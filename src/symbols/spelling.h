/* C++ and Rust names, shortened from what compilers write to what programmers write. */
#pragma once

#include "base/buffer.h"

/*
 * Of a type or a function: without the standard library's default template arguments and inline
 * namespaces, and with its aliases, as in "std::map<long, std::string>". C names stay as they are.
 */
void hl_spell_cxx(struct hl_buffer *out, const char *name);

/*
 * Of a type: "HashMap<u64, Rc<ast::Node>>". The standard library's types lose their paths and
 * default arguments. Others keep their own module, unless that is the crate.
 */
void hl_spell_rust_type(struct hl_buffer *out, const char *name);
