/* Prints addresses, each with the way to it as the source spells it. */
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>

struct level {
    int32_t price;
    uint16_t sizes[3];
};

typedef struct {
    long hits, misses;
} tally;

struct order {
    char side;
    double price;
    struct level levels[2];
    struct {
        int day, month;
    };
    union {
        short small;
        struct {
            int low, high;
        } wide;
    } value;
    unsigned urgent : 1, hidden : 7, venue : 16, last : 8;
    pthread_mutex_t lock;
    volatile tally counts;
    const char *const *notes;
};

struct order orders[3];
struct level many[1000];
short grid[2][3];
tally total;
_Atomic long counter;
_Thread_local long first_in_thread = 1;
_Thread_local struct level level_in_thread;

__attribute__((used)) static tally *statistics(void)
{
    static tally inner;
    return &inner;
}

#define PROBE(expression) PROBE_AS(#expression, &(expression))
#define PROBE_AS(text, address) printf("%s\t%p\n", text, (const volatile void *)(address))

int main(void)
{
    PROBE(orders[0].side);
    PROBE(orders[1].price);
    PROBE(orders[2].levels[1].sizes[2]);
    PROBE(orders[1].month);
    PROBE(orders[1].value.wide.high);
    PROBE(orders[2].counts.misses);
    PROBE(orders[2].notes);
    PROBE(grid[1][2]);
    PROBE(total.misses);
    PROBE(counter);
    PROBE_AS("orders[0].(no field)", &orders[0].side + 1);
    PROBE_AS("orders[0].value.{small|wide}", &orders[0].value);
    PROBE_AS("orders[0].{urgent|hidden}", &orders[0].value + 1);
    PROBE_AS("orders[0].venue", (char *)(&orders[0].value + 1) + 2);
    PROBE_AS("orders[0].last", (char *)(&orders[0].value + 1) + 3);
    PROBE_AS("orders[0].lock", (char *)&orders[0].lock + 8);
    PROBE_AS("many[].sizes[]", &many[777].sizes[1]);
    PROBE_AS("statistics::inner.misses", &statistics()->misses);
    return (int)first_in_thread - 1 + level_in_thread.price;
}
