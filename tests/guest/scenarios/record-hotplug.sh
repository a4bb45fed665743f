# CPUs that are missing at the start, go offline and come back.
# cpus: 4
cpus=/sys/devices/system/cpu
recorded() { [ "$(kreel ctl status --json | grep -o '"events":[0-9]*' | cut -d: -f2)" -gt "$1" ]; }
# Calls on a CPU until the recorder sees one more, which shows that it watches that CPU again.
call_until_seen() {
  before=$(kreel ctl status --json | grep -o '"events":[0-9]*' | cut -d: -f2)
  until known_calls name probing cpu "$1" calls 1 && sleep 0.3 && recorded "$before"; do :; done
}

echo 0 >$cpus/cpu2/online
start_recorder -a -e 'syscalls:sys_enter_lseek/fd==777777/'
known_calls name counted cpu 3 calls 3 cpu 1 calls 1
echo 0 >$cpus/cpu1/online
echo 1 >$cpus/cpu1/online
wait_until recorded 3
call_until_seen 1
sleep 1
plant slow_cpu_start ms=2500
call_until_seen 2
known_calls name counted cpu 1 calls 10 cpu 2 calls 20
echo 0 >$cpus/cpu3/online
stop_recorder
