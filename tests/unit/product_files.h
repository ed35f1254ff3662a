/* Opens the programs that `make` builds for the card. */
#pragma once

#include "tests/unit/binary_fixtures.h"

#include <Zydis/Zydis.h>

#include "host/base/file.h"
#include "host/binary/elf_file.h"

static inline struct elf_file *product_open(const char *name)
{
    g_autofree char *path = g_build_filename(g_getenv("MICPROF_BUILD"), "lib/micprof", name, NULL);
    g_autoptr(GBytes) bytes = file_map(path, NULL);
    struct elf_file *product = elf_file_try(bytes);
    assert_non_null(product);
    return product;
}

static inline ZydisDecoder knc_decoder(void)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_KNC, true);
    return decoder;
}
