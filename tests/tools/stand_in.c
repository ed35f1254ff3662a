/* stand_in SCRIPT DESTINATION COMMAND: for --rsh. It passes for a shell and an agent, runs nothing,
 * and says what the script has it say. Its machine has two cores of two threads.
 *
 *   machine TEXT       what the shell says of its machine and its folder
 *   node TEXT          the machine's name
 *   card               it is a KNC
 *   file PATTERN FILE  the content of each path that matches
 *   log FILE           gets its messages, as pieces for the fuzzer
 *
 * The rest is said once the host has it start:
 *
 *   program PATH FILE  maps it, samples all of its first code, and sends it
 *   map PATH COUNT     maps it so many times, with one sample
 *   files COUNT        maps as many files, each with a sample
 *   thread TID         a sample of it
 *   exit TID           its end
 *   message SIZE       the header of one so long
 *   totals COUNT       readings for so many pairs of a thread and a CPU
 *   origins TEXT       the offload daemon's table
 *   padding COUNT      as many mappings with the longest tail that a message can have
 *   counts             readings of all counters, and of all else that may come with them
 *   sundries           a loss, a shape and an obstacle
 *   burst              only for the log, since it must not come before the host asks
 */
#include <fnmatch.h>
#include <poll.h>
#include <unistd.h>

#include "host/base/file.h"
#include "host/binary/code.h"
#include "mic_agent/packing.h"
#include "mic_agent/shape/shape.h"
#include "mic_agent/varint.h"
#include "mic_agent/wire.h"
#include "mic_agent/wire_bursts.h"
#include "tests/fuzz/pieces.h"

enum { PID = 100, CPUS = 4, BASE = 0x10000000, MAPPED_SIZE = 1 << 20, ROUND_NS = 100000000 };
enum { KNC_SIGNATURE = 0xb11, SAMPLED_BYTES = 160 };

static GPtrArray *script; /* of lines, as words */
static FILE *log_file;
static uint64_t now_ns = ROUND_NS;
static unsigned event_count, next_slot = 1;
static uint64_t last_address;

static const char *setting(const char *name, const char *otherwise)
{
    for (guint i = 0; i < script->len; i++) {
        char **words = script->pdata[i];
        if (strcmp(words[0], name) == 0)
            return words[1] ?: "";
    }
    return otherwise;
}

static void say(enum wire_type type, const void *head, size_t head_size, const void *tail,
                size_t tail_size)
{
    fwrite(&(struct wire_header){type, head_size + tail_size}, sizeof(struct wire_header), 1,
           stdout);
    fwrite(head, 1, head_size, stdout);
    fwrite(tail, 1, tail_size, stdout);
    if (log_file) {
        piece_write(log_file, type, head, head_size);
        fwrite(tail, 1, tail_size, log_file);
    }
}

#define SAY_WITH(type, text, name, ...)                                                            \
    say(type, &(struct name){__VA_ARGS__}, sizeof(struct name), text, strlen(text))
#define SAY(type, name, ...) SAY_WITH(type, "", name, __VA_ARGS__)

static const char *system_file(const char *path)
{
    static const char *const files[][2] = {{"*/cpu/online", "0-3\n"},
                                           {"*/cpu[01]/*/core_id", "0\n"},
                                           {"*/core_id", "1\n"},
                                           {"*/physical_package_id", "0\n"},
                                           {"*/cpu[01]/*/thread_siblings", "3\n"},
                                           {"*/thread_siblings", "c\n"},
                                           {"*/core_siblings", "f\n"},
                                           {"*/index0/level", "1\n"},
                                           {"*/index0/type", "Data\n"},
                                           {"*/index0/size", "32K\n"},
                                           {"*/index0/shared_cpu_map", "3\n"},
                                           {"/etc/machine-id", "0123\n"}};
    for (size_t i = 0; i < G_N_ELEMENTS(files); i++)
        if (fnmatch(files[i][0], path, 0) == 0)
            return files[i][1];
    return NULL;
}

static void send_file(const char *path)
{
    const char *text = system_file(path);
    g_autoptr(GBytes) content = text ? g_bytes_new(text, strlen(text)) : NULL;
    for (guint i = 0; i < script->len; i++) {
        char **words = script->pdata[i];
        if ((strcmp(words[0], "file") == 0 || strcmp(words[0], "program") == 0) &&
            fnmatch(words[1], path, 0) == 0) {
            g_bytes_unref(content);
            content = file_map(words[2], NULL);
        }
    }
    if (content)
        say(WIRE_CHUNK, "", 0, g_bytes_get_data(content, NULL), g_bytes_get_size(content));
    SAY(WIRE_FETCHED, wire_number, content ? 0 : ENOENT);
}

/* Answers one message. Returns its type, or 0 at the end. */
static enum wire_type answer(void)
{
    struct wire_header header;
    struct wire_counter counter;
    fflush(stdout);
    if (fread(&header, sizeof header, 1, stdin) != 1)
        return 0;
    g_autofree char *body = g_malloc0(header.size + 1);
    if (fread(body, 1, header.size, stdin) != header.size)
        return 0;
    if (header.type == WIRE_FETCH) {
        send_file(body + sizeof(struct wire_fetch));
    } else if (header.type == WIRE_COUNTER) {
        memcpy(&counter, body, sizeof counter);
        event_count = MAX((int)event_count, counter.event + 1);
    } else if (header.type == WIRE_REHEARSE) {
        SAY(WIRE_BURST, wire_burst, .outcome = WIRE_OUTCOME_READ);
    } else if (header.type <= WIRE_MODEL && header.type != WIRE_APPEND) {
        SAY(WIRE_ANSWER, wire_number, 0);
    }
    return header.type;
}

static bool answer_until(enum wire_type wanted)
{
    enum wire_type type;
    while ((type = answer()) && type != wanted)
        continue;
    return type;
}

static void add_operation(GByteArray *packed, uint8_t operation, uint64_t operand)
{
    g_byte_array_append(packed, &operation, 1);
    bytes_add_number(packed, operand);
}

/* Of one thread, with the events in turn. */
static void send_samples(int tid, const uint64_t *offsets, unsigned count)
{
    g_autoptr(GByteArray) packed = g_byte_array_new();
    add_operation(packed, PACKING_THREAD, PID);
    bytes_add_number(packed, (uint32_t)tid);
    add_operation(packed, PACKING_TIME, varint_fold(now_ns));
    add_operation(packed, PACKING_PERIOD, 1000);
    for (unsigned i = 0; i < count; i++, next_slot = (next_slot + 1) % PACKING_SLOTS) {
        add_operation(packed, PACKING_ADDRESS, varint_fold(BASE + offsets[i] - last_address));
        last_address = BASE + offsets[i];
        for (unsigned k = 0; k < (count > 1 ? 2 : 1); k++) {
            uint32_t word = next_slot << PACKING_SLOT_SHIFT | 1 << PACKING_STEP_SHIFT |
                            k * i % event_count << PACKING_EVENT_SHIFT;
            g_byte_array_append(packed, (const uint8_t *)&word, PACKING_SAMPLE_SIZE);
        }
    }
    say(WIRE_SAMPLES, &(struct wire_number){tid % CPUS}, sizeof(struct wire_number), packed->data,
        packed->len);
}

static void send_map(const char *path, int32_t handle)
{
    SAY_WITH(WIRE_MAP, path, wire_map, now_ns++, BASE, MAPPED_SIZE, 0, PID, handle);
}

static void end_round(void)
{
    SAY(WIRE_ROUND, wire_round, now_ns);
    now_ns += ROUND_NS;
}

static GArray *first_instructions(const char *path)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    AUTO(image) *image = image_open((GBytes *[IMAGE_PART_COUNT]){bytes}, NULL);
    GArray *offsets = g_array_new(false, false, sizeof(uint64_t));
    for (uint64_t offset = 0, address, left = SAMPLED_BYTES;
         left && offset < g_bytes_get_size(bytes); offset++) {
        const struct function *function = image_address_of_offset(image, offset, &address)
                                              ? image_function_at(image, address)
                                              : NULL;
        int64_t index = function ? code_find(code_of(image, function), address) : -1;
        if (index >= 0 && code_of(image, function)->insns[index].address == address)
            g_array_append_val(offsets, offset);
        left -= function != NULL;
    }
    return offsets;
}

static void play_program(char **words)
{
    g_autoptr(GArray) offsets = first_instructions(words[2]);
    SAY(WIRE_NAME, wire_name, now_ns, PID, PID, "app", true);
    send_map(words[1], 1);
    for (int tid = PID; tid < PID + 3; tid++) {
        if (tid > PID)
            SAY(WIRE_FORK, wire_fork, now_ns, PID, tid, PID, PID);
        send_samples(tid, (const uint64_t *)offsets->data, offsets->len);
        end_round();
        if (tid == PID)
            answer_until(WIRE_FETCH);
    }
    SAY(WIRE_EXIT, wire_exit, now_ns, PID, PID + 1);
}

static void play_counts(void)
{
    SAY(WIRE_NAME, wire_name, now_ns, PID, PID, "app");
    SAY(WIRE_LATE, wire_late, 1000, PID + 1);
    SAY_WITH(WIRE_STREAM, "output\n", wire_number, STDOUT_FILENO);
    SAY(WIRE_TAKEN, wire_taken, STDIN_FILENO, WIRE_NONE);
    for (int event = WIRE_NONE; event < (int)event_count; event++)
        for (int cpu = 0; cpu < CPUS; cpu++)
            SAY(WIRE_TOTAL, wire_total, 9000000, now_ns, now_ns / 2, event, cpu, PID + cpu);
    if (!setting("program", NULL))
        SAY(WIRE_INTERVAL, wire_round, now_ns);
}

static void play_sundries(void)
{
    SAY(WIRE_LOSS, wire_loss, 3, 1, 0, true);
    SAY_WITH(WIRE_OBSTACLE, "/app", wire_obstacle, WIRE_OBSTACLE_INSTRUCTION);
    struct shape shape = {0};
    struct shape_trail trail = {0};
    for (uint64_t i = 0; i < 100; i++)
        shape_add(&shape, &trail,
                  &(struct shape_execution){.addresses = {i << 12, i << 13, i, i << 20},
                                            .mask = 15,
                                            .lanes = 4,
                                            .element_size = 8});
    uint64_t gather = BASE + 0x100a; /* in spmv.mic */
    say(WIRE_SHAPE, &(struct wire_shape){now_ns, gather, PID, PID, 1}, sizeof(struct wire_shape),
        &shape, sizeof shape);
}

static void log_burst(void)
{
    struct wire_burst burst = {
        1000, now_ns, now_ns + 1000, 64, .outcome = WIRE_OUTCOME_READ, .tid = PID, .count = 2};
    struct wire_vector vectors[2] = {{BASE, 0, {1, [4] = 99}}, {BASE, 0, {7}}};
    memset(vectors[0].mask, UINT8_MAX, sizeof vectors[0].mask);
    piece_write(log_file, WIRE_BURST, &burst, sizeof burst);
    fwrite(vectors, sizeof vectors, 1, log_file);
    end_round();
}

static bool has_host_left(uint64_t step)
{
    return step % 64 == 0 && poll(&(struct pollfd){STDIN_FILENO, POLLRDHUP, 0}, 1, 0);
}

static void play_many(char **words, uint64_t count)
{
    static const char padding[WIRE_MESSAGE_LIMIT - sizeof(struct wire_map)];
    for (uint64_t i = 0; i < count && !has_host_left(i); i++) {
        if (strcmp(words[0], "padding") == 0) {
            say(WIRE_MAP, &(struct wire_map){.pid = PID}, sizeof(struct wire_map), padding,
                sizeof padding);
            continue;
        }
        if (strcmp(words[0], "totals") == 0) {
            SAY(WIRE_TOTAL, wire_total, 1, 1, 1, 0, i % CPUS, i / CPUS + 1);
            continue;
        }
        bool is_new = strcmp(words[0], "files") == 0;
        send_map(is_new ? "/file" : words[1], is_new ? (int32_t)i : 2);
        if (is_new || i == 0)
            send_samples(PID, &(uint64_t){0x1000}, 1);
    }
}

static void play(char **words)
{
    if (strcmp(words[0], "program") == 0)
        play_program(words);
    else if (g_strv_contains((const char *[]){"map", "files", "padding", "totals", NULL}, words[0]))
        play_many(words, strtoull(words[g_strv_length(words) - 1], NULL, 0));
    else if (strcmp(words[0], "thread") == 0)
        send_samples((int)strtol(words[1], NULL, 0), &(uint64_t){0x1000}, 1);
    else if (strcmp(words[0], "exit") == 0)
        SAY(WIRE_EXIT, wire_exit, now_ns, PID, (int)strtol(words[1], NULL, 0));
    else if (strcmp(words[0], "message") == 0)
        fwrite(&(struct wire_header){WIRE_SAMPLES, strtoul(words[1], NULL, 0)},
               sizeof(struct wire_header), 1, stdout);
    else if (strcmp(words[0], "origins") == 0)
        say(WIRE_ORIGINS, "", 0, words[1], strlen(words[1]));
    else if (strcmp(words[0], "counts") == 0)
        play_counts();
    else if (strcmp(words[0], "sundries") == 0)
        play_sundries();
    else if (strcmp(words[0], "burst") == 0)
        log_burst();
}

/* The command's last word marks the shell's lines. The agent's bytes are read and dropped. */
static bool greet(const char *command)
{
    const char *mark = strrchr(command, ' ') + 1;
    printf("\n%s %s\n", mark, setting("machine", "x86_64 /tmp"));
    fflush(stdout);
    char size[32];
    if (!fgets(size, sizeof size, stdin))
        return false;
    printf("%s\n", mark);
    fflush(stdout);
    for (long left = strtol(size, NULL, 10); left > 0; left--)
        getchar();

    struct wire_hello hello = {.release = "6.1",
                               .machine = "x86_64",
                               .cpu_signature = setting("card", NULL) ? KNC_SIGNATURE : 0,
                               .descriptor_limit = 1024,
                               .locked_limit = 1 << 16};
    memcpy(hello.cpu_vendor, "GenuineIntel", sizeof hello.cpu_vendor);
    g_strlcpy(hello.node, setting("node", "far"), sizeof hello.node);
    fputs(WIRE_GREETING, stdout);
    say(WIRE_HELLO, &hello, sizeof hello, "", 0);
    return true;
}

int main(int argc, char **argv)
{
    g_autofree char *text = NULL;
    if (argc != 4 || !g_file_get_contents(argv[1], &text, NULL, NULL))
        return 2;
    script = g_ptr_array_new();
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines, **words; *line; line++)
        if (g_shell_parse_argv(*line, NULL, &words, NULL))
            g_ptr_array_add(script, words);
    log_file = setting("log", NULL) ? fopen(setting("log", NULL), "a") : NULL;
    if (!greet(argv[3]) || !answer_until(WIRE_START))
        return 1;
    SAY(WIRE_STARTED, wire_started, UINT16_MAX, PID, true);
    for (guint i = 0; i < script->len; i++)
        play(script->pdata[i]);
    end_round();
    SAY(WIRE_DONE, wire_number, 0);
    answer_until(0);
    return 0;
}
