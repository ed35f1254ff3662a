#!/usr/bin/env bash
# Calibrates this machine twice, and checks the time, the steps and the agreement. Run it on an idle
# machine. It stores nothing in the user's home. Usage: tests/bench/calibrate.sh [BUILD]
# shellcheck source=tests/bench/scratch.bash
source "$(dirname "$0")/scratch.bash"
export XDG_DATA_HOME=$PWD

for run in 1 2; do
    start=$EPOCHREALTIME
    micprof calibrate --format json |
        jq --argjson start "$start" --arg run $run '. + {seconds: (now - $start), $run}' >$run.json
done

# Each figure must lie within the larger of the two spreads from the other.
jq -rs 'def check(holds; text): (if holds then "ok      " else "FAILED  " end) + text;
    def times: [.rows[] | select(.kind == "time")];
    (.[] | .run as $run
        | check(.seconds < 30; "run \($run) took \(.seconds * 10 | round / 10) s"),
          (.rows[] | select(.kind == "step") | check(.verdict == "right";
            "run \($run): \(.level) has \(.bytes / 1024) KiB, and the latency steps at "
            + "\((.below_bytes // 0) / 1024) to \((.above_bytes // 0) / 1024) KiB"))),
    (map(times) | transpose | map({a: .[0], b: .[1]}
            | .agrees = ((.a.ns - .b.ns | fabs) <= ([.a.spread_ns, .b.spread_ns] | max)))
        | check(all(.agrees); "\(map(select(.agrees)) | length) of \(length) times agree"),
          (.[] | select(.agrees | not)
            | "        \(.a.name) \(.a.level): \(.a.ns) ± \(.a.spread_ns), \(.b.ns) ± \(.b.spread_ns)"))
    ' 1.json 2.json | tee checks
! grep -q ^FAILED checks
