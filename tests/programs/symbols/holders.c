/* The ways in which C programs keep a block. Each expectation is "HOLDER [in WRAPPER]". */
#include <stdlib.h>
#include <string.h>

#include "report_allocation.h"

#define CASE __attribute__((noinline))

struct grid {
    long size;
    int *index;
    double *cells;
};

struct world {
    long age;
    struct grid land, sea;
    struct grid *sky;
};

struct pool {
    char *next;
    size_t left;
};

struct world world;
struct pool pool;
double *totals;

CASE void *xmalloc(size_t size)
{
    void *block = reported(size);
    if (!block)
        abort();
    return block;
}

CASE void *xzalloc(size_t size)
{
    return memset(xmalloc(size), 0, size);
}

CASE int alloc_into(size_t size, void **result)
{
    *result = reported(size);
    return *result != NULL;
}

CASE void *pool_alloc(struct pool *from, size_t size)
{
    if (from->left < size) {
        from->next = reported(1 << 16);
        from->left = 1 << 16;
    }
    char *part = from->next;
    from->next += size;
    from->left -= size;
    return part;
}

CASE void grid_init(struct grid *grid, long size)
{
    grid->index = reported(sizeof(int) * (size_t)size);
    grid->size = size;
}

CASE struct grid *grid_new(long size)
{
    struct grid *made = calloc(1, sizeof(*made));
    keep(made);
    made->cells = reported(sizeof(double) * (size_t)size);
    return made;
}

CASE double **matrix_new(long size)
{
    double **rows = malloc(sizeof(*rows) * (size_t)size);
    for (long i = 0; i < size; i++)
        rows[i] = reported(sizeof(double) * (size_t)size);
    return rows;
}

CASE void variables(long size)
{
    EXPECT("prices");
    double *prices = reported(sizeof(double) * (size_t)size);
    keep(prices);
    EXPECT("totals");
    totals = reported(sizeof(double) * (size_t)size);
    EXPECT("world.sea.index");
    world.sea.index = reported(sizeof(int) * (size_t)size);
    struct grid grid;
    EXPECT("grid.index");
    grid.index = reported(sizeof(int) * (size_t)size);
    keep(&grid);
    EXPECT("grid.cells");
    double *tmp = reported(sizeof(double) * (size_t)size);
    if (!tmp)
        abort();
    grid.cells = tmp;
    keep(&grid);
}

CASE void through_pointers(struct world *known, double **rows, long size)
{
    EXPECT("known.sky.cells");
    known->sky->cells = reported(sizeof(double) * (size_t)size);
    for (long i = 0; i < size / 50; i++) {
        EXPECT("rows[]");
        rows[i] = reported(sizeof(double) * (size_t)size);
    }
}

/* Either name would be wrong half of the time. */
CASE void either(int is_wet)
{
    struct grid *chosen = &world.land;
    if (is_wet) {
        chosen = &world.sea;
        keep(chosen);
    }
    EXPECT("chosen.index");
    chosen->index = reported(64);
}

CASE void wrappers(long size)
{
    EXPECT("hot in xmalloc");
    long *hot = xmalloc(sizeof(long) * (size_t)size);
    EXPECT("world.land.cells in xzalloc");
    world.land.cells = xzalloc(sizeof(double) * (size_t)size);
    void *filled;
    EXPECT("filled in alloc_into");
    alloc_into(64, &filled);
    keep(hot);
    keep(filled);
    keep(NULL);
}

/* These are seen from the caller of a function that is no wrapper. */
CASE void callers(long size)
{
    struct grid coarse;
    EXPECT("outer coarse.index in grid_init");
    grid_init(&coarse, size);
    EXPECT("outer world.sea.index in grid_init");
    grid_init(&world.sea, size);
    EXPECT("outer fine.cells in grid_new");
    struct grid *fine = grid_new(size);
    EXPECT("outer weights[] in matrix_new");
    double **weights = matrix_new(size);
    keep(weights);
    keep(&coarse);
    keep(fine);
    keep(NULL);
}

/* The first to ask gets a small part of the block, and must not give it a name. */
CASE void pooled(void)
{
    EXPECT("just pool_alloc");
    struct grid *first = pool_alloc(&pool, 32);
    keep(first);
    keep(NULL);
}

int main(int count, char **arguments)
{
    double *rows[2];
    variables(100L * count);
    world.sky = &world.land;
    through_pointers(count > 9 ? NULL : &world, rows, 100L * count);
    either(count);
    wrappers(100L * count);
    callers(100L * count);
    pooled();
    return arguments == NULL;
}
