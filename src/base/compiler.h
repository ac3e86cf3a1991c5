/* The few compiler extensions that the code relies on, behind readable names. */
#pragma once

#define HL_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HL_MIN(a, b) ((a) < (b) ? (a) : (b))
#define HL_MAX(a, b) ((a) > (b) ? (a) : (b))

/* The three-way result that qsort wants, without the overflow of a subtraction. */
#define HL_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define HL_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HL_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define HL_ALWAYS_INLINE inline __attribute__((always_inline))
#define HL_MUST_CHECK __attribute__((warn_unused_result))
#define HL_PRINTF(format_index, first_argument) \
    __attribute__((format(printf, format_index, first_argument)))
