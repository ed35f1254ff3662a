#include "tests/card_kernel/scenario.h"

#include <inttypes.h>

#include "tests/card_kernel/card.h"

static const char *const software_names[] = {
    "cpu-clock",    "task-clock",   "page-faults",      "context-switches", "cpu-migrations",
    "minor-faults", "major-faults", "alignment-faults", "emulation-faults"};

struct reader {
    struct scenario *scenario;
    struct program *program;
    bool has_threads;
    const char *line;
    char **next_word;
};

static _Noreturn void refuse(const struct reader *reader)
{
    card_fail("the scenario has a bad line: %s", reader->line);
}

static const char *word(struct reader *reader)
{
    if (!*reader->next_word)
        refuse(reader);
    return card_keep(g_strdup(*reader->next_word++), g_free);
}

static const char *file_name(struct reader *reader)
{
    return card_keep(g_canonicalize_filename(word(reader), NULL), g_free);
}

static double number(struct reader *reader)
{
    char *end;
    double value = g_ascii_strtod(word(reader), &end);
    if (*end)
        refuse(reader);
    return value;
}

static uint64_t time_or(struct reader *reader, uint64_t otherwise)
{
    return *reader->next_word ? (uint64_t)(number(reader) * 1e9 + 0.5) : otherwise;
}

unsigned scenario_kind(struct scenario *scenario, struct kind kind)
{
    for (unsigned i = 0; i < scenario->kind_count; i++)
        if (scenario->kinds[i].is_software == kind.is_software &&
            scenario->kinds[i].config == kind.config)
            return i;
    if (scenario->kind_count == KIND_LIMIT)
        card_fail("more than %d kinds of event", KIND_LIMIT);
    scenario->kinds[scenario->kind_count] = kind;
    return scenario->kind_count++;
}

char *scenario_kind_name(struct kind kind)
{
    return kind.is_software ? g_strdup(software_names[kind.config])
                            : g_strdup_printf("0x%" PRIx64, kind.config);
}

static unsigned event_kind(struct reader *reader)
{
    for (unsigned config = 0; config < G_N_ELEMENTS(software_names); config++) {
        if (g_strcmp0(*reader->next_word, software_names[config]) == 0) {
            reader->next_word++;
            return scenario_kind(reader->scenario, (struct kind){true, config});
        }
    }
    return scenario_kind(reader->scenario, (struct kind){false, (uint64_t)number(reader)});
}

/* Reads an optional FIRST [LAST]; with neither, all threads so far. */
static struct thread_plan *thread_range(struct reader *reader, struct thread_plan **end)
{
    GArray *threads = reader->program->threads;
    bool is_given = *reader->next_word != NULL;
    unsigned first = is_given ? (unsigned)number(reader) : 0;
    unsigned last = *reader->next_word ? (unsigned)number(reader)
                    : is_given         ? first
                                       : threads->len - 1;
    if (first > last || last >= threads->len)
        refuse(reader);
    *end = &g_array_index(threads, struct thread_plan, last + 1);
    return &g_array_index(threads, struct thread_plan, first);
}

static void free_string(void *string)
{
    g_string_free(string, true);
}

static struct program *new_program(int pid, int uid, const char *path, uint64_t lasts_ns)
{
    struct program *program = card_allocate(sizeof *program);
    *program = (struct program){.pid = pid,
                                .parent_pid = pid == 1 ? 0 : 1,
                                .uid = uid,
                                .lasts_ns = lasts_ns,
                                .images = card_array(sizeof(struct image)),
                                .threads = card_array(sizeof(struct thread_plan)),
                                .other_spots = card_array(sizeof(struct spot)),
                                .environment = card_keep(g_string_new(NULL), free_string)};
    g_array_append_vals(program->images, &(struct image){path}, 1);
    g_array_append_vals(program->threads, &(struct thread_plan){0, UINT64_MAX, .cpu = 1}, 1);
    return program;
}

struct program *scenario_sleeper(int pid, int uid, const char *path)
{
    struct program *program = new_program(pid, uid, path, UINT64_MAX);
    g_array_index(program->threads, struct thread_plan, 0).sleeps = true;
    return program;
}

static void read_process(struct reader *reader)
{
    int pid = (int)number(reader), uid = (int)number(reader);
    reader->program = new_program(pid, uid, file_name(reader), UINT64_MAX);
    reader->has_threads = false;
    g_ptr_array_add(reader->scenario->programs, reader->program);
}

static void read_given(struct reader *reader)
{
    reader->program = new_program(COMMAND_PID, 0, "/agent", CARD_TICK_NS);
    reader->program->given = word(reader);
    g_ptr_array_add(reader->scenario->variants, reader->program);
}

static void read_prints(struct reader *reader)
{
    if (!reader->program->given)
        refuse(reader);
    reader->program->output = card_keep(g_strcompress(word(reader)), g_free);
}

static void read_threads(struct reader *reader)
{
    GArray *threads = reader->program->threads;
    int count = (int)number(reader);
    struct thread_plan plan = {.from_ns = time_or(reader, 0)};
    plan.until_ns = time_or(reader, UINT64_MAX);
    if (count < 1 || (!reader->has_threads && plan.from_ns))
        refuse(reader);
    if (!reader->has_threads)
        g_array_set_size(threads, 0);
    reader->has_threads = true;
    while (count--) {
        plan.cpu = (int)threads->len + 1;
        g_array_append_val(threads, plan);
    }
}

static void read_cpus(struct reader *reader)
{
    int cpu = (int)number(reader), step = (int)number(reader);
    for (struct thread_plan *end, *plan = thread_range(reader, &end); plan < end; cpu += step)
        plan++->cpu = cpu;
}

static void read_asleep(struct reader *reader)
{
    for (struct thread_plan *end, *plan = thread_range(reader, &end); plan < end; plan++)
        plan->sleeps = true;
}

static void read_rate(struct reader *reader)
{
    unsigned kind = event_kind(reader);
    double rate = number(reader);
    if (kind < FIRST_RATED_KIND)
        refuse(reader);
    for (struct thread_plan *end, *plan = thread_range(reader, &end); plan < end; plan++)
        plan->rates[kind] = rate;
}

static void read_library(struct reader *reader)
{
    struct image image = {.path = file_name(reader)};
    image.loaded_ns = time_or(reader, 0);
    g_array_append_val(reader->program->images, image);
}

static void read_at(struct reader *reader)
{
    struct program *program = reader->program;
    struct spot spot = {(uint64_t)number(reader), program->images->len - 1};
    int weight = (int)number(reader);
    GArray **spots =
        *reader->next_word ? &program->spots[event_kind(reader)] : &program->other_spots;
    if (!*spots)
        *spots = card_array(sizeof spot);
    while (weight-- > 0)
        g_array_append_val(*spots, spot);
}

static void read_counter(struct reader *reader)
{
    unsigned counter = (unsigned)number(reader);
    const char *fault = word(reader);
    if (counter < COUNTERS && g_str_equal(fault, "gain"))
        reader->scenario->gains[counter] = number(reader);
    else if (counter < COUNTERS && g_str_equal(fault, "never-overflows"))
        reader->scenario->never_overflows[counter] = true;
    else if (counter < COUNTERS && g_str_equal(fault, "overflows-only-alone"))
        reader->scenario->overflows_only_alone[counter] = true;
    else
        refuse(reader);
}

static void read_stall(struct reader *reader)
{
    reader->scenario->stall_from_ns = time_or(reader, 0);
    reader->scenario->stall_until_ns = time_or(reader, 0);
}

static void read_file(struct reader *reader)
{
    const char *path = word(reader);
    g_hash_table_insert(reader->scenario->files, (void *)path, g_strcompress(word(reader)));
}

static bool read_setting(struct reader *reader, const char *name)
{
    struct scenario *scenario = reader->scenario;
    const struct {
        const char *name;
        double *value;
    } settings[] = {{"cores", &scenario->cores},
                    {"uid", &scenario->uid},
                    {"paranoid", &scenario->paranoid},
                    {"mlock-kb", &scenario->mlock_kb},
                    {"max-sample-rate", &scenario->max_sample_rate},
                    {"soft-descriptors", &scenario->soft_descriptors},
                    {"hard-descriptors", &scenario->hard_descriptors},
                    {"memlock-kb", &scenario->memlock_kb},
                    {"mhz", &scenario->mhz},
                    {"link", &scenario->link_rate},
                    {"skew-ms", &scenario->skew_ms},
                    {"jitter", &scenario->jitter},
                    {"ipi-us", &scenario->ipi_us},
                    {"speed", &scenario->speed},
                    {"seed", &scenario->seed},
                    {"last-pid", &scenario->last_pid},
                    {"busy", &scenario->busy},
                    {"rival", &scenario->rival}};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        if (g_str_equal(name, settings[i].name)) {
            *settings[i].value = number(reader);
            return true;
        }
    }
    return false;
}

static bool read_life(struct reader *reader, const char *name)
{
    struct program *program = reader->program;
    if (g_str_equal(name, "starts"))
        program->starts_ns = time_or(reader, 0);
    else if (g_str_equal(name, "lasts"))
        program->lasts_ns = time_or(reader, 0);
    else if (g_str_equal(name, "migrates"))
        program->migration_ns = time_or(reader, 0);
    else if (g_str_equal(name, "parent"))
        program->parent_pid = (int)number(reader);
    else if (g_str_equal(name, "exits"))
        program->exit_status = (int)number(reader);
    else if (g_str_equal(name, "awaits"))
        program->awaited_file = file_name(reader);
    else
        return false;
    return true;
}

static void read_statement(struct reader *reader)
{
    static const struct {
        const char *name;
        void (*read)(struct reader *);
    } statements[] = {
        {"process", read_process}, {"threads", read_threads}, {"cpus", read_cpus},
        {"asleep", read_asleep},   {"rate", read_rate},       {"at", read_at},
        {"library", read_library}, {"counter", read_counter}, {"stall", read_stall},
        {"file", read_file},       {"given", read_given},     {"prints", read_prints}};
    const char *name = word(reader);
    for (size_t i = 0; i < G_N_ELEMENTS(statements); i++) {
        if (g_str_equal(name, statements[i].name)) {
            statements[i].read(reader);
            return;
        }
    }
    if (!read_setting(reader, name) && !read_life(reader, name))
        refuse(reader);
}

void scenario_read(struct scenario *scenario, const char *text)
{
    *scenario = (struct scenario){
        .cores = 61,
        .uid = 500,
        .paranoid = 1,
        .mlock_kb = 516,
        .max_sample_rate = 100000,
        .soft_descriptors = 1024,
        .hard_descriptors = 1024,
        .memlock_kb = 64,
        .mhz = 1100,
        .link_rate = 9e6,
        .skew_ms = 10,
        .jitter = 0.9,
        .ipi_us = 2,
        .gains = {1, 1},
        .kinds = {[KIND_CLOCK] = {true, 0}, [KIND_CYCLES] = {false, 0x2a}},
        .kind_count = FIRST_RATED_KIND,
        .programs = card_keep(g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .variants = card_keep(g_ptr_array_new(), (GDestroyNotify)g_ptr_array_unref),
        .files = card_keep(g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free),
                           (GDestroyNotify)g_hash_table_unref)};
    struct program *command = new_program(COMMAND_PID, 0, "/agent", 1000000000);
    g_ptr_array_add(scenario->programs, command);

    struct reader reader = {scenario, command};
    g_auto(GStrv) lines = g_strsplit(text, "\n", 0);
    for (char **line = lines; *line; line++) {
        g_auto(GStrv) words = NULL;
        reader.line = g_strstrip(*line);
        if (!*reader.line)
            continue;
        if (!g_shell_parse_argv(reader.line, NULL, &words, NULL))
            refuse(&reader);
        reader.next_word = words;
        read_statement(&reader);
        if (*reader.next_word)
            refuse(&reader);
    }
    if (scenario->cores < 2 || scenario->cores > 62)
        card_fail("the scenario asks for %g cores, and a card has 2 to 62", scenario->cores);
    command->uid = (int)scenario->uid;
    command->parent_pid = AGENT_PID;
    scenario->rated_kind_count = scenario->kind_count;
}
