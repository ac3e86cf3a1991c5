/*
 * Estimates how many cache lines are in use from those that samples hit. With `once` lines hit once
 * and `twice` hit twice, about once² / (2 twice) were missed (Chao's estimator). Where lines do not
 * repeat, ever larger regions are counted instead, which overstates sparse data.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* What is known beforehand of the way that lines are used. */
struct hl_line_hints {
    unsigned least_shift; /* regions of 2^least_shift lines are the smallest worth counting */
    double density;       /* the share of a region's lines that are in use; above 0, up to 1 */
};

/* `lines` are addresses divided by the line size, in rising order. There is at least one. */
double hl_estimate_lines(const uint64_t *lines, size_t count, struct hl_line_hints hints);

/* `spare` has room for as many. */
void hl_sort_lines(uint64_t *lines, uint64_t *spare, size_t count);

/* The largest number that divides both; 0 only for two zeros. */
uint64_t hl_common_divisor(uint64_t left, uint64_t right);
