#include "analysis/layout/proposal.h"

#include <inttypes.h>

#include "analysis/layout/declaration.h"
#include "analysis/layout/order.h"
#include "symbols/records.h"
#include "symbols/source.h"
#include "symbols/typing/parts.h"

enum { FEWEST_SAMPLES = 30, MOST_NAMED_FIELDS = 4, UNITS_SEARCHED = 4, LEAST_DENSITY_GAIN = 4 };

/* A change is advised if it leaves at most this part of the lines. */
static const double reordered_lines = 0.85, reordered_lines_in_use = 0.6, split_lines = 0.7;

struct proposer {
    const struct hl_proposal_request *request;
    struct hl_type_layout *layout;
    struct hl_record_source source;
    struct hl_record_frame frame, cold_frame;
    struct hl_conflicts conflicts;
    struct hl_order_problem problem;
    struct hl_order present, best, hot, cold;
    bool is_hot[HL_MOST_ORDERED_MEMBERS], is_cold[HL_MOST_ORDERED_MEMBERS];
    uint64_t split_offsets[HL_MOST_ORDERED_MEMBERS];
    bool has_order, failed;
};

static const char *take(struct proposer *proposer, struct hl_buffer *text)
{
    const char *copy =
        text->failed ? NULL : hl_arena_string(proposer->request->texts, hl_buffer_string(text));
    hl_buffer_free(text);
    proposer->failed |= !copy;
    return copy;
}

static const char *name_of(const struct hl_member *member)
{
    if (member->name)
        return member->name;
    bool is_unnamed_record = member->role == HL_MEMBER_FIELD && member->type->member_count > 0;
    return is_unnamed_record ? member->type->members[0].name : member->type->name;
}

/* The hot member that the costliest visit samples, or else any, among those that are left. */
static size_t take_costliest(const struct proposer *proposer, bool *is_left)
{
    const struct hl_visits *visits = proposer->request->visits;
    size_t member = 0;
    while (!is_left[member])
        member++;
    for (size_t at = visits->count; at-- > 0;) {
        size_t sampled = visits->items[at].touches[0].member;
        member = is_left[sampled] ? sampled : member;
    }
    is_left[member] = false;
    return member;
}

/* "key, price and 3 more fields" */
static void add_hot_names(struct hl_buffer *out, const struct proposer *proposer)
{
    const struct hl_type *type = proposer->layout->type;
    bool is_left[HL_MOST_ORDERED_MEMBERS];
    size_t count = 0;
    for (size_t at = 0; at < type->declared_count; at++)
        count += is_left[at] = proposer->is_hot[at];
    size_t shown = count > MOST_NAMED_FIELDS ? MOST_NAMED_FIELDS - 1 : count;
    for (size_t named = 1; named <= shown; named++) {
        hl_buffer_add_text(out, named == 1 ? "" : named == count ? " and " : ", ");
        hl_buffer_add_text(out, name_of(&type->declared[take_costliest(proposer, is_left)]));
    }
    if (shown < count)
        hl_buffer_format(out, " and %zu more fields", count - shown);
}

static void add_lines(struct hl_buffer *out, double before, double after)
{
    hl_buffer_format(out, "%.3g %s instead of %.3g", after, after == 1 ? "line" : "lines", before);
}

static void advise(struct proposer *proposer, const char *kind, const struct hl_order *order,
                   struct hl_buffer *text)
{
    struct hl_buffer declaration = {0};
    bool is_split = order == &proposer->hot;
    hl_declaration_add(&declaration, &proposer->source, &order->packing,
                       is_split ? HL_DECLARE_HOT_PART : HL_DECLARE_WHOLE);
    if (is_split)
        hl_declaration_add(&declaration, &proposer->source, &proposer->cold.packing,
                           HL_DECLARE_COLD_PART);
    struct hl_type_layout *layout = proposer->layout;
    layout->advice[layout->advice_count++] = (struct hl_layout_advice){
        .kind = kind,
        .text = take(proposer, text),
        .declaration = take(proposer, &declaration),
        .size = order->size,
        .cold_size = is_split ? proposer->cold.size : 0,
        .lines_before = proposer->present.lines,
        .lines_after = order->lines,
    };
    layout->finding = layout->advice[0].text;
}

static void advise_padding(struct proposer *proposer)
{
    const struct hl_type *type = proposer->layout->type;
    struct hl_buffer text = {0};
    hl_buffer_format(&text,
                     "Reorder %s to keep %s and %s on different lines: one thread writes the first "
                     "while another uses the second.",
                     type->name, name_of(&type->declared[proposer->conflicts.written]),
                     name_of(&type->declared[proposer->conflicts.used]));
    proposer->has_order = true;
    advise(proposer, "reorder", &proposer->best, &text);
}

static bool is_all_hot(const struct proposer *proposer)
{
    const struct hl_member_order *fields = &proposer->frame.fields;
    for (size_t at = 0; at < fields->count; at++) {
        if (!proposer->is_hot[fields->items[at]])
            return false;
    }
    return true;
}

static bool shortens_visits(const struct proposer *proposer)
{
    return proposer->best.lines <= reordered_lines * proposer->present.lines;
}

static bool order_gains(const struct proposer *proposer)
{
    return proposer->has_order &&
           (shortens_visits(proposer) ||
            proposer->best.lines_in_use <= reordered_lines_in_use * proposer->present.lines_in_use);
}

static void advise_order(struct proposer *proposer)
{
    const struct hl_order *present = &proposer->present, *best = &proposer->best;
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "Reorder %s", proposer->layout->type->name);
    if (is_all_hot(proposer) && best->size < present->size) {
        hl_buffer_format(&text, " to take %" PRIu64 " bytes instead of %" PRIu64, best->size,
                         present->size);
    } else {
        hl_buffer_add_text(&text, " to put ");
        add_hot_names(&text, proposer);
        hl_buffer_add_text(&text, " together");
    }
    if (shortens_visits(proposer)) {
        hl_buffer_add_text(&text, ": a visit would touch ");
        add_lines(&text, present->lines, best->lines);
    } else {
        hl_buffer_add_text(&text, ": the hot fields of an object would take ");
        add_lines(&text, present->lines_in_use, best->lines_in_use);
    }
    hl_buffer_add_char(&text, '.');
    advise(proposer, "reorder", best, &text);
}

static void advise_split(struct proposer *proposer)
{
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "Split %s: hot code uses only ", proposer->layout->type->name);
    add_hot_names(&text, proposer);
    hl_buffer_format(&text,
                     ", so keep %" PRIu64 " of its %" PRIu64
                     " bytes and move the rest to a second array with the same index.",
                     proposer->hot.size, proposer->present.size);
    for (size_t at = 0; at < proposer->layout->type->declared_count; at++) {
        proposer->is_cold[at] = hl_packing_has(&proposer->cold.packing, at);
        proposer->split_offsets[at] =
            (proposer->is_cold[at] ? &proposer->cold : &proposer->hot)->packing.offsets[at];
    }
    advise(proposer, "split", &proposer->hot, &text);
}

static const char *why_no_gain(struct proposer *proposer)
{
    const struct hl_record_frame *frame = &proposer->frame;
    if (proposer->conflicts.has_common_writes)
        return "Nothing would be gained by another order: threads write the same field. "
               "'hwlens sharing' shows them.";
    if (frame->pinned + frame->has_tail >= frame->fields.count)
        return "Nothing would be gained: its members are bases, or a header that other types "
               "share.";
    struct hl_buffer text = {0};
    hl_buffer_format(&text, "Nothing would be gained: %slines for each visit are %.2g now",
                     is_all_hot(proposer) ? "hot code uses every field, " : "",
                     proposer->present.lines);
    hl_buffer_format(&text, ", and %.2g in the best order that was found.",
                     (proposer->has_order ? &proposer->best : &proposer->present)->lines);
    return take(proposer, &text);
}

static void choose_advice(struct proposer *proposer)
{
    const struct hl_order *present = &proposer->present, *best = &proposer->best,
                          *hot = &proposer->hot;
    proposer->has_order =
        hl_order_best(&proposer->problem, &proposer->best) && best->lines <= present->lines;
    bool gains = order_gains(proposer);
    bool can_split =
        proposer->problem.is_element && !proposer->conflicts.pairs &&
        hl_order_split(&proposer->problem, &proposer->hot, &proposer->cold_frame, &proposer->cold);
    const struct hl_order *unsplit = gains ? best : present;
    bool is_shorter = can_split && hot->lines <= split_lines * unsplit->lines;
    /* Scattered visits touch a line each all the same, but more objects then fit in the caches. */
    double fetched =
        HL_MIN((double)unsplit->size, unsplit->lines_in_use * proposer->problem.starts.line);
    bool is_denser = can_split && (double)(hot->size * LEAST_DENSITY_GAIN) <= fetched;
    if (is_shorter)
        advise_split(proposer);
    if (gains)
        advise_order(proposer);
    if (is_denser && !is_shorter)
        advise_split(proposer);
    if (proposer->layout->advice_count == 0) {
        proposer->layout->finding = why_no_gain(proposer);
        proposer->has_order = false;
    }
}

/* C programs cast a record to its first member, and to others that start alike. */
static size_t count_pinned(const struct proposer *proposer)
{
    const struct hl_type *type = proposer->layout->type;
    const struct hl_visits *visits = proposer->request->visits;
    if (proposer->source.language != HL_LANGUAGE_C)
        return 0;
    size_t count = hl_type_has_fields(type->declared[0].type);
    for (size_t at = 0; at < HL_MIN(visits->count, UNITS_SEARCHED); at++) {
        const struct hl_record_use *use = visits->items[at].sampled.use;
        size_t shared = use->instruction
                            ? hl_object_shared_header(use->binary, use->instruction->address, type)
                            : 0;
        count = HL_MAX(count, shared);
    }
    return HL_MIN(count, proposer->frame.fields.count);
}

static bool is_element(const struct hl_visits *visits)
{
    return visits->items[0].is_sweep || 2 * visits->in_arrays > visits->samples;
}

/* NULL when the type can be worked on. */
static const char *prepare(struct proposer *proposer)
{
    const struct hl_proposal_request *request = proposer->request;
    const struct hl_type *type = proposer->layout->type;
    proposer->failed = !hl_record_source_read(type, request->scratch, &proposer->source) ||
                       !hl_conflicts_find(request->subject, request->visits, request->scratch,
                                          &proposer->conflicts);
    if (proposer->failed || proposer->source.language == HL_LANGUAGE_OTHER)
        return "No order is proposed: hwlens cannot write this type as C, C++, Rust or Go.";
    if (proposer->source.language == HL_LANGUAGE_RUST &&
        strcmp(name_of(type->declared), "__0") == 0)
        return "No order is proposed: the fields of a tuple are known by their positions.";
    if (!hl_record_frame_make(&proposer->frame, type))
        return "No order is proposed: the debug information does not explain its offsets, as with "
               "unnamed bit fields or #pragma pack.";
    proposer->frame.pinned = count_pinned(proposer);
    for (size_t at = 0; at < type->declared_count; at++)
        proposer->is_hot[at] =
            hl_hot_op(request->visits, hl_bits_of(hl_member_extent(type, at))) != 0;
    proposer->problem = (struct hl_order_problem){
        &proposer->frame, request->visits,          &proposer->conflicts,
        proposer->is_hot, request->subject->starts, is_element(request->visits),
    };
    hl_order_present(&proposer->problem, &proposer->present);
    return NULL;
}

static const char *why_lines_do_not_matter(const struct proposer *proposer)
{
    const struct hl_proposal_request *request = proposer->request;
    if (request->footprint.fits == HL_FITS_L1 && !proposer->conflicts.has_common_writes)
        return "Nothing would be gained: the objects in use fit in the L1 cache.";
    if (2 * request->visits->blind_cost > request->visits->cost)
        return "No order is proposed: its samples do not tell their instructions, so the fields "
               "that are used without a sample are not known.";
    return NULL;
}

/* Such as malloc's chunks. What memcpy does to the program's types, it does without a type. */
static bool is_known_to_runtime(const struct hl_subject *subject)
{
    for (size_t at = 0; at < subject->uses.count; at++) {
        const struct hl_record_use *use = subject->uses.items[at].use;
        if (use->instruction && use->instruction->type &&
            hl_same_type(use->instruction->type, use->place.type) &&
            hl_object_is_runtime_library(use->binary))
            return true;
    }
    return false;
}

static const char *why_unfit(const struct hl_proposal_request *request)
{
    const struct hl_type *type = request->subject->type;
    if (request->subject->uses.count == 0)
        return "No sample fell on it.";
    if (type->is_union)
        return "Nothing would be gained: its members overlap.";
    if (type->declared_count < 2)
        return "Nothing would be gained: it has only one member.";
    if (type->is_value || type->is_library || is_known_to_runtime(request->subject))
        return "No order is proposed for a library's type.";
    if (type->declared_count > HL_MOST_ORDERED_MEMBERS || type->size > UINT32_MAX)
        return "No order is proposed: it has more than 512 members or 4 GiB.";
    if (request->visits->count == 0 || request->visits->samples < FEWEST_SAMPLES)
        return "No order is proposed: it has fewer than 30 samples outside page faults.";
    return NULL;
}

static const char *caution_for(enum hl_language language)
{
#define FIXED_ORDER "The order may be part of an ABI, a file format or a protocol"
    if (language == HL_LANGUAGE_RUST)
        return FIXED_ORDER ". Fields are dropped, and derived comparisons made, in this order.";
    if (language == HL_LANGUAGE_CXX)
        return FIXED_ORDER
            ". Members are constructed in this order, and initialisers must follow it. Copy their "
            "default values and `mutable`, which the debug information lacks.";
    if (language == HL_LANGUAGE_GO)
        return FIXED_ORDER ". Keep the fields' tags, and check literals that do not name them.";
    return FIXED_ORDER ". Check initialisers that do not name their fields, and any memset or "
                       "memcpy of a range of them.";
#undef FIXED_ORDER
}

bool hl_layout_propose(const struct hl_proposal_request *request, struct hl_type_layout *layout,
                       struct hl_proposed_places *places)
{
    const struct hl_type *type = layout->type;
    *places = (struct hl_proposed_places){0};
    if (type->declared_count <= HL_MOST_ORDERED_MEMBERS) {
        struct hl_starts starts = request->subject->starts;
        layout->lines = hl_present_lines(type, request->visits, starts);
        starts = (struct hl_starts){0, starts.line, starts.line};
        layout->lines_if_aligned = hl_present_lines(type, request->visits, starts);
    }
    layout->finding = why_unfit(request);
    if (layout->finding)
        return true;
    struct proposer *proposer = hl_arena_alloc(request->scratch, 1, sizeof(*proposer));
    if (!proposer)
        return false;
    proposer->request = request;
    proposer->layout = layout;
    layout->finding = prepare(proposer);
    if (layout->finding)
        return !proposer->failed;

    if (proposer->conflicts.has_shared_line && hl_order_padded(&proposer->problem, &proposer->best))
        advise_padding(proposer);
    else if (!(layout->finding = why_lines_do_not_matter(proposer)))
        choose_advice(proposer);
    if (layout->advice_count > 0)
        layout->caution = caution_for(proposer->source.language);
    *places =
        (struct hl_proposed_places){proposer->has_order ? proposer->best.packing.offsets : NULL,
                                    proposer->is_cold, proposer->split_offsets};
    return !proposer->failed;
}
