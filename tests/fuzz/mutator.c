/* libFuzzer's own changes mostly move bytes, which breaks every offset after them, and they seldom
 * make a large number. These keep the layout, and come several at once since a run is dear. */
#include "host/base/bytes.h"
#include "mic_agent/varint.h"
#include "tests/fuzz/harness.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);

enum { MOST_CHANGES = 6, WINDOW = 32 };
enum change { ANY, IN_WINDOW, FIXED_NUMBER, LEB128_NUMBER, COMMAND, CHANGE_COUNT };

/* Next to a power of two, or to its negation. */
static uint64_t edge_number(unsigned *seed)
{
    static const int shifts[] = {0, 0, 1, 4, 8, 13, 16, 22, 31, 32, 40, 47, 53, 62, 63};
    uint64_t number = (1ULL << shifts[rand_r(seed) % G_N_ELEMENTS(shifts)]) + rand_r(seed) % 3 - 1;
    return rand_r(seed) % 4 ? number : -number;
}

static size_t replace_leb128(uint8_t *data, size_t size, size_t room, size_t at, uint64_t number)
{
    uint8_t bytes[VARINT_LIMIT];
    size_t length = varint_put(bytes, number) - bytes;
    struct cursor rest = cursor_over(data + at, size - at);
    cursor_number(&rest);
    if (at + length + cursor_left(&rest) > room)
        return size;
    memmove(data + at + length, rest.at, cursor_left(&rest));
    memcpy(data + at, bytes, length);
    return at + length + cursor_left(&rest);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed)
{
    enum change change = rand_r(&seed) % CHANGE_COUNT;
    if (change == ANY || size <= WINDOW)
        return LLVMFuzzerMutate(data, size, room);
    for (int left = 1 + rand_r(&seed) % MOST_CHANGES; left && size > WINDOW; left--) {
        size_t at = 1 + rand_r(&seed) % (size - WINDOW);
        uint64_t number = edge_number(&seed);
        if (change == IN_WINDOW)
            LLVMFuzzerMutate(data + at, WINDOW, WINDOW);
        else if (change == FIXED_NUMBER)
            memcpy(data + at, &number, 1 << rand_r(&seed) % 4);
        else if (change == LEB128_NUMBER)
            size = replace_leb128(data, size, room, at, number);
        else
            data[0] = rand_r(&seed);
    }
    return size;
}
