#include "import/archive.h"

#include <archive.h>
#include <zlib.h>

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

bool hl_check_gzip(const char *path, struct hl_error *error)
{
    gzFile file = gzopen(path, "rbe");
    if (!file)
        return hl_fail_errno(error, "cannot read %s", path);
    char block[1 << 16];
    while (!gzdirect(file) && gzread(file, block, sizeof(block)) > 0)
        continue;
    int status;
    const char *problem = gzerror(file, &status);
    /* zlib's message starts with the path. */
    bool is_whole =
        status == Z_OK ||
        hl_fail(error, HL_ERROR_INPUT, "%s; the tarball is damaged, so fetch it again", problem);
    gzclose(file);
    return is_whole;
}
