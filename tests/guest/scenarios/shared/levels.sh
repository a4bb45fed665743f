plant steady_tracepoints

# start_at_level LEVEL [OPTION...]: starts the default preset, and loads the machine until it is at that level. The
# ring file has room for only a moment of the level full, so the result does not depend on the guest's speed.
start_at_level() {
  level=$1
  shift
  start_recorder --preset default --max-overhead 100 --max-size 2M --min-history 1000h "$@"
  ping_pong &
  load=$!
  wait_until is_at_level "$level"
  kill "$load"
}

# Starts the default preset, and loads CPU 1 until the recorder has left the level full.
start_below_full() {
  start_recorder --preset default --max-overhead 25
  taskset 2 ping_pong &
  load=$!
  wait_until has_stepped_down
  kill "$load"
}

has_stepped_down() { ! is_at_level full; }

is_at_level() { kreel ctl status | grep -q "^level  *$1$"; }

count_bpf_programs() { grep -c 'bpf_prog_.*_kreel_' /proc/kallsyms || true; }
