# Markers wherever a trace can hold something private, and memory that is freed only much later.
# core: yes
# keep: trace.kreel freed.kreel
hostname MARKhost
mkdir /tmp/MARKfolder
cp /bin/busybox /tmp/MARKfolder/busybox
plant hang name=MARKstuck
# shellcheck disable=SC2016 # for the kernel
start_recorder --preset sched,lockup,counters -a \
  -e 'raw_syscalls:*/COMM == "MARKtask"/,sched:sched_process_exec/filename != "MARKargument"/' \
  -e 'sock:inet_sock_set_state,kprobe:do_sys_openat2(path=+0($arg2):ustring)/COMM == "busybox"/'
plant --comm MARKtask sleep_d ms=250
/tmp/MARKfolder/busybox cat /tmp/MARKfolder/MARKfile || true
nc -w 1 127.77.65.82 9 </dev/null || true
console MARKmessage
sleep 3
stop_recorder

start_recorder --preset kmemleak -a -o freed.kreel
plant --as held leak_kmalloc count=500 size=192
plant --as held_percpu leak_percpu count=20 size=64
sleep 2
plant reset
sleep 1
stop_recorder
