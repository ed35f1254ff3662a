#include "tests/card_kernel/nodes.h"

enum { MASK_BITS = 256, ALL_CORES = -1, CACHES = 3, WAYS = 8, LINE_SIZE = 64 };

static bool is_in_core(int cpu, int core)
{
    return cpu >= 0 && cpu < card.cpu_count && (core == ALL_CORES || card.cpus[cpu].core == core);
}

static enum node_type cpu_mask(struct node *node, int core)
{
    for (int first = MASK_BITS - 32; first >= 0; first -= 32) {
        uint32_t word = 0;
        for (int bit = 0; bit < 32; bit++)
            word |= (uint32_t)is_in_core(first + bit, core) << bit;
        g_string_append_printf(node->text, "%08x%c", word, first ? ',' : '\n');
    }
    return NODE_FILE;
}

static enum node_type cpu_list(struct node *node, int core)
{
    for (int cpu = 0; cpu < card.cpu_count; cpu++) {
        if (is_in_core(cpu, core) && !is_in_core(cpu - 1, core))
            g_string_append_printf(node->text, "%s%d", node->text->len ? "," : "", cpu);
        else if (is_in_core(cpu, core) && !is_in_core(cpu + 1, core))
            g_string_append_printf(node->text, "-%d", cpu);
    }
    g_string_append_c(node->text, '\n');
    return NODE_FILE;
}

static enum node_type number_file(struct node *node, int number, const char *unit)
{
    g_string_printf(node->text, "%d%s\n", number, unit);
    return NODE_FILE;
}

static enum node_type find_in_topology(int core, char **names, struct node *node)
{
    if (!*names)
        return node_holds(node, NODE_FOLDER,
                          "physical_package_id core_id thread_siblings thread_siblings_list "
                          "core_siblings core_siblings_list ");
    return node_is(names, "physical_package_id")    ? number_file(node, 0, "")
           : node_is(names, "core_id")              ? number_file(node, core, "")
           : node_is(names, "thread_siblings")      ? cpu_mask(node, core)
           : node_is(names, "thread_siblings_list") ? cpu_list(node, core)
           : node_is(names, "core_siblings")        ? cpu_mask(node, ALL_CORES)
           : node_is(names, "core_siblings_list")   ? cpu_list(node, ALL_CORES)
                                                    : NODE_UNKNOWN;
}

static enum node_type find_in_cache(int core, int index, char **names, struct node *node)
{
    static const struct {
        const char *type;
        int level, kb;
    } caches[CACHES] = {{"Data\n", 1, 32}, {"Instruction\n", 1, 32}, {"Unified\n", 2, 512}};
    if (index < 0 || index >= CACHES)
        return NODE_ABSENT;
    if (!*names)
        return node_holds(node, NODE_FOLDER,
                          "type level coherency_line_size physical_line_partition "
                          "ways_of_associativity number_of_sets size shared_cpu_map "
                          "shared_cpu_list ");
    int kb = caches[index].kb;
    return node_is(names, "type")                  ? node_holds(node, NODE_FILE, caches[index].type)
           : node_is(names, "level")               ? number_file(node, caches[index].level, "")
           : node_is(names, "coherency_line_size") ? number_file(node, LINE_SIZE, "")
           : node_is(names, "physical_line_partition") ? number_file(node, 1, "")
           : node_is(names, "ways_of_associativity")   ? number_file(node, WAYS, "")
           : node_is(names, "number_of_sets")  ? number_file(node, kb * 1024 / WAYS / LINE_SIZE, "")
           : node_is(names, "size")            ? number_file(node, kb, "K")
           : node_is(names, "shared_cpu_map")  ? cpu_mask(node, core)
           : node_is(names, "shared_cpu_list") ? cpu_list(node, core)
                                               : NODE_UNKNOWN;
}

static enum node_type find_in_cpu(int cpu, char **names, struct node *node)
{
    if (cpu >= card.cpu_count)
        return NODE_ABSENT;
    int core = card.cpus[cpu].core;
    if (!*names)
        return node_holds(node, NODE_FOLDER, cpu ? "online topology cache " : "topology cache ");
    if (node_is(names, "online"))
        return cpu ? number_file(node, 1, "") : NODE_ABSENT; /* the boot CPU cannot be unplugged */
    if (g_str_equal(*names, "topology"))
        return find_in_topology(core, names + 1, node);
    if (!g_str_equal(*names, "cache"))
        return NODE_UNKNOWN;
    return names[1] ? find_in_cache(core, node_number(names[1], "index"), names + 2, node)
                    : node_holds(node, NODE_FOLDER, "index0 index1 index2 ");
}

static enum node_type find_in_cpus(char **names, struct node *node)
{
    if (!*names) {
        g_string_assign(node->text, "online possible present ");
        for (int cpu = 0; cpu < card.cpu_count; cpu++)
            g_string_append_printf(node->text, "cpu%d ", cpu);
        return NODE_FOLDER;
    }
    if (node_is(names, "online") || node_is(names, "possible") || node_is(names, "present"))
        return cpu_list(node, ALL_CORES);
    int cpu = node_number(*names, "cpu");
    return cpu < 0 ? NODE_UNKNOWN : find_in_cpu(cpu, names + 1, node);
}

static bool starts_with(char **names, const char *first, const char *second, const char *third)
{
    return g_strv_length(names) >= 3 && g_str_equal(names[0], first) &&
           g_str_equal(names[1], second) && g_str_equal(names[2], third);
}

enum node_type sysfs_find(char **names, struct node *node)
{
    if (starts_with(names, "devices", "system", "cpu"))
        return find_in_cpus(names + 3, node);
    if (!starts_with(names, "bus", "event_source", "devices") || !names[3])
        return NODE_UNKNOWN;
    if (node_is(names + 3, "cpu/type"))
        return number_file(node, 4, "");
    return g_str_has_prefix(names[3], "cpu_") ? NODE_ABSENT : NODE_UNKNOWN; /* hybrid PMUs */
}
