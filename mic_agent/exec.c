#include "mic_agent/exec.h"

#include "mic_agent/modelling.h"
#include "mic_agent/runtime.h"
#include "mic_agent/text.h"

/* A script with no #! line goes to the shell, as with execvp. argv[-1] is room for that. */
static long exec_file(char *file, char **argv, char **environment)
{
    static char shell[] = "/bin/sh";
    if (modelling_is_on())
        return modelling_exec(file, argv, environment);
    long error = SYS(execve, file, argv, environment);
    if (error == -ENOEXEC) {
        char start[8];
        sys_read_text(file, start, sizeof start);
        if (text_after(start, "\177ELF"))
            return error;
        argv[-1] = shell;
        argv[0] = file;
        SYS(execve, shell, argv - 1, environment);
    }
    return error;
}

static const char *search_path(char **environment)
{
    for (; *environment; environment++) {
        const char *value = text_after(*environment, "PATH=");
        if (value)
            return value;
    }
    return "/bin:/usr/bin";
}

long exec_command(char **argv, char **environment)
{
    if (!*argv[0] || text_past(argv[0], "/"))
        return exec_file(argv[0], argv, environment);

    long result = -ENOENT;
    for (const char *folder = search_path(environment);;) {
        size_t length = 0;
        while (folder[length] && folder[length] != ':')
            length++;
        struct path file = {0};
        path_add_bytes(&file, folder, length);
        path_add(&file, length ? "/" : "./");
        path_add(&file, argv[0]);

        long error = exec_file(file.text, argv, environment);
        if (error == -EACCES && SYS(access, file.text, 0) == 0)
            result = error;
        else if (error != -ENOENT && error != -ENOTDIR && error != -EACCES)
            return error;
        if (!folder[length])
            return result;
        folder += length + 1;
    }
}

static bool sets_the_same(const char *one, const char *other)
{
    for (; *one && *one == *other; one++, other++)
        if (*one == '=')
            return true;
    return false;
}

char **exec_environment(char **inherited, char **changes, size_t change_count)
{
    size_t count = 0;
    while (inherited[count])
        count++;
    char **result = sys_allocate((count + change_count + 1) * sizeof *result);
    memcpy(result, inherited, count * sizeof *result);
    for (char **change = changes; change < changes + change_count; change++) {
        char **entry = result;
        while (*entry && !sets_the_same(*entry, *change))
            entry++;
        *entry = *change;
    }
    return result;
}
