# With the kernel's watchdog off: a healthy spin and a lockup, on a CPU that another task wants now and then.
# keep: trace.kreel
sysctl -w kernel.watchdog=0
taskset 2 sh -c 'while usleep 200000; do :; done' &
start_recorder --preset lockup -a
plant decoy_busy ms=2000 cpu=1
plant --comm spinner preempt_off ms=3000 cpu=1
stop_recorder
