#!/usr/bin/env bats
# Bash completion.

load ../cli/common
load ../cli/terminal

# offers WORD...: what Tab offers at the end of the last, with the words split as bash splits them.
offers() {
    # shellcheck disable=SC2016 # the inner shell expands them
    HOME=$PWD bash -uc 'source "$0"
        COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
        _micprof "$1" "${COMP_WORDS[-1]#[=:]}"
        echo "${COMPREPLY[*]}"' "$ROOT/packaging/completion.bash" "$@"
}

@test "it offers commands, kernels, and exactly the options that each command has" {
    equal "$(offers micprof re)" "record report"
    equal "$(offers micprof help doc)" doctor
    equal "$(offers micprof-kernel --threads 2 sp)" "spmv sparse"
    for command in $(offers micprof ''); do
        equal "$(offers micprof "$command" -- | tr ' ' '\n' | sort)" \
            "$(micprof "$command" --usage | grep -oE '\[--[-a-z]+' | tr -d '[' | sort)"
    done
    contains " $(offers micprof record -) " " -F --freq "
}

@test "it offers each command's own choices" {
    equal "$(offers micprof heatmap --by '')" "core time site"
    equal "$(offers micprof report --by = c)" "cpu core"
    equal "$(offers micprof stat --by =)" "run thread cpu core"
    equal "$(offers micprof report --format h)" html
    equal "$(offers micprof heatmap --format '')" "text csv json svg"
    equal "$(offers micprof events --pmu '')" knc
    equal "$(offers micprof-kernel gather --isa '')" "scalar avx2 avx512"
    equal "$(offers micprof report --top '')$(offers micprof record -c '')$(offers micprof-kernel --size '')" ""
}

@test "it offers groups, metrics, and the events of the target, which it never contacts" {
    shell_that 'touch contacted'
    equal "$(offers micprof stat --group misses,b)" "misses,branches misses,bandwidth"
    equal "$(offers micprof stat --metric cpi_c)" cpi_core
    equal "$(offers micprof record -e cpu-clock,page-f)" cpu-clock,page-faults
    equal "$(offers micprof record --on far --rsh ./rsh -e vpu_e)" VPU_ELEMENTS_ACTIVE
    equal "$(offers micprof record --on = model : cores = 4 --event VPU)" ""
    equal "$(offers micprof record --on model --event SNP)" SNP_HITM_L2
    equal "$(offers micprof events --pmu knc VPU_E)" VPU_ELEMENTS_ACTIVE
    [[ ! -e contacted ]]
}

@test "it offers targets, and the model's settings" {
    mkdir .ssh
    printf 'Host far-one far-two\nHost far-*\n' >.ssh/config
    equal "$(offers micprof doctor --on far-)" "far-one far-two"
    equal "$(offers micprof record --on model : pl)" placement=
    equal "$(offers micprof record --on model : cores = 4,pre)" 4,prefetch=
    equal "$(offers micprof record --on model : placement = c)" compact
}

@test "it offers files, folders and programs, and leaves a command's options alone" {
    mkdir run.d
    touch 'run one.data'
    equal "$(offers micprof report run\ )" "run one.data"
    equal "$(offers micprof report --source-dir run)" run.d
    equal "$(offers micprof record --output = run\ )" "run one.data"
    equal "$(offers micprof record -q -- micprof-k | xargs -n 1 | sort -u)" micprof-kernel
    equal "$(offers micprof record -c 1 micprof-kernel --o)" ""
    equal "$(offers micprof stat -- cat run\ )" "run one.data"
}

@test "Tab completes a line in a real bash" {
    touch 'two words.data'
    terminal resize-window -x 500
    enter "source '$ROOT/packaging/completion.bash'; echo ready \$?"
    eventually screen_has 'ready 0'
    terminal send-keys 'micprof rec' Tab '--on=model:pla' Tab sc Tab '--gro' Tab pref Tab '-o tw' Tab
    eventually screen_has 'micprof record --on=model:placement=scatter --group prefetch -o two\\ words.data'
}
