/* Counts as any locale prints them, and as any spreadsheet saves them again. */
#pragma once

#include "base/text.h"
#include "metric/reading.h"

/* What the numbers of a file have shown so far: '.', ',', or 0 for nothing yet. */
struct hl_number_style {
    char decimal_mark;
    char thousands_mark; /* may be any separator */
};

enum hl_number_verdict {
    HL_NUMBER_BAD,
    HL_NUMBER_GOOD,
    HL_NUMBER_ROUNDED,   /* 4.68E+09: good, but digits have been lost */
    HL_NUMBER_AMBIGUOUS, /* 1.234, with nothing to say whether that is over a thousand */
};

/*
 * Sets the state and value of `reading`; "<not counted>" and "<not supported>" are good too. Where
 * the value must be whole, 1.234 is not ambiguous unless thousands are marked otherwise.
 */
enum hl_number_verdict hl_parse_count(struct hl_span text, bool must_be_whole,
                                      struct hl_number_style *style, struct hl_reading *reading);

/* A time or a percentage, whose one point or comma is always the decimal mark. */
bool hl_parse_decimal(struct hl_span text, double *value);

bool hl_is_all_digits(struct hl_span text);

/* 19.97 gives the number nearest to 0.1997, which a division does not. At most 1. */
double hl_share_of_percent(double percent);
