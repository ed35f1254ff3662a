#!/usr/bin/env bats
# shellcheck disable=SC2016 # other shells and jq expand those
load common

@test "on the model, misses rise at 32 KiB and at 512 KiB, where the plot marks the caches" {
    micprof sweep --on model --param footprint=8K,16K,64K,256K,1M --format json -o sweep.json \
        --metric l1_read_miss_ratio --metric l2_read_miss_ratio --plot knees.svg -- \
        "$MICPROF_BUILD/lib/micprof/gather-x86_64" --threads 1 --footprint '{footprint}' --passes 4
    jq -e 'def at($name): [.rows[] | select(.name == $name) | .value];
        (at("l1_read_miss_ratio") | .[1] < 1.2 * .[0] and .[2] > 3 * .[1])
        and (at("l2_read_miss_ratio") | .[3] < 1.5 * .[0] and .[4] > 5 * .[3])
        and .source == "model" and .rows[0].footprint == "8K" and .rows[0].footprint_bytes == 8192' sweep.json
    # On a logarithmic axis, 32K is midway between 16K and 64K, and 512K between 256K and 1M.
    python3 - <<'PYTHON'
from xml.dom import minidom
svg = minidom.parse("knees.svg")
panels = [g for g in svg.getElementsByTagName("g") if g.getAttribute("class") == "panel"]
assert len(panels) == 2
dots = [float(dot.getAttribute("cx")) for dot in panels[0].getElementsByTagName("circle")]
marks = [float(path.getAttribute("d")[1:].split()[0])
         for path in panels[0].getElementsByTagName("path") if path.getAttribute("class") == "mark"]
assert abs(marks[0] - (dots[1] + dots[2]) / 2) < 0.1 and abs(marks[1] - (dots[3] + dots[4]) / 2) < 0.1
assert all(text in svg.toxml() for text in ("L1 32 KiB", "L2 512 KiB", "not a measurement"))
PYTHON
}

@test "lists and ranges give every combination, in the command and its variables" {
    run -0 --separate-stderr micprof sweep -o table --param a=1K..4K,x --param b=0.5..1+0.5 \
        --env 'B={b}' -- sh -c 'echo {a}:$B{c}'
    equal "${lines[*]}" "1K:0.5{c} 1K:1{c} 2K:0.5{c} 2K:1{c} 4K:0.5{c} 4K:1{c} x:0.5{c} x:1{c}"
    run -0 --separate-stderr micprof sweep -o table --param n=1..10x1.5,../up,007 -- echo '{n}'
    equal "${lines[*]}" "1 2 3 5 8 ../up 007"
    run -0 --separate-stderr micprof sweep -o table --param 'n=1e3..2e3,1e+1..3e+1+1e+1,1..9*3' \
        --env n=own -- sh -c 'echo {n}${n}'
    equal "${lines[*]}" "1000own 2000own 10own 20own 30own 1own 3own 9own"
}

@test "a formula may use the parameter, and the rows have it under its name" {
    holds '[.rows[] | select(.name == "each")] | map(.pages) == [2000, 8000]
        and all(.value > 1 and .value < 1.1)' \
        sweep --param pages=2000,8000 --metric each=page-faults/pages -- faults 1 '{pages}' 0
}

@test "repeats give the median and the spread" {
    printf '%s\n' 1000 9000 2000 >pages
    holds '.rows[0] | .repeats == 3 and (.value - .min - 1000 | fabs) < 50
        and (.max - .value - 7000 | fabs) < 50 and (.deviation - 4359 | fabs) < 50' \
        sweep --param n=1 -r 3 -e page-faults --plot spread.svg -- \
        sh -c 'read count <pages; sed -i 1d pages; faults {n} $count 0'
    contains "$(cat spread.svg)" 'class="spread"'
}

@test "a failing point leaves the others, and fails the sweep" {
    run -1 micprof sweep --param n=0,5,0 -e page-faults --format json -o sweep.json -- sh -c 'exit {n}'
    contains "$output" "n=5 failed: the command exited with status 5"
    equal "$(jq -c '[.complete, (.rows[] | select(.name == "page-faults") | .value > 0)]' sweep.json)" \
        "[false,true,false,true]"
    run -1 micprof sweep --param program=no-such-program,true --param n=1,2 --format csv \
        -o sweep.csv -- '{program}' '{n}'
    equal "$(grep -c '^true,.,page-faults,.*exact' sweep.csv)" 2
    run -1 micprof sweep --param n=1,2,3 -- no-such-program '{n}'
    lacks "$output" "point 3"
}

@test "Ctrl-C keeps the finished points, even if the command swallows it" {
    micprof sweep --param n=0,30,31 --format json -o sweep.json --plot sweep.svg -- \
        python3 -c 'import signal, time
signal.signal(signal.SIGINT, lambda *_: exit(0))
open("began.{n}", "w")
time.sleep({n})' 3>&- &
    eventually test -e began.30
    kill -INT $!
    local status=0
    wait $! || status=$?
    equal "$status" 130
    equal "$(jq -c '[.complete, (.rows | map(.n) | unique)]' sweep.json)" "[false,[0]]"
    contains "$(cat sweep.svg)" "stopped after 1 of 3 points"
    [[ ! -e began.31 ]]
}

@test "values stay text in a plot" {
    micprof sweep --param 'word=<b>&,"it' --plot words.svg -o table -- true '{word}'
    python3 -c 'from xml.dom import minidom; minidom.parse("words.svg")'
    contains "$(cat words.svg)" "&lt;b&gt;&amp;"
    lacks "$(cat words.svg)" nan
}

@test "wrong usage is refused before anything runs" {
    local rest=(-- touch 'ran{n}')
    refuses 2 "give --param" micprof sweep "${rest[@]}"
    refuses 2 "{m} stands nowhere" micprof sweep --param m=1 "${rest[@]}"
    refuses 2 "no rising range" micprof sweep --param n=8..1 "${rest[@]}"
    refuses 2 "no rising range" micprof sweep --param n=0..8 "${rest[@]}"
    refuses 2 "up to 10,000 points" micprof sweep --param n=1..1e12+1 "${rest[@]}"
    refuses 2 "empty value" micprof sweep --param n=1,,2 "${rest[@]}"
    refuses 2 "name is taken" micprof sweep --param n=1 --param value=2 "${rest[@]}"
    refuses 2 "name is taken" micprof sweep --param n=1K --param n_bytes=2 "${rest[@]}"
    refuses 2 "name is taken" micprof sweep --param n_bytes=2 --param n=1K "${rest[@]}"
    refuses 2 "the same file" micprof sweep --param n=1 --plot out -o ./out "${rest[@]}"
    refuses 1 "cannot write no/plot.svg" micprof sweep --param n=1 --plot no/plot.svg "${rest[@]}"
    refuses 2 "only SVG" micprof sweep --param n=1 --plot plot.png "${rest[@]}"
    refuses 2 '${n} is left for a shell' micprof sweep --param n=1 -- sh -c 'touch ran${n}'
    run -2 micprof sweep --param n=1,2 --metric x=y "${rest[@]}"
    lacks "$output" "point 2"
    [[ ! -e ran1 ]]
}
