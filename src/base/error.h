/*
 * A function that can fail returns false or NULL and fills in the error that is its last
 * parameter. The caller owns the error, so reporting one never allocates.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/compiler.h"

enum hl_error_kind {
    HL_ERROR_NONE,
    HL_ERROR_MEMORY,
    HL_ERROR_SYSTEM,      /* a system call failed; see error_number */
    HL_ERROR_USAGE,       /* the caller asked for something that makes no sense */
    HL_ERROR_INPUT,       /* a file or string is malformed */
    HL_ERROR_NOT_FOUND,   /* no event, metric, model or file has that name */
    HL_ERROR_UNSUPPORTED, /* well formed, but this machine or version cannot do it */
    HL_ERROR_LIMIT,       /* larger than a documented limit */
};

#define HL_NO_POSITION UINT64_MAX

struct hl_error {
    enum hl_error_kind kind;
    int error_number;
    uint64_t position; /* byte offset into the string or file at fault, or HL_NO_POSITION */
    char message[1024];
};

void hl_error_set(struct hl_error *error, enum hl_error_kind kind, uint64_t position,
                  const char *format, ...) HL_PRINTF(4, 5);

/* Takes the cause from errno and appends its text to the message. */
void hl_error_set_errno(struct hl_error *error, const char *format, ...) HL_PRINTF(2, 3);

void hl_error_set_memory(struct hl_error *error);

/* Adds context on the way up: "CONTEXT: message". */
void hl_error_prefix(struct hl_error *error, const char *format, ...) HL_PRINTF(2, 3);

/* Adds the next step, or anything else, to the end of the message. */
void hl_error_append(struct hl_error *error, const char *format, ...) HL_PRINTF(2, 3);

/* For `return hl_fail(...)`. Macros, so that compilers and analysers see the result. */
#define hl_fail(error, kind, ...) (hl_error_set(error, kind, HL_NO_POSITION, __VA_ARGS__), false)
#define hl_fail_at(error, kind, position, ...) \
    (hl_error_set(error, kind, position, __VA_ARGS__), false)
#define hl_fail_errno(error, ...) (hl_error_set_errno(error, __VA_ARGS__), false)
#define hl_fail_memory(error) (hl_error_set_memory(error), false)
