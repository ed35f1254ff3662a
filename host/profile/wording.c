#include "host/profile/wording.h"

#include <inttypes.h>
#include <math.h>

#include "host/base/rounding.h"

struct cell wording_amount_cell(const struct run_event *event, uint64_t amount)
{
    return cell_integer(event->source == SOURCE_TIMER ? CELL_DURATION : CELL_COUNT, amount, true);
}

struct cell wording_rounded(double amount)
{
    return cell_count(rounding_down(round(amount)));
}

const char *wording_kind(enum site_kind kind)
{
    return kind == SITE_OTHER ? "instruction" : site_kind_name(kind);
}

struct figure wording_amount(const struct run_event *event, double amount)
{
    return event->source == SOURCE_TIMER ? text_duration(amount)
                                         : text_count(wording_rounded(amount).integer);
}

const char *wording_noun(const struct run_event *event)
{
    if (event->source == SOURCE_TIMER)
        return "time";
    if (strstr(event->name, "faults"))
        return "page faults";
    return g_str_has_prefix(event->name, "L2_") && strstr(event->name, "_FILL") ? "fills"
                                                                                : "events";
}

const char *wording_title(const struct run_event *event)
{
    return event->source == SOURCE_TIMER ? "TIME" : "EVENTS";
}

const char *wording_rate_options(const struct run_event *event)
{
    return event->source == SOURCE_MODEL ? "-c" : "-F, -c";
}

char *wording_place(const char *image_path, struct source_place place)
{
    if (place.file && place.line)
        return g_strdup_printf("%s:%u", text_base_name(place.file), place.line);
    return g_strdup(image_path ? text_base_name(image_path) : "[unknown]");
}

char *wording_spot(const struct spot *spot)
{
    struct source_place place = spot_place(spot);
    g_autofree char *where = wording_place(spot_image_path(spot), place);
    if (place.line || !spot->has_address)
        return g_steal_pointer(&where);
    return g_strdup_printf("0x%" PRIx64 " in %s", spot->address, where);
}

char *wording_nameless(const struct function *function)
{
    return g_strdup_printf("<0x%" PRIx64 ">", function->start);
}
