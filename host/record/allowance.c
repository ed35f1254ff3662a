#include "host/record/allowance.h"

#include "host/base/error.h"
#include "host/base/text.h"

static bool has_sound_ids(enum wire_type type, struct cursor body)
{
    union {
        struct wire_map map;
        struct wire_fork fork;
        struct wire_exit exit; /* a wire_name begins alike */
    } head = {0};
    cursor_copy(&body, &head, MIN(sizeof head, cursor_left(&body)));
    if (type == WIRE_MAP)
        return allowance_is_id(head.map.pid);
    return allowance_is_id(head.exit.pid) && allowance_is_id(head.exit.tid) &&
           (type != WIRE_FORK ||
            (allowance_is_id(head.fork.parent_pid) && allowance_is_id(head.fork.parent_tid)));
}

bool allowance_take(struct allowance *used, const struct message *message, GError **error)
{
    enum wire_type type = message->type;
    size_t size = cursor_left(&message->body);
    bool is_change =
        type == WIRE_MAP || type == WIRE_FORK || type == WIRE_EXIT || type == WIRE_NAME;
    if (is_change && !has_sound_ids(type, message->body))
        return session_fail_on(&(struct message){.excess = ALLOWANCE_ID_EXCESS}, error);
    used->changes += is_change;
    if (type == WIRE_MAP || type == WIRE_ORIGINS)
        used->path_bytes += type == WIRE_MAP ? size - MIN(size, sizeof(struct wire_map)) : size;
    if (used->changes > ALLOWANCE_CHANGES)
        return error_fail(error, "the run has over %s mappings, forks, exits and names, the limit",
                          text_count(ALLOWANCE_CHANGES).chars);
    return used->path_bytes <= ALLOWANCE_PATH_BYTES ||
           error_fail(error, "the paths of the run's mappings take over %s, the limit",
                      text_size(ALLOWANCE_PATH_BYTES).chars);
}
