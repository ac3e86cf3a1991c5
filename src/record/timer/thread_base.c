#include "record/timer/thread_base.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

/*
 * The kernel tells where a thread keeps its list of robust mutexes, and glibc keeps that inside the
 * thread's control block, which is what fs points to. The block is aligned, and its first and
 * third words point to itself.
 */
enum { BLOCK_ALIGNMENT = 64, FARTHEST_LIST = 2048 };

bool hl_read_thread_memory(uint32_t tid, uint64_t address, void *bytes, size_t size)
{
    struct iovec here = {bytes, size};
    struct iovec there = {(void *)(uintptr_t)address, size}; // NOLINT(performance-no-int-to-ptr)
    return process_vm_readv((pid_t)tid, &here, 1, &there, 1, 0) == (ssize_t)size;
}

bool hl_read_thread_base(uint32_t tid, uint64_t *base)
{
    uintptr_t list = 0;
    size_t size;
    if (tid == 0 || syscall(SYS_get_robust_list, (pid_t)tid, &list, &size) != 0 ||
        list < FARTHEST_LIST)
        return false;

    /* An empty list points to itself too, so the search starts below it. */
    uint64_t words[3];
    for (uint64_t block = (list - sizeof(words)) / BLOCK_ALIGNMENT * BLOCK_ALIGNMENT;
         list - block < FARTHEST_LIST && hl_read_thread_memory(tid, block, words, sizeof(words));
         block -= BLOCK_ALIGNMENT) {
        if (words[0] == block && words[2] == block) {
            *base = block;
            return true;
        }
    }
    return false;
}
