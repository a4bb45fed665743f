# A spin with preemption off, long enough for the kernel to complain.
# core: yes
# keep: trace.kreel
# shellcheck source=shared/reported-spin.sh
. /scenarios/shared/reported-spin.sh
sysctl -w kernel.watchdog_thresh=2
start_recorder --preset lockup -a
plant_reported_spin
# The watchdog must run once more to show that the spin has ended.
sleep 1
stop_recorder
