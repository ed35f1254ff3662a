/* Takes pieces for all that an agent says, from its hello on, to the command of the first byte. */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "host/capture/capture.h"
#include "host/record/output.h"
#include "host/record/remote.h"
#include "tests/fuzz/harness.h"
#include "tests/fuzz/pieces.h"

/* The linker puts these in place of the functions of the same name. */
__typeof__(remote_connect) __wrap_remote_connect;
__typeof__(output_create) __wrap_output_create;

static struct cursor speech;
static int capture_file;

/* All has been read already, and the link has ended. */
struct channel *__wrap_remote_connect(const struct endpoint *endpoint,
                                      const struct signals *signals, char **machine, char **scratch,
                                      G_GNUC_UNUSED GError **error)
{
    GByteArray *inbox = g_byte_array_new();
    g_byte_array_append(inbox, (const uint8_t *)WIRE_GREETING, strlen(WIRE_GREETING));
    uint8_t type;
    for (struct cursor body; piece_next(&speech, &type, &body);) {
        struct wire_header header = {type, cursor_left(&body)};
        if (type != PIECE_BARE)
            g_byte_array_append(inbox, (const uint8_t *)&header, sizeof header);
        g_byte_array_append(inbox, body.at, cursor_left(&body));
    }
    *machine = g_strdup("x86_64");
    *scratch = NULL;
    struct channel channel = {.signals = signals,
                              .name = g_strdup(endpoint->destination),
                              .inbox = inbox,
                              .fd = open("/dev/null", O_RDONLY),
                              .complaints = -1,
                              .outbox = g_byte_array_new()};
    channel.input = channel.fd;
    return g_memdup2(&channel, sizeof channel);
}

struct output *__wrap_output_create(const char *path, G_GNUC_UNUSED GError **error)
{
    struct output output = {.fd = dup(capture_file), .path = g_strdup(path)};
    return g_memdup2(&output, sizeof output);
}

/* Whatever the agent said, what was written of it is a capture. */
static void check_capture(void)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(capture_file, false, NULL);
    g_autoptr(GBytes) bytes = g_mapped_file_get_bytes(file);
    AUTO(capture) *capture = capture_parse(bytes, NULL);
    g_assert(capture || !g_bytes_get_size(bytes));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const lines[] = {
#include "tests/fuzz/stream_commands.inc"
    };
    if (!size)
        return 0;
    speech = cursor_over(data + 1, size - 1);
    capture_file = memfd_create("capture", 0);
    g_autofree char *line =
        g_strconcat(lines[data[0] % G_N_ELEMENTS(lines)], " --on far --rsh false -- app", NULL);
    harness_run(line, NULL);
    check_capture();
    close(capture_file);
    return 0;
}
