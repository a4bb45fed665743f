# A spin that the kernel keeps quiet about, under the default preset and under scheduler events alone.
# keep: trace.kreel sched.kreel
# timeout: 600
sysctl -w kernel.watchdog_thresh=5
start_recorder --preset sched -a -o sched.kreel
sched=$recorder
start_recorder -a
plant --comm spinner preempt_off ms=4000 cpu=1
stop_recorder
stop_recorder "$sched"
