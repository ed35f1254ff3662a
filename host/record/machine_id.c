#include "host/record/machine_id.h"

#include <inttypes.h>

#define INSTALLATION_ID "/etc/machine-id"

/* A card has none, and is known by its name on the host that it is reached from. */
static char *installation_of(struct target *target)
{
    g_autofree char *own = target_read_text(target, INSTALLATION_ID), *hosts = NULL;
    if (own && *own)
        return g_steal_pointer(&own);
    g_file_get_contents(INSTALLATION_ID, &hosts, NULL, NULL);
    return g_strconcat("from ", g_get_host_name(), " ", hosts ? g_strstrip(hosts) : "", NULL);
}

/* Stored profiles are found by this: never change what goes into it. The installation's id is
 * confidential, so it serves only as the key of a hash. */
uint64_t machine_id_of(struct target *target, const struct topology *topology)
{
    const struct wire_hello *hello = &target->session->hello;
    g_autofree char *key = installation_of(target);
    g_autofree char *traits = g_strdup_printf(
        "micprof %s %s %" PRIx32 " %u %u %" PRIu64 " %" PRIu64 " %" PRIu64, hello->node,
        target->processor.vendor, hello->cpu_signature, topology->cpus->len, topology->core_count,
        topology->cache_sizes[0], topology->cache_sizes[1], topology->cache_sizes[2]);
    g_autofree char *digest =
        g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), traits, -1);
    digest[2 * sizeof(uint64_t)] = '\0';
    return g_ascii_strtoull(digest, NULL, 16) ?: 1;
}
