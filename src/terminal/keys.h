/* What the keys do, for the help screen and for --help. */
#pragma once

// clang-format off
#define HL_BROWSER_KEYS_HELP \
    "Keys:\n" \
    "  Up Down     move; also j, k, PageUp, PageDown, Home and End\n" \
    "  Enter Right open the row: data > fields > lines > instructions > callers;\n" \
    "              a function opens its data\n" \
    "  Escape Left go back, end the search, or cancel a scan\n" \
    "  Tab         the same samples in the next table\n" \
    "  d f         the same samples by data, or by function\n" \
    "  a           annotate the row: source and instructions\n" \
    "  x           the contended cache lines of these samples\n" \
    "  l           the layout of the object's types, and a better order\n" \
    "  o           the whole report of these samples\n" \
    "  v           the verdict and advice in full\n" \
    "  /           search the rows\n" \
    "  s           sort by cost, samples, latency or name\n" \
    "  e           the next event\n" \
    "  t           choose a thread, or return to all threads\n" \
    "  r           choose a range of time\n" \
    "  c           the whole command that prints this view\n" \
    "  !           the warnings\n" \
    "  ?           this list\n" \
    "  q           quit\n"

#define HL_LIVE_KEYS_HELP \
    "  p Space     pause or resume the display\n" \
    "  w           write the seconds that are shown to a recording\n"
// clang-format on
