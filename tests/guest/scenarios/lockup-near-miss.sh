# A spin that the kernel keeps quiet about, under the default preset and under fewer events.
# keep: trace.kreel sched.kreel samples.kreel
sysctl -w kernel.watchdog_thresh=5
start_recorder --preset sched -a -o sched.kreel
sched=$recorder
start_recorder --preset profile -F 19 -a -o samples.kreel
samples=$recorder
start_recorder -a
plant --comm spinner preempt_off ms=4000 cpu=1
stop_recorder
stop_recorder "$samples"
stop_recorder "$sched"
