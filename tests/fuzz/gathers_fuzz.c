/* Lists the gathers of a program whose code and constants are the input. */
#include <elf.h>

#include "host/gathers/gather_list.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { ADDRESS = 0x400000 };
    struct {
        Elf64_Ehdr file;
        Elf64_Phdr segment;
    } head = {{.e_ident = {ELFMAG0, 'E', 'L', 'F', ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
               .e_type = ET_EXEC,
               .e_machine = size % 2 ? EM_K10M : EM_X86_64,
               .e_version = EV_CURRENT,
               .e_phoff = sizeof head.file,
               .e_ehsize = sizeof head.file,
               .e_phentsize = sizeof head.segment,
               .e_phnum = 1},
              {PT_LOAD, PF_R | PF_X, sizeof head, ADDRESS, ADDRESS, size, size}};
    GByteArray *file = g_byte_array_append(g_byte_array_new(), (uint8_t *)&head, sizeof head);
    g_autoptr(GBytes) bytes = g_byte_array_free_to_bytes(g_byte_array_append(file, data, size));
    AUTO(image) *image = image_open((GBytes *[IMAGE_PART_COUNT]){bytes}, NULL);
    g_assert(image);
    table_free(gather_list_of_image(image, NULL, "fuzz"));
    return 0;
}
