#include "host/binary/needs.h"

#include "host/base/file.h"
#include "host/binary/elf_file.h"

static struct span contents_of(const struct elf_file *file, uint32_t segment_type)
{
    const GElf_Phdr *segment = elf_file_segment(file, segment_type);
    return segment ? elf_file_at(file, segment->p_vaddr, segment->p_filesz) : (struct span){0};
}

struct needs *needs_of_card_file(const char *path)
{
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    AUTO(elf_file) *file = elf_file_try(bytes);
    if (!file || file->header.e_machine != EM_K10M)
        return NULL;

    struct span strings = span_terminated(
        elf_file_at(file, elf_file_dynamic(file, DT_STRTAB), elf_file_dynamic(file, DT_STRSZ)));
    g_autoptr(GStrvBuilder) libraries = g_strv_builder_new();
    struct span entries = contents_of(file, PT_DYNAMIC);
    for (uint64_t tag; (tag = span_take(&entries, 8)) != DT_NULL;) {
        const char *name = span_string(strings, span_take(&entries, 8));
        if (tag == DT_NEEDED && *name)
            g_strv_builder_add(libraries, name);
    }

    uint64_t folders = elf_file_dynamic(file, DT_RUNPATH) ?: elf_file_dynamic(file, DT_RPATH);
    struct needs *needs = g_new(struct needs, 1);
    const char *loader = span_string(span_terminated(contents_of(file, PT_INTERP)), 0);
    needs->loader = *loader ? g_strdup(loader) : NULL;
    needs->libraries = g_strv_builder_end(libraries);
    needs->folders = g_strsplit(folders ? span_string(strings, folders) : "", ":", -1);
    return needs;
}

void needs_free(struct needs *needs)
{
    if (!needs)
        return;
    g_free(needs->loader);
    g_strfreev(needs->libraries);
    g_strfreev(needs->folders);
    g_free(needs);
}
