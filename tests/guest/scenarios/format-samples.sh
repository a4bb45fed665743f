# A trace of each shape that a release must go on reading. tests/conformance/freeze stores them.
# shellcheck source=shared/containers.sh
. /scenarios/shared/containers.sh
start_recorder --preset kmemleak,sched,counters -a -o plain.kreel
plant --comm leaker leak_kmalloc count=137 size=192
plant --as plain --comm napper sleep_d ms=250
sleep 1
stop_recorder
kreel redact -o redacted.kreel plain.kreel

has_wrapped() {
  plant --as filler sleep_s ms=1
  kreel info ring.kreel | grep -qi overwritten
}
start_recorder --preset sched -a --max-size 96K -o ring.kreel
wait_until has_wrapped
plant --as ring --comm napper sleep_d ms=250
stop_recorder

holds_the_sleep() {
  kreel task-state --than 200ms --comm napper whole.kreel | grep -q plant_sleep_d
}
has_grown() {
  [ "$(stat -c %s whole.kreel)" -gt "$1" ]
}
start_recorder --preset sched -a -o whole.kreel
plant --as truncated --comm napper sleep_d ms=250
wait_until holds_the_sleep
size=$(($(stat -c %s whole.kreel) + 100))
wait_until has_grown "$size"
stop_recorder
head -c "$size" whole.kreel >truncated.kreel

# The default preset steps down under a load, and then tasks run in a service and in a container.
# shellcheck source=shared/levels.sh
. /scenarios/shared/levels.sh
make_cgroups /sys/fs/cgroup
start_at_level long-waits -e "$calls" -o levels.kreel
plant --as levels --comm napper sleep_d ms=250
run_in_cgroups /sys/fs/cgroup
stop_recorder
