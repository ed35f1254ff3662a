/* Finds the files that come with micprof, wherever it was built or installed. */
#pragma once

/* The path of a file in lib/micprof. Free with g_free. */
char *installation_file(const char *name);

/* Sets LC_CTYPE to C.UTF-8. CentOS 7 has no such locale, so the relocatable archive carries one. */
void installation_use_utf8(void);
