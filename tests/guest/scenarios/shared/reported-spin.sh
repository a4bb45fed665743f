# Spins for 6 s on CPU 1, so that with watchdog_thresh=2 the kernel is sure to report it. That takes up to
# 5.6 s, or 6.4 s if the watchdog was touched just before, as leaving idle and printing both do. So the CPU
# is kept busy for a while first.
plant_reported_spin() {
  taskset -c 1 sh -c 'while :; do :; done' &
  busy=$!
  sleep 2
  plant --comm spinner preempt_off ms=6000 cpu=1
  kill "$busy"
}
