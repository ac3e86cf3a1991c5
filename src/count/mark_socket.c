#include "count/mark_socket.h"

#include <errno.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/text.h"

enum { MARK_VERSION = 1, HEADER_SIZE = offsetof(struct hl_mark, name) };

/* In the abstract namespace, so nothing is left to clean up. */
static socklen_t name_socket(const struct hl_mark_address *address, struct sockaddr_un *name)
{
    *name = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(name->sun_path + 1, sizeof(name->sun_path) - 1, "hwlens-%.*s",
                          (int)sizeof(address->socket), address->socket);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

bool hl_mark_address_from_environment(struct hl_mark_address *address)
{
    const char *value = secure_getenv(HL_MARKS_VARIABLE);
    if (!value || strlen(value) != sizeof(*address))
        return false;
    memcpy(address, value, sizeof(*address));
    return true;
}

void hl_mark_send(const struct hl_mark_address *address, bool is_end, const char *name)
{
    struct hl_mark mark;
    size_t length = strnlen(name, sizeof(mark.name) - 1);
    mark.version = MARK_VERSION;
    mark.is_end = is_end;
    mark.process = getpid();
    mark.thread = gettid();
    memcpy(mark.key, address->key, sizeof(mark.key));
    memcpy(mark.name, name, length);

    struct sockaddr_un peer;
    socklen_t peer_size = name_socket(address, &peer);
    int connection = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
    if (connection < 0)
        return;
    if (TEMP_FAILURE_RETRY(connect(connection, (struct sockaddr *)&peer, peer_size)) == 0 &&
        TEMP_FAILURE_RETRY(send(connection, &mark, HEADER_SIZE + length, MSG_NOSIGNAL)) > 0)
        (void)TEMP_FAILURE_RETRY(recv(connection, mark.name, 1, 0));
    close(connection);
}

static bool choose_address(struct hl_mark_address *address)
{
    unsigned char bytes[sizeof(*address)];
    if (getrandom(bytes, sizeof(bytes), 0) != (ssize_t)sizeof(bytes))
        return false;
    for (size_t i = 0; i < sizeof(bytes); i++)
        bytes[i] = (unsigned char)('a' + bytes[i] % 26);
    memcpy(address, bytes, sizeof(bytes));
    return true;
}

static bool make_environment(struct hl_mark_listener *listener)
{
    snprintf(listener->variable, sizeof(listener->variable), HL_MARKS_VARIABLE "=%.*s",
             (int)sizeof(listener->address), (const char *)&listener->address);
    for (char **entry = environ; entry && *entry; entry++) {
        if (!hl_starts_with(*entry, HL_MARKS_VARIABLE "=") &&
            !hl_array_push(&listener->environment, *entry))
            return false;
    }
    return hl_array_push(&listener->environment, &listener->variable[0]) &&
           hl_array_push(&listener->environment, (char *)NULL);
}

static bool watch(const struct hl_mark_listener *listener, int descriptor)
{
    struct epoll_event readable = {.events = EPOLLIN, .data.fd = descriptor};
    return epoll_ctl(listener->descriptor, EPOLL_CTL_ADD, descriptor, &readable) == 0;
}

bool hl_mark_listener_open(struct hl_mark_listener *listener, struct hl_error *error)
{
    *listener = (struct hl_mark_listener){
        .socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
        .descriptor = epoll_create1(EPOLL_CLOEXEC),
        .waiting = -1,
    };
    struct sockaddr_un name;
    if (listener->socket < 0 || listener->descriptor < 0 || !choose_address(&listener->address) ||
        bind(listener->socket, (struct sockaddr *)&name, name_socket(&listener->address, &name)) ||
        listen(listener->socket, SOMAXCONN) != 0 || !watch(listener, listener->socket))
        return hl_fail_errno(error, "cannot listen for the command's regions");
    return make_environment(listener) || hl_fail_memory(error);
}

/* A sender may be stopped between connecting and sending, so no connection is waited for. */
static void accept_one(struct hl_mark_listener *listener)
{
    int connection = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    if (connection >= 0 &&
        !(watch(listener, connection) && hl_array_push(&listener->connections, connection)))
        close(connection);
}

bool hl_mark_listener_take(struct hl_mark_listener *listener, struct hl_mark *mark)
{
    struct epoll_event ready;
    bool is_ready = epoll_wait(listener->descriptor, &ready, 1, 0) == 1;
    if (is_ready && ready.data.fd == listener->socket) {
        accept_one(listener);
        is_ready = epoll_wait(listener->descriptor, &ready, 1, 0) == 1;
    }
    if (!is_ready || ready.data.fd == listener->socket)
        return false;
    listener->waiting = ready.data.fd;
    ssize_t size = recv(listener->waiting, mark, HEADER_SIZE + sizeof(mark->name) - 1, 0);
    if (size < HEADER_SIZE || mark->version != MARK_VERSION ||
        memcmp(mark->key, listener->address.key, sizeof(mark->key)) != 0) {
        hl_mark_listener_release(listener);
        return false;
    }
    mark->name[size - HEADER_SIZE] = '\0';
    return true;
}

bool hl_mark_listener_shares_ids(const struct hl_mark_listener *listener,
                                 const struct hl_mark *mark)
{
    struct ucred sender;
    socklen_t size = sizeof(sender);
    return getsockopt(listener->waiting, SOL_SOCKET, SO_PEERCRED, &sender, &size) == 0 &&
           sender.pid == mark->process;
}

void hl_mark_listener_release(struct hl_mark_listener *listener)
{
    size_t at = 0;
    while (listener->connections.items[at] != listener->waiting)
        at++;
    listener->connections.items[at] = listener->connections.items[--listener->connections.count];
    close(listener->waiting);
    listener->waiting = -1;
}

void hl_mark_listener_close(struct hl_mark_listener *listener)
{
    for (size_t at = 0; at < listener->connections.count; at++)
        close(listener->connections.items[at]);
    if (listener->socket >= 0)
        close(listener->socket);
    if (listener->descriptor >= 0)
        close(listener->descriptor);
    hl_array_free(&listener->connections);
    hl_array_free(&listener->environment);
    listener->socket = listener->descriptor = -1;
}
