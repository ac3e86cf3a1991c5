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
	Counts named regions of the thread that opened it, or with
	*HWLENS_COUNT_ALL_THREADS* of every thread.

*hwlens_sampler*
	Samples the memory accesses of this process into a file.

*hwlens_recording*
	Gives a recording's samples, and its report, layout, annotate, sharing and diff tables.

*hwlens_table*
	A result, with the rows and keys of the command's JSON. *hwlens_table_print*
	writes it as text, JSON or CSV.

These need no handle:

*hwlens_mark_begin*, *hwlens_mark_end*
	Mark a region for *hwlens stat --regions*, which chooses the events, counts
	every thread and reports. Without it they do nothing.

*hwlens_name_memory*
	Names a range of memory in recordings, until it is given another name or NULL.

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
hwlens_table_print(results, stdout, "text", &error);
hwlens_table_free(results);
hwlens_counter_close(counter);
```

# SEE ALSO

*hwlens*(1), and the programs in _share/doc/hwlens/examples_.
