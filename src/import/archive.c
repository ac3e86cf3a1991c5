#include "import/archive.h"

#include <archive.h>

#include "base/compiler.h"

struct archive *hl_new_tarball_reader(void)
{
    /* Each is named, since "all" would link XML and cryptography into the command. */
    static int (*const supports[])(struct archive *) = {
        archive_read_support_format_tar,   archive_read_support_filter_gzip,
        archive_read_support_filter_bzip2, archive_read_support_filter_xz,
        archive_read_support_filter_lzma,  archive_read_support_filter_lzip,
        archive_read_support_filter_zstd,  archive_read_support_filter_compress,
    };
    struct archive *reader = archive_read_new();
    for (size_t at = 0; reader && at < HL_COUNT(supports); at++)
        supports[at](reader);
    return reader;
}
