hwlens(1)

# NAME

hwlens - where a program's data comes from, what that costs, and which variable it is

# SYNOPSIS

*hwlens* _command_ [_options_]

*hwlens* _command_ *--help* lists the options of a command.

# MEMORY PROFILING

*record* [*-o* _file_] [*-g*] [*--watch*] [*-p* _pids_ | *-a*] [*--* _program_...]
	Sample memory accesses into a perf.data file: with the CPU's memory sampling
	where there is one, else with a timer, else from page faults.

*report* [*-i* _file_] [*-s* _keys_] [*--format html*]
	Show where accesses were served and what they cost, by level, code and data,
	and end with at most three changes to try.
	It opens with whether the program is memory-bound, and estimates the
	footprint, cache level and access pattern of each object. *--no-source*
	leaves source text out of the HTML page.

*annotate* [*-i* _file_] [*--source-path* _dir_] [_function_]
	Show a function's source and instructions, with each access's cost, field
	and level. Without _function_, the costliest.

*browse* [*-i* _file_]
	Explore a recording in the terminal, from the data to its fields, lines,
	instructions and callers. *?* lists the keys.

*top* *-p* _pids_ | *--* _program_...
	The same on the last seconds of a running program. *w* saves them as a
	recording. Quitting leaves the program running.

*sharing* [*-i* _file_] [*--fail-over* _percent_]
	List contended cache lines, tell false sharing from true, and say what to
	change. With *record --watch*, watchpoints find writers that sampling misses.

*layout* [*-i* _file_] [_type_]
	Draw a struct with the cost of each field, and propose a better order or a
	split as a declaration.

*diff* _before_ _after_
	Compare two recordings, by absolute time and by share, or two sets of saved
	counts. *--format html* puts two recordings on one page.

*export* *--format* csv|jsonl|pprof|folded [*-i* _file_] [*-o* _file_]
	Write the samples for other tools.

*info*, *dump*
	Show a recording's header and totals, or its every record.

*mem record*, *mem report*, *c2c record* and *c2c report* are aliases.

# COUNTING

*stat* [*-e* _events_] [*-M* _metrics_] [*--* _program_...]
	Count events and compute metrics. Every value carries its coverage.
	*-d* adds cache events. *-D* and *--control* choose when to count, as in
	*perf stat*. *--per-thread* gives rows for each thread, and *--regions* for
	each region that the program marks: see *hwlens*(3).

*metrics* [*-M* _metrics_] _file_
	Compute metrics from the saved output of *hwlens stat* or *perf stat*.

# EVENTS

*list* [_pattern_] [*--metrics*] [*--models*]
	Search the catalog.

*encode* _event_...
	Turn event strings, in perf's syntax or libpfm4's, into attributes.

*decode event* _config_, *decode data-src* _word_, *decode ibs* _register_ _value_
	Turn numbers back into names.

*--model* selects another CPU than this machine's, and *--sysfs* another
machine's sysfs tree.

# SET-UP

*doctor* [*--self-test*] [*--bundle* _file_]
	Show what this machine can measure, why not more, and the remedy. The
	self-test measures workloads of known behaviour; a bundle keeps what it met,
	to send to the project.

*catalog import* _source_, *catalog check*
	Add the vendors' tables from Linux's sources, or libpfm4's from its own; check the catalog.

# OUTPUT

Commands that print a table take *--format* text|json|csv, *-o* _file_ and
*--top* _n_. Messages go to standard error.

# EXIT STATUS

0 for done, 1 for failed and 2 for wrong usage. *stat* and *record* pass on the
status of the program that they ran.

# ENVIRONMENT

*HWLENS_CATALOG*
	The compiled vendor tables to use. Empty means none.

*HWLENS_REGIONS*
	Set by *stat --regions* for the program, whose marks need it.

*PERF_BUILDID_DIR*
	perf's cache of binaries, by default _~/.debug_.

*DEBUGINFOD_URLS*
	The servers that *--debuginfod* asks for debug files. Their local cache is always read.

*NO_COLOR*
	Turns off bold text and progress bars.

# SEE ALSO

*hwlens*(3), *perf*(1), *perf_event_open*(2), and the manual in
_share/doc/hwlens/docs_.
