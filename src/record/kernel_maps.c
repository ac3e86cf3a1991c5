#include "record/kernel_maps.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "symbols/binary_id.h"

enum { MOST_NOTES_SIZE = 1 << 20 };

/* Producing all of kallsyms takes the kernel a tenth of a second, and this symbol comes early. */
static uint64_t find_text(struct hl_machine *machine, const char **symbol)
{
    char line[PATH_MAX];
    snprintf(line, sizeof(line), "%s/kallsyms", hl_machine_root(machine, HL_ROOT_PROCFS));
    FILE *file = fopen(line, "re");
    uint64_t address = 0;
    while (file && !*symbol && fgets(line, sizeof(line), file)) {
        *symbol = hl_ends_with(line, " _text\n")    ? "_text"
                  : hl_ends_with(line, " _stext\n") ? "_stext"
                                                    : NULL;
        address = *symbol ? strtoull(line, NULL, 16) : 0;
    }
    if (file)
        fclose(file);
    return address;
}

static void write_map(struct hl_machine *machine, const struct hl_record_origin *origin,
                      struct hl_mmap_record mmap, const char *notes_path, struct hl_packer *out)
{
    char path[PATH_MAX];
    struct hl_buffer notes = {0};
    struct hl_error ignored;
    snprintf(path, sizeof(path), "%s/%s", hl_machine_root(machine, HL_ROOT_SYSFS), notes_path);
    if (hl_read_file(path, MOST_NOTES_SIZE, &notes, &ignored)) {
        struct hl_binary_id id = hl_binary_id_from_notes(notes.data, notes.size);
        mmap.build_id_size = (uint8_t)HL_MIN(id.size, sizeof(mmap.build_id));
        memcpy(mmap.build_id, id.bytes, mmap.build_id_size);
    }
    hl_buffer_free(&notes);
    mmap.mode = HL_MODE_KERNEL;
    mmap.pid = HL_NO_TASK;
    mmap.protection = HL_PROTECTION_READ | HL_PROTECTION_EXECUTE;
    hl_mmap_encode(out, HL_RECORD_MMAP2, &mmap, origin);
}

/* "name size users dependents state address" */
static bool parse_module(struct hl_span line, struct hl_span *name, struct hl_mmap_record *mmap)
{
    struct hl_span words[6];
    for (size_t at = 0; at < HL_COUNT(words); at++) {
        if (!hl_span_split(&line, ' ', &words[at]))
            return false;
    }
    *name = words[0];
    return hl_parse_unsigned(words[1], 10, &mmap->length) &&
           hl_parse_unsigned(words[5], 0, &mmap->start) && mmap->start != 0;
}

bool hl_write_kernel_maps(struct hl_machine *machine, const struct hl_record_origin *origin,
                          struct hl_packer *out)
{
    const char *symbol = NULL;
    uint64_t start = find_text(machine, &symbol), end = UINT64_MAX;
    if (start == 0)
        return false;

    struct hl_buffer modules = {0};
    hl_machine_read_text(machine, &modules, HL_ROOT_PROCFS, "modules");
    struct hl_span line, name;
    struct hl_mmap_record module = {0};
    for (struct hl_span rest = hl_span_of(hl_buffer_string(&modules));
         hl_span_split(&rest, '\n', &line);) {
        if (parse_module(line, &name, &module) && module.start > start)
            end = HL_MIN(end, module.start);
    }
    char label[128], notes[160];
    snprintf(label, sizeof(label), "[kernel.kallsyms]%s", symbol);
    write_map(machine, origin,
              (struct hl_mmap_record){
                  .start = start, .length = end - start, .file_offset = start, .path = label},
              "kernel/notes", out);

    module.path = label;
    for (struct hl_span rest = hl_span_of(hl_buffer_string(&modules));
         hl_span_split(&rest, '\n', &line);) {
        if (!parse_module(line, &name, &module))
            continue;
        snprintf(label, sizeof(label), "[%.*s]", HL_SPAN_ARGUMENTS(name));
        snprintf(notes, sizeof(notes), "module/%.*s/notes/.note.gnu.build-id",
                 HL_SPAN_ARGUMENTS(name));
        write_map(machine, origin, module, notes, out);
    }
    hl_buffer_free(&modules);
    return true;
}
