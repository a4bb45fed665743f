# Below the level full, a CPU locks with preemption off. The load ends, so the recorder would now step up, which must not
# stop it from writing. Then the power goes.
# end: kill 25 locked for good
start_recorder --preset default --max-overhead 25
# shellcheck source=shared/levels.sh
. /scenarios/shared/levels.sh
taskset 2 ping_pong &
load=$!
has_stepped_down() { ! is_at_level full; }
wait_until has_stepped_down
kill "$load"
plant preempt_off_forever cpu=1
