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
# Two looks at /proc must agree before the trace itself proves it.
until kreel lockup --json late.kreel 2>/dev/null | grep -q '"ongoing":true,"began_earlier":true'; do sleep 2; done
stop_recorder
