# A program that waits to be told, for the tests of a recording that is under way.

# app: touches 500 pages in `first`, and 2,000 in `second` once it has echoed a line of input.
make_app() {
    printf '%s\n' '#include <stdio.h>' 'static _Alignas(4096) volatile char a[500 << 12], b[2000 << 12];' \
        'void first(void) { for (int i = 0; i < 500; i++) a[i << 12] = 1; }' \
        'void second(void) { for (int i = 0; i < 2000; i++) b[i << 12] = 1; }' \
        'int main(void) { char line[99]; first();' \
        '    for (int n = 0; fgets(line, 99, stdin); n++) { second();' \
        '        for (int i = 0; i < 100; i++) fprintf(i % 2 ? stdout : stderr, "out %d %s", i, line); }' \
        '    return 7; }' >app.c
    gcc -g app.c -o app
}
