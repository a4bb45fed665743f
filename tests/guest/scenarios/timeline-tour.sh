# Something for each part of the timeline: ordinary work, a wait for a mutex, and a soft lockup.
# cpus: 4
# keep: trace.kreel
sysctl -w kernel.watchdog_thresh=2
start_recorder --preset default --max-overhead none -e 'irq:softirq_entry,irq:softirq_exit' -a
(while :; do head -c 300k /bin/busybox | gzip | sha256sum >/dev/null && usleep 250000; done) &
(while :; do find /sys/devices/system/cpu >/dev/null && usleep 400000; done) &
sleep 1
plant --comm reader wait_for_mutex ms=900 name=holder
plant --comm spinner preempt_off ms=5500 cpu=1
sleep 1
stop_recorder
