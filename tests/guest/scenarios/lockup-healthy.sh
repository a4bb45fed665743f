# CPUs that are busy for longer than the kernel's limit, in user space and in the kernel, and healthy.
# keep: trace.kreel
sysctl -w kernel.watchdog_thresh=2
start_recorder --preset lockup -a
taskset 1 sh -c 'while :; do :; done' &
spin=$!
taskset 2 dd if=/dev/zero of=/dev/null bs=16M &
dd=$!
sleep 5
kill "$spin" "$dd"
plant decoy_busy ms=4500 cpu=1
stop_recorder
