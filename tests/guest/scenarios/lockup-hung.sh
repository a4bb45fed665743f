# A task in D since before the recording, and one that hangs during it, seen without scheduler events.
# keep: trace.kreel late.kreel
plant hang name=stuck
start_recorder --preset lockup -a
sleep 3
stop_recorder
plant release

sysctl -w kernel.hung_task_timeout_secs=2 kernel.hung_task_warnings=100
start_recorder --preset lockup -a -o late.kreel
plant --as late hang name=latecomer
wait_until sh -c 'dmesg | grep -q "latecomer.*blocked for more than"'
sleep 2
stop_recorder
