# Below the level full, a CPU locks with interrupts off. The load ends, so the recorder would now step up, which must not
# stop it from writing. Then the power goes.
# end: kill 25 locked for good
# No recorder survives a hard lockup of the CPU that runs it or serves its disk, so all of that stays on CPU 0.
taskset -p 1 $$
echo 1 >/sys/devices/virtual/workqueue/cpumask
for affinity in /proc/irq/*/smp_affinity; do echo 1 >"$affinity" || true; done
taskset -p 1 "$(grep -ls '^jbd2/' /proc/[0-9]*/comm | cut -d/ -f3)"
# shellcheck source=shared/levels.sh
. /scenarios/shared/levels.sh
start_below_full
plant irq_off_forever cpu=1
