/* Compiled twice into one program: two variables and two functions with the same names. */
enum { PAGE = 4096 };

static _Alignas(PAGE) volatile char buffer[PAGES * PAGE];

__attribute__((constructor)) static void touch(void)
{
    for (int page = 0; page < PAGES; page++)
        buffer[page * PAGE] = 1;
}

__attribute__((weak)) int main(void)
{
    return 0;
}
