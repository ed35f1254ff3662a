#include "host/blame/skid.h"

#include <math.h>

#include "host/base/text.h"

struct skid skid_between(int first, int last)
{
    struct skid skid = {0};
    for (int part = first; part <= last; part++)
        skid.weights[part] = 1.0F / (float)(last - first + 1);
    return skid;
}

bool skid_parse(const char *text, struct skid *skid)
{
    g_auto(GStrv) ends = g_strsplit(text, "-", 2);
    guint64 first = SKID_AT_READER, last = SKID_AT_READER;
    if (g_ascii_strcasecmp(text, "reader") != 0 &&
        !(ends[0] && g_ascii_string_to_unsigned(ends[0], 10, 0, SKID_REACH, &first, NULL) &&
          g_ascii_string_to_unsigned(ends[1] ?: ends[0], 10, first, SKID_REACH, &last, NULL)))
        return false;
    *skid = skid_between((int)first, (int)last);
    return true;
}

/* Intel says an instruction or two, so short skids come first and none at all is unlikely. */
static float surprise_of_range(int first, int last)
{
    return 0.3F * (float)(first + last) + (first == 0 ? 2.0F : 0) + (last > first ? 0.3F : 0);
}

static struct skid falling_from_one(float ratio)
{
    struct skid skid = {0};
    for (int step = 1; step <= SKID_REACH; step++)
        skid.weights[step] =
            powf(ratio, (float)step - 1) * (1 - ratio) / (1 - powf(ratio, SKID_REACH));
    return skid;
}

static struct skid half_at(int reader_part, struct skid skid)
{
    for (int part = 0; part < SKID_PARTS; part++)
        skid.weights[part] = (skid.weights[part] + (float)(part == reader_part)) / 2;
    return skid;
}

static void add(GArray *candidates, struct skid skid, float surprise)
{
    g_array_append_val(candidates, ((struct skid_candidate){skid, surprise}));
}

GArray *skid_candidates(void)
{
    GArray *candidates = g_array_new(false, false, sizeof(struct skid_candidate));
    for (int last = 0; last <= SKID_LONGEST_BULK; last++)
        for (int first = 0; first <= last; first++)
            add(candidates, skid_between(first, last), surprise_of_range(first, last));
    for (int tenths = 3; tenths <= 7; tenths++)
        add(candidates, falling_from_one((float)tenths / 10), 2);
    for (int part = SKID_AT_READER; part <= SKID_PAST_READER; part++) {
        float surprise = part == SKID_AT_READER ? 0.5F : 1;
        add(candidates, skid_between(part, part), surprise);
        for (int first = 1; first <= 3; first++)
            for (int last = first; last <= 3; last++)
                add(candidates, half_at(part, skid_between(first, last)),
                    surprise + 1 + surprise_of_range(first, last));
    }
    return candidates;
}

int skid_longest(const struct skid *skid)
{
    int longest = SKID_REACH;
    while (longest && skid->weights[longest] == 0)
        longest--;
    return longest;
}

bool skid_stalls(const struct skid *skid)
{
    return skid->weights[SKID_AT_READER] + skid->weights[SKID_PAST_READER] > 0;
}

struct skid skid_trim(const struct skid *skid)
{
    const float least_weight = 0.01F;
    struct skid trimmed = *skid;
    for (int part = 0; part < SKID_PARTS; part++)
        if (trimmed.weights[part] < least_weight)
            trimmed.weights[part] = 0;
    return trimmed;
}

char *skid_describe(const struct skid *skid)
{
    const float notable = 0.05F;
    int first = 0, last = SKID_REACH;
    while (first <= SKID_REACH && skid->weights[first] < notable)
        first++;
    while (last > first && skid->weights[last] < notable)
        last--;

    GString *text = g_string_new(NULL);
    if (first == 0 && last == 0)
        g_string_append(text, "on their cause");
    else if (first == last)
        g_string_printf(text, "%d instruction%s after their cause", first, text_plural(first));
    else if (first < last)
        g_string_printf(text, "%d to %d instructions after their cause", first, last);
    float at_reader = skid->weights[SKID_AT_READER], past_reader = skid->weights[SKID_PAST_READER];
    if (at_reader + past_reader >= notable)
        g_string_append_printf(text, "%s%s the first reader of the loaded value",
                               text->len ? ", or " : "",
                               at_reader >= past_reader ? "on" : "just after");
    return g_string_free(text, false);
}
