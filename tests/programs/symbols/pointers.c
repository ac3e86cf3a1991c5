/*
 * The comment before each function lists all that it touches outside its stack temporaries and the
 * GOT, by the source. "none" stands for an access whose type nothing shows, and must not be
 * guessed.
 */
#include <stddef.h>

#define CASE __attribute__((noinline, used))

struct link {
    struct link *next;
};

struct item {
    long key, hits;
    struct link link;
    struct item *other;
    int counts[6];
};

struct shape {
    long width, height, depth;
};

struct text {
    long length;
    long words[1];
};

struct header {
    long kind, flags;
};

struct closure {
    long kind, flags, code, arity;
    struct header values[4];
};

struct object {
    unsigned type : 4, encoding : 4, age : 24;
};

struct malloc_chunk {
    size_t previous_size, size;
    struct malloc_chunk *next;
};

struct item *newest;
__attribute__((tls_model("initial-exec"))) _Thread_local struct item *own;
volatile long sink;
void (*volatile escape)(void *);

/* struct item.other, struct item.hits */
CASE long member_of_member(struct item *item)
{
    return item->other->hits;
}

/* struct item *, struct item.hits */
CASE long through_a_global(void)
{
    return newest->hits;
}

/* struct item *, struct item.key */
CASE long through_a_thread_local(void)
{
    return own->key;
}

/* struct malloc_chunk.size */
CASE size_t next_chunk_of_glibc(struct malloc_chunk *chunk)
{
    return ((struct malloc_chunk *)((char *)chunk + (chunk->size & ~7UL)))->size;
}

/* struct item.other */
CASE static struct item *partner(struct item *item)
{
    return item->other;
}

/* struct item.hits */
CASE long from_a_call(struct item *item)
{
    return partner(item)->hits;
}

/* struct shape.height */
CASE long in_an_array(struct shape *shapes, long index)
{
    return shapes[index].height;
}

/* struct object.age */
CASE unsigned one_of_several_bit_fields(volatile struct object *object)
{
    return object->age;
}

/* struct item.counts[] */
CASE long in_a_member_array(struct item *item, long index)
{
    return item->counts[index];
}

/* struct text.words[] */
CASE long past_an_array_of_one(struct text *text, long index)
{
    return text->words[index];
}

/* struct item.key */
CASE static long key_of(struct item *item)
{
    return item->key;
}

/* struct item.hits */
CASE long passed_on_later(void *block)
{
    return ((struct item *)block)->hits++ + key_of(block);
}

/* struct item.hits */
CASE struct item *returned_later(void *block)
{
    ((struct item *)block)->hits++;
    return block;
}

/* double, (function) * */
CASE double numbers_put_to_another_use_later(double *numbers)
{
    double first = *(volatile double *)numbers;
    escape(NULL);
    struct item *item = (struct item *)numbers;
    escape(item);
    return first;
}

/* none */
CASE long cast_on_the_other_branch(void *block, int is_item)
{
    return is_item ? key_of(block) : ((struct shape *)block)->height;
}

/* none */
CASE long container_without_a_variable(struct link *link)
{
    return ((struct item *)((char *)link - offsetof(struct item, link)))->hits;
}

/* none */
CASE long larger_type_without_a_variable(struct header *header, long index)
{
    return ((struct closure *)header)->values[index].flags;
}

/* long int, (function) * */
CASE long either_of_two(struct item *item, struct shape *shape, int first)
{
    long *chosen = first ? &item->hits : &shape->depth;
    escape(NULL);
    return *chosen;
}

/* table, (function) * */
CASE long on_the_stack(long index)
{
    long table[64];
    escape(table);
    return table[index];
}

/* void *, struct shape.height */
CASE long from_a_table_of_anything(void **table, unsigned long hash)
{
    struct shape *shape = table[hash >> 46];
    return shape->height;
}

/* long int, struct shape.depth */
CASE long without_its_tag(long *table, unsigned long hash)
{
    struct shape *shape = (struct shape *)(table[hash >> 46] & ~7L);
    return shape->depth;
}

/* void *, none */
CASE long beside_a_variable_of_another_type(void **table, unsigned long hash)
{
    struct shape *shape __attribute__((unused)) = table[hash >> 40];
    return ((struct item *)table[hash >> 46])->hits;
}

/* gcc: unsigned int, struct shape.depth */
CASE long at_an_offset_in_an_arena(char *arena, unsigned *offsets, unsigned long hash)
{
    struct shape *shape = (struct shape *)(arena + offsets[hash >> 46]);
    return shape->depth;
}
