# Checks that includes run one way: down the table of folders in the first file, docs/internals.md.
function folder(path, parts) {
    split(path, parts, "/")
    return parts[1] == "host" ? "host/" parts[2] "/" : parts[1] "/"
}

function refuse(reason) {
    print FILENAME ":" FNR ": " reason
    failed = 1
}

NR == FNR {
    if (split($0, cells, "|") > 2)
        for (i = 2; i <= split(cells[2], names, "`"); i += 2)
            if (names[i] ~ /^host\//)
                depth[names[i]] = ++layers
    next
}

FNR == 1 {
    own = folder(FILENAME)
    if (own ~ /^host\// && !(own in depth))
        refuse(own " is not in the table of folders")
}

/^#include "host\// {
    split($0, quoted, "\"")
    used = folder(quoted[2])
    if (!(own in depth) || !(used in depth) || depth[used] < depth[own])
        refuse(own " may not include " used)
}

END { exit failed }
