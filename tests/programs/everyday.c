/* A little of the code that programs are made of, much of it the C library's. */
#include <regex.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 32, BUCKETS = 32 };

struct entry {
    struct entry *next;
    char name[44];
    int uses;
    double score;
    int64_t totals[2];
};

static struct entry entries[COUNT], *buckets[BUCKETS];
static float weights[COUNT];
static atomic_long visits;

static unsigned hash(const char *text)
{
    uint64_t sum = 0xcbf29ce484222325;
    for (; *text; text++)
        sum = (sum ^ (unsigned char)*text ^ sum >> 29) * 0x100000001b3;
    return (unsigned)(sum >> 17) % BUCKETS;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

__attribute__((noinline)) static long interpret(const char *program, long value)
{
    for (; *program; program++) {
        struct entry *entry = &entries[(unsigned)value % COUNT];
        switch (*program % 12) {
        case 0:
            value += entry->uses;
            break;
        case 1:
            entry->uses++; /* fall through */
        case 2:
            value ^= entry->totals[value & 1];
            break;
        case 3:
            value = -value;
            break;
        case 4:
            value = (int16_t)value * 3;
            break;
        case 5:
            entry->score += (double)value;
            break;
        case 6:
            value += atomic_fetch_add(&visits, 1);
            break;
        case 7:
            value -= entry->name[value & 7] << 3;
            break;
        case 8:
            value = value / 7 + 1;
            break;
        case 9:
            entry->totals[1] = ~value;
            break;
        case 10:
            value += buckets[value >> 4 & (BUCKETS - 1)] != NULL;
            break;
        default:
            value++;
        }
    }
    return value;
}

int main(void)
{
    for (int i = 0; i < COUNT; i++)
        snprintf(entries[i].name, sizeof(entries[i].name), "%x-%s", i * 7919 % 1000, "entry");
    qsort(entries, COUNT, sizeof(*entries), by_name);
    long value = 0;
    for (int i = 0; i < COUNT; i++) {
        struct entry **bucket = &buckets[hash(entries[i].name)];
        entries[i].next = *bucket;
        *bucket = &entries[i];
        for (const struct entry *entry = *bucket; entry; entry = entry->next)
            value += entry->uses;
        value = interpret(entries[i].name, value);
    }
    for (int i = 0; i < COUNT; i++)
        weights[i] = weights[i] * 2 + (float)i;

    regex_t pattern;
    if (regcomp(&pattern, "^[0-9a-f]+-(entry|exit)$", REG_EXTENDED) != 0)
        return 1;
    int status = regexec(&pattern, entries[7].name, 0, NULL, 0);
    regfree(&pattern);
    printf("%ld %g %g\n", value, weights[value & (COUNT - 1)], strtod("1.25e3", NULL));
    return status;
}
