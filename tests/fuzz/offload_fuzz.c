/* Seeks a card image in any bytes, and in the same bytes behind a host's and a card's header. */
#include <elf.h>
#include <string.h>

#include "host/binary/offload.h"
#include "tests/fuzz/harness.h"

static void check(const uint8_t *data, size_t size)
{
    struct offload_image image = offload_find(data, size);
    if (!image.elf.size) {
        g_assert(!image.name);
        return;
    }
    g_assert(image.elf.data > data && image.elf.size <= (size_t)(data + size - image.elf.data));
    g_assert(image.elf.size >= sizeof(Elf64_Ehdr) && memcmp(image.elf.data, ELFMAG, SELFMAG) == 0);
    g_assert(!image.name || (const uint8_t *)strchr(image.name, 0) + 1 == image.elf.data);
}

static void add_identity(GByteArray *file, uint16_t machine)
{
    Elf64_Ehdr header = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB},
                         .e_type = ET_EXEC,
                         .e_machine = machine};
    g_byte_array_append(file, (const uint8_t *)&header, offsetof(Elf64_Ehdr, e_version));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    check(data, size);

    size_t before = MIN(size, 16); /* room for a length and a name */
    g_autoptr(GByteArray) file = g_byte_array_new();
    add_identity(file, EM_X86_64);
    g_byte_array_append(file, data, before);
    add_identity(file, EM_K10M);
    g_byte_array_append(file, data + before, size - before);
    g_autofree uint8_t *exact = g_memdup2(file->data, file->len);
    check(exact, file->len);
    return 0;
}
