# Bash completion for micprof and micprof-kernel. It asks the program for its commands, options and
# values, and never contacts a target. It needs bash 4.2, and nothing from bash-completion.

_micprof_help() {
    ARGP_HELP_FMT=rmargin=10000 "${program[@]}" --help 2>/dev/null | sed '/^Examples:/,$d'
}

_micprof_options() {
    _micprof_help | sed -nE 's/^ {2,6}((-[a-zA-Z]), |-\?, )?(--[-a-z0-9]+).*/\2 \3/p'
}

# The name that the help gives to an option's value, such as FILE. Nothing, if it takes none.
_micprof_value_name() {
    [[ $1 =~ ^--?[a-zA-Z][-a-z0-9]*$ ]] &&
        _micprof_help | sed -nE "s/^ {2,6}(-., )?($1, --[-a-z0-9]+|$1)=([^ ]+).*/\3/p"
}

# An option with a fixed set of values lists them when it is given a wrong one.
_micprof_choices() {
    "${program[@]}" "$1=?" --usage 2>&1 >/dev/null |
        sed -nE "s/.* $1 takes (one of )?([-a-z0-9, ]+)[;,] not .*/\2/; T; s/ or |, / /g
            /^a /!p"
}

_micprof_names() {
    "${program[0]}" "$@" --format csv 2>/dev/null | sed '1d; s/,.*//'
}

_micprof_events() {
    case $target in
    local) _micprof_names events ;;
    model*) _micprof_names events --on model ;;
    *) _micprof_names events --pmu knc ;;
    esac
}

# The help spells the model's settings as model[:KEY=VALUE|VALUE,...].
_micprof_model_settings() {
    _micprof_help | sed -nE 's/.*model\[:([^]]*)\].*/\1/p' | tr , '\n'
}

_micprof_targets() {
    if [[ $value =~ ^model.*[:,]([a-z]+)=[^,]*$ ]]; then
        _micprof_model_settings | sed -n "s/^${BASH_REMATCH[1]}=//p" | tr '|' ' '
    elif [[ $value == model:* ]]; then
        _micprof_model_settings | sed 's/=.*/=/'
    else
        echo local model
        compgen -A hostname
        sed -nE 's/^\s*host\s+([^*?!]+)$/\1/Ip' ~/.ssh/config 2>/dev/null
    fi
}

# Offers the words on the input that continue $current. After a comma, they continue the list.
_micprof_offer() {
    local word tail=${current##*,}
    while read -r word; do
        [[ ${word,,} != "${tail,,}"* ]] || COMPREPLY+=("${current%"$tail"}$word")
    done < <(tr -s ' \t' '\n' | grep .)
    [[ ${COMPREPLY[0]:-} != *= ]] || compopt -o nospace 2>/dev/null
}

_micprof_offer_paths() {
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -A "$1" -- "$current")
}

_micprof_offer_value() {
    case $1:$(_micprof_value_name "$1") in
    *:DIR) _micprof_offer_paths directory ;;
    *:FILE* | *:PATH) _micprof_offer_paths file ;;
    *:PID) _micprof_offer < <(cd /proc && compgen -G '[0-9]*') ;;
    *:TARGET) _micprof_offer < <(_micprof_targets) ;;
    *:EVENT) _micprof_offer < <(for target in local model card; do _micprof_events; done) ;;
    *:EVENT,*) _micprof_offer < <(_micprof_events) ;;
    --group:*)
        _micprof_offer < <("${program[0]}" events --pmu knc | sed -n '/^Groups/,$s/^  \([^ ]*\).*/\1/p')
        ;;
    --metric:*) _micprof_offer < <(_micprof_names stat --list) ;;
    --env:*) _micprof_offer < <(compgen -A export) ;;
    --rsh:*) _micprof_offer_paths command ;;
    --*) _micprof_offer < <(_micprof_choices "$1") ;;
    esac
}

# Sets $words to those after the command's name, up to the cursor. bash has split them at =, : and @.
_micprof_join_words() {
    local word last=''
    for word in "${COMP_WORDS[@]:${#program[@]}:COMP_CWORD + 1 - ${#program[@]}}"; do
        if [[ $last && ($word == [=:@] || $last == [=:@]) ]]; then
            words[${#words[@]} - 1]+=$word
        else
            words+=("$word")
        fi
        last=$word
    done
}

# Sets $option and $value if the cursor is at a value, $target, and $role once the options are over.
_micprof_scan() {
    local word
    for word in "${words[@]:0:${#words[@]} - 1}"; do
        if [[ $role ]]; then
            role=argument
        elif [[ $option || $word == --*=* ]]; then
            [[ ${option:-${word%%=*}} != --on ]] || target=${word#--on=}
            [[ ${option:-${word%%=*}} != --pmu ]] || target=card
            option=
        elif [[ $word == -- ]]; then
            role=operand
        elif [[ $word == -* ]]; then
            [[ -z $(_micprof_value_name "$word") ]] || option=$word
        elif [[ $runs_command ]]; then
            role=argument
        fi
    done
    value=${words[${#words[@]} - 1]}
    [[ $role$option || $value != --*=* ]] || option=${value%%=*} value=${value#*=}
}

_micprof() {
    local program=("${1/#\~\//$HOME/}") current=$2 words=()
    local option='' value='' target=local role='' runs_command=''
    COMPREPLY=()
    if [[ $1 != *-kernel ]] && ((COMP_CWORD > 1)); then
        program+=("${COMP_WORDS[1]}")
        [[ $(_micprof_help) != Usage:*'[--]'* ]] || runs_command=yes
    fi
    _micprof_join_words
    _micprof_scan

    if [[ $option ]]; then
        _micprof_offer_value "$option"
    elif [[ $current == -* && -z $role ]]; then
        _micprof_offer < <(_micprof_options)
    elif [[ ${program[1]:-help} == help ]]; then
        _micprof_offer < <(_micprof_help | sed -nE 's/^  ([a-z]+) .*/\1/p')
    elif [[ $runs_command && $role != argument ]]; then
        _micprof_offer_paths command
    elif [[ ${program[1]} == events ]]; then
        _micprof_offer < <(_micprof_events)
    else
        _micprof_offer_paths file
    fi
}

complete -F _micprof micprof micprof-kernel
