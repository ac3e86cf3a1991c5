hwlens(3)

# NAME

libhwlens, libhwlens-profile - count events and profile memory accesses from C

# SYNOPSIS

```
#include <hwlens/hwlens.h>     pkg-config --cflags --libs hwlens
#include <hwlens/profile.h>    pkg-config --cflags --libs hwlens-profile
```

# DESCRIPTION

The two headers are the reference. These are their handles:

*hwlens_cpu*
	One CPU's events and metrics: list, encode, decode, evaluate.

*hwlens_counter*
	Counts named regions of the thread that opened it.

*hwlens_sampler*
	Samples the memory accesses of this process into a file.

*hwlens_recording*
	Gives a recording's samples, and its report, layout, annotate, sharing and diff tables.

*hwlens_table*
	A result, with the rows and keys of the command's JSON.

A function that fails returns NULL or a negative status, and fills in a
*struct hwlens_error*. Option structs start with their size. A handle serves one
thread at a time, and different handles are independent.

# EXAMPLE

```
struct hwlens_error error;
struct hwlens_counter *counter = hwlens_counter_open(NULL, &error);
hwlens_region_begin(counter, "work", &error);
work();
hwlens_region_end(counter, "work", &error);
struct hwlens_table *results = hwlens_counter_results(counter, &error);
hwlens_counter_close(counter);
```

# SEE ALSO

*hwlens*(1), and the programs in _share/doc/hwlens/examples_.
