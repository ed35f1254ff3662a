/* ICC stores an 8-byte length, a name and the image in .rodata; GCC stores the bare image in a
 * section of its own. Stripping can remove what marks either, so the image is known by its own ELF
 * header, and measured by its own tables. */
#include "host/binary/offload.h"

#include <elf.h>
#include <string.h>

#include "host/binary/image.h"

#define GCC_FIRST_IMAGE_NAME "lib0000000000.so"

#define FIELD(bytes, type, field)                                                                  \
    number_at(bytes, offsetof(type, field), G_SIZEOF_MEMBER(type, field))

static uint64_t number_at(struct span bytes, size_t offset, size_t size)
{
    bytes = span_from(bytes, offset);
    return span_take(&bytes, size);
}

static bool is_linked_for(struct span elf, unsigned machine)
{
    uint64_t type = FIELD(elf, Elf64_Ehdr, e_type);
    return elf.size >= sizeof(Elf64_Ehdr) && memcmp(elf.data, ELFMAG, SELFMAG) == 0 &&
           elf.data[EI_CLASS] == ELFCLASS64 && elf.data[EI_DATA] == ELFDATA2LSB &&
           FIELD(elf, Elf64_Ehdr, e_machine) == machine && (type == ET_EXEC || type == ET_DYN);
}

/* Where a part ends, as far as it is present. */
static size_t end_of(struct span elf, uint64_t offset, uint64_t size)
{
    size_t present = span_first(span_from(elf, offset), size).size;
    return present ? offset + present : 0;
}

/* 0 if nothing would be loaded: then the bytes only look like a header. */
static size_t end_of_segments(struct span elf)
{
    uint64_t table = FIELD(elf, Elf64_Ehdr, e_phoff), count = FIELD(elf, Elf64_Ehdr, e_phnum);
    if (count > IMAGE_SEGMENTS_MAX || FIELD(elf, Elf64_Ehdr, e_phentsize) != sizeof(Elf64_Phdr))
        return 0;
    size_t end = MAX(sizeof(Elf64_Ehdr), end_of(elf, table, count * sizeof(Elf64_Phdr)));
    bool loads = false;
    for (uint64_t i = 0; i < count; i++) {
        struct span entry = span_from(span_from(elf, table), i * sizeof(Elf64_Phdr));
        size_t own =
            end_of(elf, FIELD(entry, Elf64_Phdr, p_offset), FIELD(entry, Elf64_Phdr, p_filesz));
        loads = loads || (own && FIELD(entry, Elf64_Phdr, p_type) == PT_LOAD);
        end = MAX(end, own);
    }
    return loads ? end : 0;
}

/* Intel's linker puts the symbols after the table. */
static size_t end_of_sections(struct span elf)
{
    uint64_t table = FIELD(elf, Elf64_Ehdr, e_shoff), count = FIELD(elf, Elf64_Ehdr, e_shnum);
    size_t end = end_of(elf, table, count * sizeof(Elf64_Shdr));
    for (uint64_t i = 0; i < count; i++) {
        struct span entry = span_from(span_from(elf, table), i * sizeof(Elf64_Shdr));
        size_t own =
            end_of(elf, FIELD(entry, Elf64_Shdr, sh_offset), FIELD(entry, Elf64_Shdr, sh_size));
        if (FIELD(entry, Elf64_Shdr, sh_type) != SHT_NOBITS)
            end = MAX(end, own);
    }
    return end;
}

/* The last byte of ICC's length is 0, which marks where the name begins. */
static const char *name_before(struct span host, struct span elf)
{
    size_t start = elf.data - host.data;
    const uint8_t *zero = host.data[start - 1] ? NULL : memrchr(host.data, 0, start - 1);
    size_t name = zero ? zero + 1 - host.data : 0;
    if (name < sizeof(uint64_t) || !host.data[name])
        return NULL;
    uint64_t length = number_at(host, name - sizeof length, sizeof length);
    return length >= elf.size && length <= host.size - start ? (const char *)zero + 1 : NULL;
}

struct offload_image offload_find(const uint8_t *data, size_t size)
{
    struct span host = {data, size};
    if (!is_linked_for(host, EM_X86_64))
        return (struct offload_image){0};
    for (struct span rest = span_from(host, 1); rest.size; rest = span_from(rest, 1)) {
        const uint8_t *magic = memmem(rest.data, rest.size, ELFMAG, SELFMAG);
        if (!magic)
            break;
        rest = span_from(rest, magic - rest.data);
        size_t loaded = is_linked_for(rest, EM_K10M) ? end_of_segments(rest) : 0;
        if (loaded) {
            size_t described = end_of_sections(rest);
            struct span elf = span_first(rest, MAX(loaded, described));
            return (struct offload_image){elf, name_before(host, elf)};
        }
    }
    return (struct offload_image){0};
}

static struct offload_image find_in(GBytes *host)
{
    return offload_find(g_bytes_get_data(host, NULL), g_bytes_get_size(host));
}

GBytes *offload_extract(GBytes *host)
{
    struct span elf = find_in(host).elf;
    return elf.size ? g_bytes_new(elf.data, elf.size) : NULL;
}

bool offload_is_named(GBytes *host, const char *file_name)
{
    struct offload_image image = find_in(host);
    if (!image.name)
        return image.elf.size && strcmp(file_name, GCC_FIRST_IMAGE_NAME) == 0;
    const char *mark = strrchr(image.name, '?'); /* ICC 15 writes PROGRAM?TEMPORARY */
    return strcmp(file_name, image.name) == 0 || (mark && strcmp(file_name, mark + 1) == 0);
}
