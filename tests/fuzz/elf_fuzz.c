/* Samples all over the code of a damaged ELF file, and reads that with the command of the byte
 * before it. The file is its own debug file and supplement too, if that byte's top bit is set. */
#include "host/binary/debug_files.h"
#include "host/binary/elf_file.h"
#include "host/binary/needs.h"
#include "host/import/staging.h"
#include "tests/fuzz/harness.h"

enum { PLACES = 24, SAMPLES_AT_A_PLACE = 4, HAS_PARTS = 0x80 };

static void add_samples(struct writer *writer, uint32_t image, const struct elf_file *file)
{
    const uint8_t *start = file->view.data;
    const struct section *text = elf_file_section(file, ".text");
    struct span code = text ? elf_file_contents(file, text) : file->view;
    for (uint64_t i = 0; i < PLACES * SAMPLES_AT_A_PLACE; i++) {
        uint64_t offset = code.data - start + code.size * (i % PLACES) / PLACES;
        writer_sample(writer, 0, &(struct sample){location_of(image, offset), i, 1000, 100, 1});
    }
}

static GBytes *capture_of(const struct elf_file *file, int parts)
{
    AUTO(run) *run = run_new();
    run->events[run->event_count++] = (struct run_event){"L2_DATA_READ_MISS_MEM_FILL", SOURCE_PMU,
                                                         .cause = CAUSE_READ, .sampled = true};
    topology_add_cpu(run->topology, 1, 0);
    AUTO(staging) *staging = staging_new(run, NULL);
    uint32_t image = writer_image(staging->writer, "/app");
    for (int part = 0; part < parts; part++) {
        writer_chunk(staging->writer, file->view.data, file->view.size);
        writer_part(staging->writer, image, part, lazy_bytes_view(file->content));
    }
    add_samples(staging->writer, image, file);
    AUTO(capture) *capture = staging_finish(staging, CAPTURE_OWN, NULL);
    return g_bytes_ref(capture->bytes);
}

/* What recording asks of a file. */
static void follow_links(GBytes *bytes)
{
    GBytes *parts[IMAGE_PART_COUNT] = {bytes};
    g_free(debug_build_id(bytes));
    for (enum image_part part = IMAGE_DEBUG; part < IMAGE_PART_COUNT; part++) {
        g_strfreev(debug_candidates(parts, part, "/app"));
        debug_matches(parts, part, harness_program("gcc.so"));
    }
    needs_free(needs_of_card_file("input"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!size)
        return 0;
    g_autoptr(GBytes) bytes = g_bytes_new(data + 1, size - 1);
    harness_run("gathers input", bytes);
    follow_links(bytes);
    AUTO(elf_file) *file = elf_file_try(bytes);
    g_autoptr(GBytes) capture =
        file ? capture_of(file, data[0] & HAS_PARTS ? IMAGE_PART_COUNT : 1) : NULL;
    if (capture)
        harness_read(data[0], capture, NULL, "");
    return 0;
}
