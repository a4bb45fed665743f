# A tasklet that runs for 300 ms.
# keep: trace.kreel
start_recorder --preset irq -a
plant slow_softirq ms=300 cpu=1
stop_recorder
