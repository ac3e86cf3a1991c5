#include "record/existing.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "machine/tasks.h"
#include "process/mapping.h"
#include "record/live/open.h"
#include "symbols/elf/segments.h"

static struct hl_span next_word(struct hl_span *line)
{
    struct hl_span word = {"", 0};
    *line = hl_span_trim(*line);
    hl_span_split(line, ' ', &word);
    return word;
}

static bool parse_pair(struct hl_span word, char separator, uint64_t *first, uint64_t *second)
{
    struct hl_span left;
    return hl_span_split(&word, separator, &left) && hl_parse_unsigned(left, 16, first) &&
           hl_parse_unsigned(word, 16, second);
}

/* "start-end rwxp offset major:minor inode path". The line's end is overwritten. */
static bool parse_mapping(struct hl_span line, struct hl_mmap_record *mmap)
{
    uint64_t end, major, minor;
    if (!parse_pair(next_word(&line), '-', &mmap->start, &end))
        return false;
    struct hl_span access = next_word(&line);
    if (access.length != strlen("rwxp") ||
        !hl_parse_unsigned(next_word(&line), 16, &mmap->file_offset) ||
        !parse_pair(next_word(&line), ':', &major, &minor) ||
        !hl_parse_unsigned(next_word(&line), 10, &mmap->inode))
        return false;
    mmap->length = end - mmap->start;
    mmap->major = (uint32_t)major;
    mmap->minor = (uint32_t)minor;
    mmap->protection = (access.text[0] == 'r' ? HL_PROTECTION_READ : 0) |
                       (access.text[1] == 'w' ? HL_PROTECTION_WRITE : 0) |
                       (access.text[2] == 'x' ? HL_PROTECTION_EXECUTE : 0);
    mmap->flags = access.text[3] == 's' ? HL_MAPPING_SHARED : HL_MAPPING_PRIVATE;
    line = hl_span_trim(line);
    mmap->path = line.length > 0 && !hl_starts_with(line.text, "[anon:") ? line.text : "//anon";
    if (line.length > 0)
        ((char *)line.text)[line.length] = '\0';
    return true;
}

/* What is known of a mapped file. It is read once, through whichever process shows it first. */
struct file_facts {
    struct hl_binary_id id;
    struct hl_segments segments;
};

struct mappings HL_ARRAY_OF(struct hl_mmap_record);

static const struct file_facts *facts_of(struct hl_survey *survey,
                                         const struct hl_mmap_record *mmap)
{
    /* Reading shared memory could fill it with pages, and programs are never mapped shared. */
    if (mmap->inode == 0 || mmap->flags & HL_MAPPING_SHARED)
        return NULL;
    bool is_new;
    const uint64_t identity[] = {(uint64_t)mmap->major << 32 | mmap->minor, mmap->inode};
    struct file_facts *facts = hl_map_insert(&survey->files, identity, &is_new);
    if (!facts || !is_new)
        return facts;
    struct hl_mapped_file mapped = hl_mapped_file_of(mmap);
    struct hl_error ignored;
    struct hl_elf elf;
    int descriptor = hl_open_mapped_file(mmap->tid, &mapped, &ignored);
    if (descriptor < 0)
        return facts;
    if (hl_elf_open_unmapped(&elf, descriptor)) {
        facts->id = elf.id;
        survey->out->bytes.failed |= !hl_segments_read(&facts->segments, &elf);
        hl_elf_close(&elf);
    }
    close(descriptor);
    return facts;
}

static void add_build_id(struct hl_survey *survey, struct hl_mmap_record *mmap)
{
    const struct file_facts *facts = facts_of(survey, mmap);
    if (!facts)
        return;
    mmap->build_id_size = (uint8_t)HL_MIN(facts->id.size, sizeof(mmap->build_id));
    memcpy(mmap->build_id, facts->id.bytes, mmap->build_id_size);
}

/* Where the neighbour's file has its own code, anonymous code is a copy of that on huge pages. */
static bool restore_moved_text(struct hl_survey *survey, struct hl_mmap_record *code,
                               const struct hl_mmap_record *neighbour)
{
    const struct file_facts *facts = facts_of(survey, neighbour);
    struct hl_image image;
    if (!facts || !hl_segments_image(&facts->segments, neighbour->start, neighbour->length,
                                     neighbour->file_offset,
                                     neighbour->protection & HL_PROTECTION_EXECUTE, &image))
        return false;
    for (size_t i = 0; i < facts->segments.loaded.count; i++) {
        const struct hl_elf_segment *segment = &facts->segments.loaded.items[i];
        uint64_t start = image.bias + segment->address;
        if (!segment->executable || code->start >= start + segment->file_size ||
            code->start + code->length <= start || code->start + segment->offset < start)
            continue;
        struct hl_mmap_record restored = *neighbour;
        restored.start = code->start;
        restored.length = code->length;
        restored.file_offset = code->start + segment->offset - start;
        restored.protection = code->protection;
        *code = restored;
        return true;
    }
    return false;
}

static void restore_moved_texts(struct hl_survey *survey, struct mappings *list)
{
    for (size_t i = 0; i < list->count; i++) {
        struct hl_mmap_record *mmap = &list->items[i];
        if (!(mmap->protection & HL_PROTECTION_EXECUTE) || mmap->build_id_size > 0 ||
            (hl_user_backing_kind(mmap->path, true, false) == HL_BACKING_FILE &&
             !hl_ends_with(mmap->path, " (deleted)")))
            continue;
        if ((i == 0 || !restore_moved_text(survey, mmap, mmap - 1)) && i + 1 < list->count)
            restore_moved_text(survey, mmap, mmap + 1);
    }
}

/* False if there are none, as for a main thread that has ended before the others. */
static bool add_mappings(struct hl_survey *survey, uint32_t pid, uint32_t tid)
{
    if (!hl_machine_read_text(survey->machine, &survey->text, HL_ROOT_PROCESSES, "%" PRIu32 "/maps",
                              tid)) {
        survey->unreadable += errno == EACCES || errno == EPERM;
        return true;
    }
    struct mappings list = {0};
    struct hl_span rest = hl_span_of(hl_buffer_string(&survey->text)), line;
    while (hl_span_split(&rest, '\n', &line)) {
        struct hl_mmap_record mmap = {.mode = HL_MODE_USER, .pid = pid, .tid = tid};
        if (!parse_mapping(line, &mmap))
            continue;
        add_build_id(survey, &mmap);
        survey->out->bytes.failed |= !hl_array_push(&list, mmap);
    }
    restore_moved_texts(survey, &list);
    for (size_t i = 0; i < list.count; i++) {
        list.items[i].tid = pid;
        hl_mmap_encode(survey->out, HL_RECORD_MMAP2, &list.items[i], &survey->origin);
    }
    hl_array_free(&list);
    return survey->text.size > 0;
}

static uint32_t status_number(const char *status, const char *label)
{
    const char *line = strstr(status, label);
    return line ? (uint32_t)strtoul(line + strlen(label), NULL, 10) : 0;
}

void hl_survey_thread(struct hl_survey *survey, pid_t thread)
{
    uint32_t tid = (uint32_t)thread;
    if (!hl_machine_read_text(survey->machine, &survey->text, HL_ROOT_PROCESSES,
                              "%" PRIu32 "/status", tid))
        return;
    uint32_t pid = status_number(hl_buffer_string(&survey->text), "\nTgid:");
    uint32_t parent = pid == tid ? status_number(hl_buffer_string(&survey->text), "\nPPid:") : pid;
    if (pid == 0)
        return;
    bool is_new_process;
    if (survey->processes.key_words == 0) {
        survey->processes = hl_map_make(1, sizeof(uint64_t));
        survey->files = hl_map_make(2, sizeof(struct file_facts));
    }
    uint64_t *is_mapped = hl_map_insert(&survey->processes, &(uint64_t){pid}, &is_new_process);
    if (!is_mapped) {
        survey->out->bytes.failed = true;
        return;
    }

    survey->origin.id.pid = pid;
    survey->origin.id.tid = tid;
    /* The fork of a process would replace the mappings that its other threads have brought. */
    if (pid != tid || is_new_process)
        hl_task_encode(survey->out, HL_RECORD_FORK,
                       &(struct hl_task_record){pid, parent, tid, parent, .is_synthesized = true},
                       &survey->origin);
    if (hl_machine_read_text(survey->machine, &survey->text, HL_ROOT_PROCESSES,
                             "%" PRIu32 "/task/%" PRIu32 "/comm", pid, tid))
        hl_comm_encode(survey->out,
                       &(struct hl_comm_record){pid, tid, .name = hl_buffer_string(&survey->text)},
                       &survey->origin);
    if (!*is_mapped)
        *is_mapped = add_mappings(survey, pid, tid);
}

void hl_survey_all_threads(struct hl_survey *survey)
{
    struct hl_string_list names = {0};
    struct hl_task_list threads = {0};
    struct hl_arena arena = {0};
    struct hl_error ended;
    hl_machine_list_folder(survey->machine, &names, &arena, HL_ROOT_PROCESSES, ".");
    for (size_t at = 0; at < names.count; at++) {
        uint64_t pid;
        threads.count = 0;
        if (hl_parse_unsigned(hl_span_of(names.items[at]), 10, &pid))
            hl_machine_add_threads(survey->machine, (pid_t)pid, &threads, &ended);
        for (size_t index = 0; index < threads.count; index++)
            hl_survey_thread(survey, threads.items[index]);
    }
    hl_array_free(&names);
    hl_array_free(&threads);
    hl_arena_free(&arena);
}

void hl_survey_free(struct hl_survey *survey)
{
    for (size_t i = 0; i < survey->files.count; i++)
        hl_array_free(&((struct file_facts *)hl_map_value_at(&survey->files, i))->segments.loaded);
    hl_map_free(&survey->files);
    hl_map_free(&survey->processes);
    hl_buffer_free(&survey->text);
}
