/* reload ROUNDS (LIBRARY PAGES)...: loads, runs and unloads each in turn, and prints where it was.
 */
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
    for (int round = atoi(argv[1]); round > 0; round--) {
        for (int i = 2; i + 1 < argc; i += 2) {
            void *library = dlopen(argv[i], RTLD_NOW);
            void (*run)(long) = library ? dlsym(library, "plugin_run") : NULL;
            if (!run)
                return 1;
            run(atol(argv[i + 1]));
            printf("%p\n", (void *)run);
            dlclose(library);
        }
    }
    return 0;
}
