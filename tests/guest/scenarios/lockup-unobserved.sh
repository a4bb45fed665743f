# CPUs that give no samples for good reasons: offline, not recorded, throttled, or with a full ring.
# keep: offline.kreel unwatched.kreel throttled.kreel lost.kreel
# timeout: 600
sysctl -w kernel.watchdog_thresh=1
start_recorder --preset lockup -a -o offline.kreel
sleep 1
echo 0 >/sys/devices/system/cpu/cpu1/online
sleep 3
echo 1 >/sys/devices/system/cpu/cpu1/online
sleep 1
echo 0 >/sys/devices/system/cpu/cpu1/online
sleep 2
stop_recorder
echo 1 >/sys/devices/system/cpu/cpu1/online

sysctl -w kernel.watchdog_cpumask=1
start_recorder --preset lockup -C 0 -o unwatched.kreel
plant decoy_busy ms=2500 cpu=0
stop_recorder

start_recorder --preset lockup -a -m 1 -o lost.kreel
kill -STOP "$recorder"
plant --as lost decoy_busy ms=4000 cpu=1
kill -CONT "$recorder"
sleep 1
stop_recorder

start_recorder --preset lockup -F 299 -a -o throttled.kreel
# The rate can be set only while the kernel may lower it.
sysctl -w kernel.perf_cpu_time_max_percent=25 kernel.perf_event_max_sample_rate=1
plant --as throttled decoy_busy ms=1500 cpu=1
stop_recorder
sysctl -qw kernel.perf_event_max_sample_rate=100000
