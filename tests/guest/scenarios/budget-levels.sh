# Known waits, a soft lockup and healthy kernel work below the level full, and then a kill.
# core: yes
# keep: long-waits.kreel floor.kreel
# timeout: 400
# shellcheck source=shared/levels.sh
. /scenarios/shared/levels.sh
sysctl -qw kernel.watchdog_thresh=2
plant_faults() {
  plant --as "$1.hung" hang name=hung
  plant --as "$1.waiter" --comm waiter wait_for_mutex ms=900 name=holder
  plant --as "$1.busy" --comm busy decoy_busy ms=2000
  plant --as "$1.spinner" --comm spinner preempt_off ms=1500 cpu=1
  # The threshold is 2 s, but under emulation the scans of all tasks are over 5 s apart.
  sleep 5
}

start_at_level long-waits -o long-waits.kreel
plant_faults long-waits
fact programs.running "$(count_bpf_programs)"
stop_recorder
plant release

start_at_level floor --no-bpf -o floor.kreel
plant_faults floor
stop_recorder
plant release

start_at_level long-waits -o killed.kreel --max-memory 40M
sleep 2
fact peak_kib "$(awk '$1 == "VmHWM:" { print $2 }' "/proc/$recorder/status")"
kill -KILL "$recorder"
wait "$recorder" || true
has_no_programs() { [ "$(count_bpf_programs)" = 0 ]; }
wait_until has_no_programs
fact programs.after_kill "$(count_bpf_programs)"
