# What the benchmarks of the recorder share. They need the privilege to trace.
# shellcheck shell=bash disable=SC2034 # the variables are for the scripts that source this

# shellcheck source=tests/bench/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

recorder=
# A recorder that was left stopped can end only once it runs again.
trap '[[ -z $recorder ]] || { kill "$recorder"; kill -CONT "$recorder"; wait; }; rm -rf "$scratch"' EXIT

# Sets `recording` to the options that both recorders take, `workload` to the command, and `tolerance_percent`
# to how far their counts may differ: how often tasks switch and allocate varies from run to run.
choose() {
  case $1 in
  sched)
    recording=(-g -e 'sched:sched_switch,sched:sched_waking')
    workload=(perf bench sched messaging -g 2 -l 2500)
    tolerance_percent=50
    ;;
  kmem)
    recording=(-g -e 'kmem:kmalloc,kmem:kfree,kmem:kmem_cache_alloc,kmem:kmem_cache_free')
    workload=(sh -c 'tar -cf - -C /usr include share | cat >/dev/null')
    tolerance_percent=25
    ;;
  syscalls)
    recording=(-e 'raw_syscalls:*')
    workload=(dd if=/dev/zero of=/dev/null bs=1 count=1000000 status=none)
    tolerance_percent=1
    ;;
  esac
}

# check_counts NAME KREEL PERF
check_counts() {
  local difference=$(($2 - $3))
  ((${difference#-} * 100 <= $3 * tolerance_percent)) || fail "$1: kreel saw $2 events and perf $3"
}

# Starts kreel-record with these arguments, and returns once it records. Sets `recorder` to its pid.
start_recorder() {
  rm -f "$scratch/ready"
  kreel-record -q -o "$scratch/trace.kreel" --ready-file "$scratch/ready" "$@" >/dev/null &
  recorder=$!
  until [[ -e $scratch/ready ]]; do
    kill -0 "$recorder" 2>/dev/null || { recorder= && fail "kreel-record did not start"; }
    sleep 0.02
  done
}

await_recorder() {
  local pid=$recorder
  recorder=
  wait "$pid" || fail "kreel-record failed"
}

# The CPU time of all the recorder's threads so far.
recorder_ns() { awk '{ sum += $1 } END { printf "%.0f\n", sum }' "/proc/$recorder"/task/*/schedstat; }

now_ns() { date +%s%N; }

# These two print the number of events in a file, and fail if any was lost.
# shellcheck disable=SC2120 # the file is optional
count_whole_trace() {
  local events lost
  read -r events lost < <(kreel info --json "${1:-$scratch/trace.kreel}" | jq -r '"\(.events) \(.lost)"')
  [[ $lost == 0 ]] || fail "kreel lost ${lost:-an unknown number of} events"
  echo "$events"
}

count_perf_events() {
  perf report --stats -i "$1" >"$scratch/stats" 2>/dev/null
  ! grep -q ' LOST events' "$scratch/stats" || fail "perf lost events"
  awk '$1 == "SAMPLE" { print $3; exit }' "$scratch/stats"
}
