# Machine-wide recording: the recorder's own activity, -C, -G, throttling, and kernel probes.
# core: yes
calls='syscalls:sys_enter_lseek/fd==777777/'

# Left to itself, a recorder that saw its own system calls would never rest.
start_recorder -a -e 'raw_syscalls:sys_enter,sched:sched_switch' -e "$calls" --flush 20ms -o all.kreel
fact recorder.pid "$recorder"
known_calls calls 50
stop_recorder
unshare -pf --mount-proc kreel-record -a -e raw_syscalls:sys_enter -d 200ms --flush 20ms -o namespace.kreel

kreel-record -C 1 -e "$calls" -o cpu.kreel -- known_calls cpu 0 calls 5 cpu 1 calls 7

echo +pids >/sys/fs/cgroup/cgroup.subtree_control
mkdir /sys/fs/cgroup/watched
start_recorder -G watched -e "$calls" -o cgroup.kreel
known_calls calls 100
sh -c 'echo $$ >/sys/fs/cgroup/watched/cgroup.procs; exec known_calls calls 4 child 5'
stop_recorder

tracing=/sys/kernel/tracing
echo 'p:mine/kept vfs_read' >>$tracing/kprobe_events
if [ "$(uname -m)" = aarch64 ]; then
  lseek=__arm64_sys_lseek arguments='fd=+0(%x0):u32,offset=+8(%x0):s64'
else
  lseek=ksys_lseek arguments='fd=%di:u32,offset=%si:s64'
fi
fact probes.function $lseek
# __task_pid_nr_ns runs inside every probe's handler, where a probe on it cannot fire.
kreel-record -e "kprobe:$lseek($arguments)/fd==777777/stack/" -e "kretprobe:$lseek(result=\$retval:s64)" \
  -e kprobe:__task_pid_nr_ns -o probes.kreel -- known_calls calls 6
fact probes.left "$(cut -d' ' -f1 $tracing/kprobe_events | xargs)"

# The rate can be set only while the kernel may lower it.
sysctl -qw kernel.perf_cpu_time_max_percent=25 kernel.perf_event_max_sample_rate=250
kreel-record -e 'cpu-clock//period=500000/' -o throttled.kreel -- known_calls spin 300
sysctl -qw kernel.perf_event_max_sample_rate=100000
