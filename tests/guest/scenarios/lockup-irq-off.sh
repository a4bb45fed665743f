# Interrupts off for 300 ms under each preset, and for longer than the kernel's limit for a hard lockup.
# keep: trace.kreel fine.kreel hard.kreel
sysctl -w kernel.watchdog_thresh=2
start_recorder --preset lockup -a
plant --comm spinner irq_off ms=300 cpu=1
stop_recorder

start_recorder --preset irq-off -a -o fine.kreel
plant --as fine irq_off ms=300 cpu=0
stop_recorder

start_recorder --preset lockup -a -o hard.kreel
plant --as hard irq_off ms=2500 cpu=1
stop_recorder
