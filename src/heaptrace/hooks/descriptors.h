/* A program that closes all of its descriptors does not close those that the tracker holds. */
#pragma once

/* As the close_range system call. */
int hl_close_range_but_held(unsigned first, unsigned last, int flags);
