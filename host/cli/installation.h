/* Finds the files that come with micprof, wherever it was built or installed. */
#pragma once

/* The path of a file in lib/micprof. Free with g_free. */
char *installation_file(const char *name);
