# A terminal of 80 by 24 for each test, with an interactive shell. Load common first.

terminal() {
    tmux -u -S "$BATS_TEST_TMPDIR/socket" -f /dev/null "$@"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    LC_ALL=C.UTF-8 terminal new-session -d -x 80 -y 24 "HISTFILE= bash --norc" 3>&-
}

teardown() {
    terminal kill-server
}

enter() {
    terminal send-keys "$1" Enter
}

screen_has() {
    terminal capture-pane -p -S - | grep -q "$1"
}

scrolls_down_to() {
    [[ $(terminal display-message -p '#{scroll_region_lower}') == "$1" ]]
}
