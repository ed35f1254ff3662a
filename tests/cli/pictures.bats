#!/usr/bin/env bats
# The HTML and SVG files as files, and users' text in every format. tests/browser opens them.
# shellcheck disable=SC2154 # bats sets $stderr

load common
load pictures

# svg FILE EXPRESSION: what Python makes of `root`, the file parsed as XML.
svg() {
    python3 -c 'import sys, xml.etree.ElementTree as tree
root = tree.parse(sys.argv[1]).getroot()
texts = [e.text or "" for e in root.findall(".//{*}text")]
cells = {e.get("fill"): e.get("d") for e in root.findall(".//*[@id=\"cells\"]/*")}
print(eval(sys.argv[2]))' "$@"
}

# Fails if a file has a control character other than the newline, or a change of direction.
is_printable() {
    iconv -f UTF-8 -t UTF-8 "$1" >/dev/null
    equal "$(LC_ALL=C grep -acP '[\x00-\x09\x0b-\x1f\x7f]|\xc2[\x80-\x9f]|\xe2\x80\xae' "$1")" 0
}

@test "the page says what its figures are and what was lost, even where no script runs" {
    { card_run && echo "throttle 0"; } | make_capture micprof.data
    run -0 --separate-stderr micprof report -o report.html
    contains "$stderr" "throttled"
    while read -r sentence; do
        contains "$(sed "s/&apos;/'/g" report.html)" "<p>$sentence</p>"
    done < <(json '.headings[], .warnings[], (.findings[] | select(startswith("For ") | not))' report)
    contains "$(cat report.html)" "(PMU)"
    micprof report --format html 2>/dev/null | cmp - report.html
}

@test "a file's name chooses the format where the command has it, and --format overrules it" {
    card_run | make_capture micprof.data
    micprof report -o a.html --format csv
    micprof heatmap -o b.html --format text
    micprof heatmap -o c.SVG
    micprof report -o d.htm
    micprof report -o e.json.txt
    equal "$(head -qc 5 a.html b.html c.SVG d.htm e.json.txt)" "share./app<svg <!DOC./app"
    for format in csv json; do
        for command in report heatmap annotate gathers; do
            micprof "$command" -o "x.$format"
            micprof "$command" --format "$format" | cmp - "x.$format"
        done
    done
    micprof stat -e page-faults -o counts.json -- true
    equal "$(jq -r '.rows[0].name' counts.json)" page-faults
    refuses 2 "names a *.html file, which this command does not write" micprof heatmap -o f.html
    refuses 2 "names a *.png file" micprof heatmap -o f.png
    refuses 2 "names a *.svg file" micprof report -o f.svg
    equal "$(compgen -G 'f.*')" ""
    refuses 2 "text, csv, json, svg; not" micprof heatmap --format html
    refuses 2 "text, csv, json; not" micprof annotate --format html
    refuses 2 "leave out --by" micprof report --by thread -o report.html
    refuses 2 "would overwrite" micprof report --format html -o micprof.data
    refuses 1 "cannot write /dev/full" micprof report --format html -o /dev/full
    contains "$(script -qc 'micprof report --format html' /dev/null)" "add -o report.html"
}

@test "a figure has every cell, its axes, its scale and its source" {
    card_run | make_capture micprof.data
    for map in core time site; do
        micprof heatmap --by "$map" -o "$map.svg"
        equal "$(svg "$map.svg" 'sum(d.count("M") for d in cells.values())')" "$(json '.rows | length' heatmap --by "$map")"
        contains "$(svg "$map.svg" texts)" "L2_DATA_READ_MISS_MEM_FILL (PMU)"
    done
    contains "$(svg core.svg texts)" "'none', '0', '50,000', '100,000', '150,000', '200,000', 'fills for each hardware thread'"
    contains "$(svg time.svg texts)" "'0.9', 'seconds'"
    contains "$(svg time.svg texts)" "'230', '240', '*', '*', '*', 'thread, in order of id'"

    # The key to the sites outlasts the caption.
    contains "$(svg site.svg '[e.text for e in root.findall("{*}text")]')" "gather at 0x40100a, spmv.c:367"
    micprof heatmap --by site --tid 1100,1101 -o two.svg
    contains "$(svg two.svg texts)" "['110,000', '20,000', '110,000', '20,000', '1,000', '1100', '1101', 'thread'"

    # CPU 243, the last thread of the last core, is the busiest.
    equal "$(json '.rows | max_by(.value) | [.core, .thread, .value]' heatmap)" "[60,3,204000]"
    contains "$(svg core.svg 'list(cells.values())[-1]')" "M60 3h"
}

@test "a run with no samples, a table and many ranks all give a page and a figure" {
    printf '%s\n' "event cpu-clock 1000000" "total 0 1 0" | make_capture empty.data
    for rank in 0 1 2; do
        card_run "rank $rank 3 1" "host card$rank" | make_capture "r$rank.data"
    done
    for input in empty.data "r0.data r1.data r2.data" "$ROOT/tests/tables/founding.csv --binary $BINARIES/spmv.mic"; do
        read -ra words <<<"$input"
        micprof report "${words[@]}" -o report.html
        micprof heatmap "${words[@]}" --by site -o figure.svg
        heading=$(json '.headings[0]' report "${words[@]}")
        contains "$(cat report.html)" "$heading"
        contains "$(svg figure.svg '" ".join(texts)')" "$heading"
    done
}

@test "names, paths and source stay text on a terminal" {
    record_hostile
    cp micprof.data "./$HOSTILE.data"
    micprof record -q -e page-faults -c 1 -- "./$HOSTILE"
    for command in report "report --by "{insn,line,function,thread} annotate "heatmap --by site" \
        "gathers" "diff micprof.data.old micprof.data" "report --by rank ./*.data" "heatmap --by time ./*.data"; do
        # shellcheck disable=SC2086 # options and patterns
        micprof $command >output 2>&1
        is_printable output
        contains "$(cat output)" '\x1b[2J\x9b\u202e'
        NO_COLOR=1 script -qec "stty cols 200; micprof $command" /dev/null </dev/null | tr -d '\r' >screen
        is_printable screen
    done
    for command in record stat annotate; do
        micprof "$command" -e page-faults -- "./$HOSTILE" >output 2>&1 || [[ $command == annotate ]]
        is_printable output
        contains "$(cat output)" '\x1b[2J'
    done
}

@test "no CSV cell starts a formula, and none breaks its row" {
    record_hostile
    for command in "report --by "{site,function,thread} annotate "heatmap --by site" "diff micprof.data micprof.data"; do
        # shellcheck disable=SC2086 # some have options
        micprof $command --format csv >table.csv
        is_printable table.csv
        python3 -c 'import csv, re
rows = list(csv.reader(open("table.csv", encoding="utf-8"), strict=True))
assert len(rows) > 1 and len({len(row) for row in rows}) == 1
assert not [cell for row in rows for cell in row if re.match(r"\s*([=+@]|-\D)", cell)]'
    done
    contains "$(micprof report --by thread --format csv)" "\"'=<b id=x>"
}

@test "names, paths and source stay text in SVG, and outside the page's script" {
    record_hostile
    micprof heatmap --by site -o figure.svg
    is_printable figure.svg
    equal "$(svg figure.svg 'sorted({e.tag.split("}")[1] for e in root.iter()})')" "['g', 'path', 'rect', 'svg', 'text']"
    contains "$(svg figure.svg '" ".join(texts)')" '=<b id=x>&amp;"'\''\x1b[2J\x9b\u202e\uffff'
    micprof report -o report.html
    is_printable report.html
    equal "$(grep -o '</title>\|</script>\|<b id\|<img' report.html | xargs)" "</title> </script> </script> </script>"
}
