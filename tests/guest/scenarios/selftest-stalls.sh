# The kernel's own detectors see the stalls that the module plants.
# shellcheck source=shared/reported-spin.sh
. /scenarios/shared/reported-spin.sh
sysctl -w kernel.watchdog_thresh=2 kernel.hung_task_timeout_secs=2

plant hang name=stuck
fact state_while_hung "$(cut -d' ' -f3 "/proc/$(pidof stuck)/stat")"
wait_until sh -c 'dmesg | grep -q "blocked for more than"'
plant release

plant_reported_spin
plant irq_off ms=300 cpu=0
plant sleep_d ms=250
plant sleep_s ms=50
plant decoy_sleep_idle ms=50
plant decoy_busy ms=50
plant slow_softirq ms=50
plant wait_for_mutex ms=100 name=holder
