#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The next line allocates this type, or one that nothing tells for "?". */
#define EXPECT(type) expect(type, __func__, __LINE__ + 1)

void expect(const char *type, const char *function, int line);
void *reported(size_t size);
void keep(const void *block);

#ifdef __cplusplus
}
#endif
