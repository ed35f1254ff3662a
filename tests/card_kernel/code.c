#include "tests/card_kernel/code.h"

#include <elf.h>

static const uint64_t first_library = 0x7f3000000000, library_spacing = 0x40000000;
static const uint64_t kernel_code = 0xffffffff81000000;

static uint64_t page_of(uint64_t address)
{
    return address / CARD_PAGE * CARD_PAGE;
}

bool code_map(struct program *program, unsigned index)
{
    struct image *image = &g_array_index(program->images, struct image, index);
    image->is_mapped = true;
    g_autoptr(GMappedFile) file = g_mapped_file_new(image->path, false, NULL);
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    const Elf64_Ehdr *header = size ? (const void *)g_mapped_file_get_contents(file) : NULL;
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff + header->e_phnum * sizeof(Elf64_Phdr) > size)
        return false;

    image->bias = header->e_type == ET_DYN ? first_library + index * library_spacing : 0;
    image->entry = image->bias + header->e_entry;
    const Elf64_Phdr *segments = (const void *)((const char *)header + header->e_phoff);
    for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; segment++) {
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_X)) {
            image->start = image->bias + page_of(segment->p_vaddr);
            image->size = page_of(segment->p_vaddr % CARD_PAGE + segment->p_memsz + CARD_PAGE - 1);
            image->offset = page_of(segment->p_offset);
            return true;
        }
    }
    return false;
}

/* Each draw is independent, which is harder to pack than a program that stays in a loop. */
uint64_t code_address(const struct program *program, unsigned kind, int mode)
{
    if (mode == IN_KERNEL)
        return kernel_code + (uint64_t)(card_random() * CARD_PAGE);
    const GArray *spots = program->spots[kind] ?: program->other_spots;
    const struct image *images = (const void *)program->images->data;
    if (spots->len) {
        const struct spot *spot =
            &g_array_index(spots, struct spot, (int)(card_random() * spots->len));
        if (images[spot->image].is_mapped)
            return images[spot->image].bias + spot->address;
    }
    return images[0].entry;
}
