# The BPF programs reach a CPU that has been offline.
# shellcheck source=shared/levels.sh
. /scenarios/shared/levels.sh
start_at_level long-waits
echo 0 >/sys/devices/system/cpu/cpu1/online
sleep 2
echo 1 >/sys/devices/system/cpu/cpu1/online
sleep 3
taskset 2 plant --comm sleeper sleep_d ms=500
stop_recorder
