/* A place in the source. */
#pragma once

struct hl_source_line {
    const char *file; /* with its folder; perf's srcline is the base name, ':' and the line */
    unsigned line;
};

struct hl_source_frame {
    const char *function;        /* demangled; NULL when unknown */
    struct hl_source_line where; /* zeroed when unknown */
    unsigned first_line;         /* where the function is defined; 0 when unknown */
};
