# Turns the text of --help, with each paragraph on one line, into scdoc's markup.

function plain(text) {
    gsub(/[\\*_]/, "\\\\&", text)
    return text ~ /^[-.:;#|[]/ ? "\\" text : text
}

# What stands in backquotes is bold.
function prose(text) {
    text = plain(text)
    gsub(/`/, "*", text)
    return text
}

function enter(name) {
    if (name != section)
        printf "\n# %s\n", name
    section = name
}

function define(term, meaning) {
    printf "\n%s\n\t%s\n", term, prose(meaning)
}

is_example && /^  / {
    gsub(/\\/, "&&")
    print substr($0, 3)
    next
}
is_example {
    print "```"
    is_example = 0
}
/^$/ { next }

/^(Usage|  or): / {
    enter("SYNOPSIS")
    sub(/^[^:]*: +/, "")
    match($0, /^[-a-z ]*[a-z]/)
    printf "\n*%s*%s\n", substr($0, 1, RLENGTH), plain(substr($0, RLENGTH + 1))
    next
}
/^Examples:$/ {
    enter("EXAMPLES")
    print "\n```"
    is_example = 1
    next
}
/^Exit status: / {
    enter("EXIT STATUS")
    sub(/^Exit status: /, "")
    print "\n" prose($0)
    next
}

# A heading belongs to the section of the entry after it.
/^ [^ ].*:$/ {
    heading = "\n## " plain(substr($0, 2, length($0) - 2)) "\n"
    next
}
/^ +-/ {
    enter("OPTIONS")
    printf "%s", heading
    heading = ""
    sub(/^ +/, "")
    match($0, /^(-., )?--[-a-z0-9]+/)
    term = "*" substr($0, 1, RLENGTH) "*"
    $0 = substr($0, RLENGTH + 1)
    if (match($0, /^=('[^']*'|[^ ]*)/)) {
        term = term "=_" plain(substr($0, 2, RLENGTH - 1)) "_"
        $0 = substr($0, RLENGTH + 1)
    }
    sub(/^ +/, "")
    define(term, $0)
    next
}
/^  [a-z]/ {
    printf "%s", heading
    heading = ""
    term = "*" $1 "*"
    sub(/^ +[^ ]+ +/, "")
    define(term, $0)
    next
}
{
    enter(section == "SYNOPSIS" || section == "DESCRIPTION" ? "DESCRIPTION" : "NOTES")
    print "\n" prose($0)
}

END {
    if (is_example)
        print "```"
}
