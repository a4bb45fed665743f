# BPF programs that fail, filter, hide events or outgrow the bounds, and what they leave behind.
# timeout: 400
[ -d /bpf ] || skip "the BPF programs were not built (KREEL_BPF, Debian package clang-19)"
refused() {
  local name=$1
  shift
  "$@" -o "/tmp/$name.kreel" -d 1ms 2>"$name.err" || fact "$name.status" $?
  [ ! -e "/tmp/$name.kreel" ] || fail "$name left a trace"
}
is_loaded() {
  grep -q "bpf_prog_.*_$1" /proc/kallsyms
}
is_gone() {
  ! is_loaded "$1"
}
has_wrapped() {
  kreel info --json "$1" | grep -q '"dropped_ns":[1-9]'
}

refused unsafe kreel-record --bpf /bpf/unsafe.bpf.o
refused nowhere kreel-record --bpf /bpf/nowhere.bpf.o
refused unplaced kreel-record --bpf /bpf/every_other.bpf.o
refused misplaced kreel-record -e sched:sched_switch --bpf-filter /bpf/one_flow.bpf.o
refused overreach kreel-record -e syscalls:sys_enter_getpid --bpf-filter /bpf/every_other.bpf.o
sysctl -w kernel.perf_event_paranoid=2
# shellcheck disable=SC2016
refused unprivileged su nobody -s /bin/sh -c 'kreel-record --bpf /bpf/large.bpf.o "$@"' -- sh

kreel-record -o halved.kreel -e syscalls:sys_enter_lseek --bpf-filter /bpf/every_other.bpf.o -- \
  known_calls cpu 0 calls 100 cpu 1 calls 100 2>halved.err
# shellcheck disable=SC2016
kreel-record -o probe.kreel -e kprobe:plant_leak_kmalloc --bpf-filter /bpf/every_other.bpf.o -- \
  sh -c 'for i in 1 2 3 4 5 6; do plant --as "leak$i" leak_kmalloc count=1; done'
kreel-record -o hidden.kreel -e syscalls:sys_enter_lseek --bpf /bpf/large.bpf.o -- \
  known_calls calls 20000 2>hidden.err

start_recorder -o ring.kreel --bpf /bpf/large.bpf.o --bpf-interval 20ms --flush 100ms --max-size 256K 2>ring.err
known_calls calls 20000
wait_until has_wrapped ring.kreel
stop_recorder

mkdir snapshots
start_recorder --flight -o snapshots --bpf /bpf/large.bpf.o --bpf-interval 100ms
known_calls calls 123
sleep 2
kill -USR2 "$recorder"
wait_until sh -c 'ls snapshots/*.kreel' 2>/dev/null
stop_recorder
mv snapshots/*.kreel snapshot.kreel

mount -t bpf bpf /sys/fs/bpf
start_recorder -o /tmp/killed.kreel --bpf /bpf/kinds.bpf.o
is_loaded count_kinds || fail "a loaded program does not show in kallsyms"
kill -KILL "$recorder"
wait_until is_gone count_kinds
wait_until is_gone fill_large
[ ! -e /sys/fs/bpf/untyped ] || fail "a map stayed pinned"
