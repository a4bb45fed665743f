# Starts the recorder on the CPU that is about to be locked, which is the worst place for it to sleep.
lock_recorders_cpu() {
  everywhere=$(taskset -p $$ | sed 's/.* //')
  taskset -p $((1 << $1)) $$ >/dev/null
  start_recorder --preset lockup
  for thread in $$ $(ls "/proc/$recorder/task"); do taskset -p "$everywhere" "$thread" >/dev/null; done
  plant preempt_off_forever cpu="$1"
}
