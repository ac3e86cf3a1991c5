/* One function's instructions and source lines, each with its cost and the data that it used. */
#pragma once

#include "analysis/annotate/choice.h"
#include "analysis/annotate/cost.h"
#include "analysis/annotate/source_files.h"

struct hl_listed_instruction {
    uint64_t address;
    const char *text; /* NULL without the binary, or without a disassembler for it */
    struct hl_code_cost cost;

    const struct hl_source_frame *frames; /* the innermost inlined function first */
    size_t frame_count;
    size_t own_frame;   /* the first that is not a library's, or else the last */
    const char *source; /* the text of that frame's line; may be NULL */
};

struct hl_listed_line {
    struct hl_source_frame frame; /* the instructions' own frame */
    const char *source;
    struct hl_code_cost cost;
};

struct hl_listing {
    const struct hl_sampled_function *function;
    const char *inlined; /* see hl_chosen_function */
    struct hl_code_cost cost;
    HL_ARRAY(struct hl_listed_instruction) instructions; /* by address */
    HL_ARRAY(struct hl_listed_line) lines;               /* those with samples, costliest first */
};

/* What listings are made from, and what holds their texts. */
struct hl_listing_context {
    const struct hl_sampled_functions *functions;
    struct hl_source_files *source_files; /* NULL leaves the source's text out */
    struct hl_arena *arena;
};

/* False when memory runs out. Free it either way. */
bool hl_listing_make(struct hl_listing *listing, const struct hl_listing_context *context,
                     struct hl_chosen_function chosen);
void hl_listing_free(struct hl_listing *listing);

/* Zeroed for an instruction without frames. */
static inline struct hl_source_frame hl_listed_frame(const struct hl_listed_instruction *listed,
                                                     size_t depth)
{
    return depth < listed->frame_count ? listed->frames[depth] : (struct hl_source_frame){0};
}

bool hl_same_source_line(struct hl_source_line one, struct hl_source_line other);
