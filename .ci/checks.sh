# shellcheck shell=bash
# Sourced by the scripts that run a list of checks. Such a script sets `self` to its own path, and
# has a function `prepare` and a function check_NAME for each check.

# run_checks "ALL NAMES" [NAME...] [-- ARGUMENT...]
#
# Runs the checks named, or all, each with the arguments. It goes on past one that fails, lists the
# outcomes, and exits.
run_checks() {
    local all=$1 names=() outcomes=() status=0 name start outcome
    shift
    # Each gets a shell of its own, because `set -e` is off in a function whose status is tested.
    if [[ ${1:-} == --only ]]; then
        "check_$2" "${@:3}"
        exit
    fi

    while (($#)) && [[ $1 != -- ]]; do
        if [[ " $all " != *" $1 "* ]]; then
            echo "There is no check called $1. The checks are: $all" >&2
            exit 2
        fi
        names+=("$1")
        shift
    done
    ((${#names[@]})) || read -ra names <<<"$all"

    prepare
    for name in "${names[@]}"; do
        printf '\n==== %s ====\n' "$name"
        start=$SECONDS
        outcome=passed
        "${self:?}" --only "$name" "${@:2}" || { outcome=FAILED status=1; }
        outcomes+=("$(printf '%-8s %s in %d s' "$name" "$outcome" $((SECONDS - start)))")
    done
    printf '\n'
    printf '%s\n' "${outcomes[@]}"
    exit "$status"
}
