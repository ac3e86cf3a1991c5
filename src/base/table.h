/*
 * What every computation returns and every renderer takes: typed rows, facts about the whole, and
 * warnings. When memory runs out, `failed` is set and stays set, so building needs one check, with
 * hl_table_finish. Every function that changes a table accepts NULL, which counts as failed.
 */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/warnings.h"

enum hl_value_kind {
    HL_VALUE_NULL,
    HL_VALUE_BOOLEAN,
    HL_VALUE_UNSIGNED,
    HL_VALUE_SIGNED,
    HL_VALUE_REAL,
    HL_VALUE_HEX, /* an address or register: "0x..." everywhere */
    HL_VALUE_TEXT,
    HL_VALUE_TABLE, /* detail: an array in JSON, an indented block in text, JSON text in CSV */
};

struct hl_value {
    enum hl_value_kind kind;
    union {
        bool boolean;
        uint64_t number; /* unsigned and hex */
        int64_t signed_number;
        double real;
        const char *text;
        struct hl_table *table;
    };
};

#define HL_NULL ((struct hl_value){.kind = HL_VALUE_NULL})
#define hl_boolean(value) ((struct hl_value){.kind = HL_VALUE_BOOLEAN, .boolean = (value)})
#define hl_unsigned(value) ((struct hl_value){.kind = HL_VALUE_UNSIGNED, .number = (value)})
#define hl_unsigned_unless_zero(value) ((value) ? hl_unsigned(value) : HL_NULL)
#define hl_signed(value) ((struct hl_value){.kind = HL_VALUE_SIGNED, .signed_number = (value)})
#define hl_hex(value) ((struct hl_value){.kind = HL_VALUE_HEX, .number = (value)})
/* Stored as null when it is NaN or infinite. */
#define hl_real(value) ((struct hl_value){.kind = HL_VALUE_REAL, .real = (value)})
/* Stored as a copy, or as null when it is NULL. */
#define hl_text(value) ((struct hl_value){.kind = HL_VALUE_TEXT, .text = (value)})
/* The table that stores it owns it, even if storing fails. */
#define hl_detail(value) ((struct hl_value){.kind = HL_VALUE_TABLE, .table = (value)})

/* Hints for people's eyes. JSON and CSV ignore them. */
enum hl_column_style {
    HL_COLUMN_DATA_ONLY = 1 << 0,   /* not shown in text */
    HL_COLUMN_OPTIONAL = 1 << 1,    /* not shown in text when every value is null */
    HL_COLUMN_GROUP = 1 << 2,       /* a heading over each run of rows with the same value */
    HL_COLUMN_PERCENT = 1 << 3,     /* 0 to 100, shown with a percent sign */
    HL_COLUMN_PLAIN = 1 << 4,       /* an identifier, shown without thousands separators */
    HL_COLUMN_ELASTIC = 1 << 5,     /* may be shortened to fit a terminal */
    HL_COLUMN_ROUGH_BYTES = 1 << 6, /* an estimated size, shown as "12 MiB" */
    HL_COLUMN_KEEPS_END = 1 << 7,   /* is shortened in the middle */
};

struct hl_column {
    const char *key;     /* in JSON and CSV; promised to users */
    const char *heading; /* in text; NULL for the key */
    unsigned style;
};

/* A key of the JSON object beside "rows". In text, a line above the rows or a table below. */
struct hl_fact {
    struct hl_column column;
    struct hl_value value;
};

struct hl_table {
    HL_ARRAY(struct hl_column) columns;
    HL_ARRAY(struct hl_value) cells; /* row after row */
    size_t row_count;
    HL_ARRAY(struct hl_fact) facts;
    struct hl_warnings warnings;
    HL_ARRAY(struct hl_table *) details;
    struct hl_arena arena;
    bool borrows_text; /* its cells point to their maker's text, until hl_table_copy_text */
    bool failed;
};

/* Columns are copied. More can be added until the first row. */
struct hl_table *hl_table_new(const struct hl_column *columns, size_t count);
void hl_table_add_column(struct hl_table *table, struct hl_column column);

/* Values go to the columns in order; columns beyond `count` are null. */
void hl_table_add_row(struct hl_table *table, const struct hl_value *values, size_t count);

/* hl_table_add(table, hl_text(name), hl_unsigned(samples), HL_NULL); */
#define hl_table_add(table, ...)                                    \
    hl_table_add_row(table, (const struct hl_value[]){__VA_ARGS__}, \
                     HL_COUNT(((const struct hl_value[]){__VA_ARGS__})))

void hl_table_set(struct hl_table *table, size_t row, size_t column, struct hl_value value);
void hl_table_add_fact(struct hl_table *table, struct hl_column column, struct hl_value value);
void hl_table_add_warnings(struct hl_table *table, const struct hl_warnings *warnings);

/* For a table that must outlive the text that it has borrowed. */
void hl_table_copy_text(struct hl_table *table);

/* Returns the table if it is whole. Otherwise frees it, sets the error and returns NULL. */
struct hl_table *hl_table_finish(struct hl_table *table, struct hl_error *error);

static inline const struct hl_value *hl_table_row(const struct hl_table *table, size_t row)
{
    return table->cells.items + row * table->columns.count;
}

/* By key. Null when the table has no such column or fact. */
struct hl_value hl_table_get(const struct hl_table *table, size_t row, const char *key);
struct hl_value hl_table_fact(const struct hl_table *table, const char *key);

bool hl_value_equal(struct hl_value left, struct hl_value right);

void hl_table_free(struct hl_table *table);
