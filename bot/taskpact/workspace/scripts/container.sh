# A container's first process: it reaps orphans, and its end ends them all.
# Arguments: the seconds after which it ends even if the runner has died, then the command.

echo started >/pact/report
source /pact/env
# This shell's own notes on killed children are no part of the output.
exec 3>&2 2>/dev/null
(exec timeout --foreground --signal=KILL "$@" 2>&3 3>&-)
code=$?

# note LIMIT PATTERN FILE...: with builtins only, because there may be no room for a process.
note() {
    for file in "${@:3}"; do
        while read -r line; do
            if [[ $line == $2 ]]; then echo "$1" >/pact/report; fi
        done <"/sys/fs/cgroup/$file"
    done
}
if ((code)); then
    note processes 'max [1-9]*' pids.events pids/pids.events
    note memory 'oom_kill [1-9]*' memory.events memory/memory.oom_control
fi
exit "$code"
