#include "event/event.h"

void hl_event_list_clear(struct hl_event_list *list)
{
    list->events.count = 0;
    list->origin_count = 0;
    hl_arena_reset(&list->arena);
}

void hl_event_list_free(struct hl_event_list *list)
{
    hl_array_free(&list->events);
    list->origin_count = 0;
    hl_arena_free(&list->arena);
}
