/* Pages of this process whose state is known by construction. */
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "record/timer/page_map.h"
#include "support/test.h"

TEST(only_touched_and_unshared_pages_are_resident)
{
    if (access("/proc/self/pagemap", R_OK) != 0)
        skip();
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    assert_ptr_not_equal(pages, MAP_FAILED);
    madvise(pages, 2 * page, MADV_NOHUGEPAGE);
    pages[0] = 1;

    struct hl_page_map map = {0};
    uint32_t pid = (uint32_t)getpid();
    uint64_t second = (uintptr_t)pages + page;
    assert_true(hl_is_resident(&map, pid, pid, second - 8, 8));
    assert_false(hl_is_resident(&map, pid, pid, second - 4, 8));
    assert_false(hl_is_resident(&map, pid, pid, second, 8));
    assert_false(hl_is_resident(&map, pid, pid, UINT64_MAX - 7, 8));

    pid_t child = fork();
    if (child == 0) {
        pause();
        _exit(0);
    }
    assert_true(child > 0);
    bool while_shared = hl_is_resident(&map, pid, pid, second - 8, 8);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    assert_false(while_shared);

    munmap(pages, 2 * page);
    assert_false(hl_is_resident(&map, pid, pid, second - 8, 8));
    hl_page_map_close(&map);
}

RUN_TESTS(cmocka_unit_test(only_touched_and_unshared_pages_are_resident))
