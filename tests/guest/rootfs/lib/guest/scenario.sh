# shellcheck shell=dash
# What a scenario can call, besides the programs in /bin. See docs/internals/guest.md.

# fact KEY VALUE
fact() {
  echo "$1=$2" >>"$TRUTH"
}

fail() {
  echo "failed: $*" | tee /run/status >&2
  exit 1
}

skip() {
  echo "skipped: $*" >/run/status
  exit 0
}

need_perf() {
  [ -x /bin/perf ] || skip "perf is not installed (Debian package linux-perf)"
}

# console TEXT: a line on the console, such as the marker of `end: kill`.
console() {
  echo "<2>$*" >/dev/kmsg
}

# wait_until COMMAND...: the scenario's timeout is the only limit.
wait_until() {
  until "$@"; do usleep 50000; done
}

recorder_is_ready() {
  [ -e "$1" ] && return
  kill -0 "$recorder" 2>/dev/null || fail "kreel-record ended before it was recording"
  return 1
}

# start_recorder ARGUMENT...: returns once kreel-record is recording, with its pid in `recorder`.
start_recorder() {
  local ready
  ready=$(mktemp -u /run/ready.XXXXXX)
  kreel-record --ready-file "$ready" "$@" &
  recorder=$!
  wait_until recorder_is_ready "$ready"
}

# stop_recorder [PID]: returns once the trace is complete.
stop_recorder() {
  kill -INT "${1:-$recorder}"
  wait "${1:-$recorder}" || fail "kreel-record ended with status $?"
}
