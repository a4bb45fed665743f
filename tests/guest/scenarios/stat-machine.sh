# Counts of the whole machine and of a cgroup, and of a CPU that goes offline and comes back.
# keep: trace.kreel cgroup.kreel hotplug.kreel
calls='syscalls:sys_enter_lseek/fd==777777/alias=calls/'
start_recorder --count "$calls,kernel" -a
known_calls cpu 0 calls 100 cpu 1 calls 2000
stop_recorder

echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/counted
start_recorder --count "$calls" -G counted -o cgroup.kreel
known_calls calls 1000
sh -c 'echo $$ >/sys/fs/cgroup/counted/cgroup.procs; known_calls calls 70'
stop_recorder

is_watched_again() { kreel stat --json hotplug.kreel | grep -q '"partial":true'; }
start_recorder --count "$calls" --count-interval 100ms --flush 100ms -a -o hotplug.kreel
known_calls cpu 1 calls 5
echo 0 >/sys/devices/system/cpu/cpu1/online
echo 1 >/sys/devices/system/cpu/cpu1/online
wait_until is_watched_again
sleep 1
known_calls cpu 1 calls 10
echo 0 >/sys/devices/system/cpu/cpu1/online
plant slow_cpu_start ms=1000
sleep 1
known_calls cpu 1 calls 20
stop_recorder
