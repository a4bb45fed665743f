# Locks a CPU, with the recorder's threads last seen on it: the worst place for them to sleep.
lock_recorders_cpu() {
  start_recorder --preset lockup
  everywhere=$(taskset -p $$ | sed 's/.* //')
  for cpus in $((1 << $1)) "$everywhere"; do
    for thread in /proc/"$recorder"/task/*; do taskset -p "$cpus" "${thread##*/}" >/dev/null; done
    sleep 1
  done
  plant preempt_off_forever cpu="$1"
}
