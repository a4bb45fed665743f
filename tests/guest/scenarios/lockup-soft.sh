# A spin with preemption off, long enough for the kernel to complain.
# core: yes
# keep: trace.kreel
sysctl -w kernel.watchdog_thresh=2
start_recorder --preset lockup -a
# An earlier message from the kernel may have touched the watchdog, which would put off its report.
sleep 2
plant --comm spinner preempt_off ms=6000 cpu=1
stop_recorder
