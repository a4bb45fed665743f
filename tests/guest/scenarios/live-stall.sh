# Live analyses: one stall leaves one snapshot, and a lockup is saved as it builds up.
# timeout: 400
mkdir stall lockup

# The victim can run at any time, so it waits for as long as the spin lasts.
kreel latency runqueue --live --than 2s --snapshot --snapshot-dir stall --before 1s --no-user-symbols -- sh -c '
  taskset -c 1 sh -c "printf victim > /proc/self/comm; while :; do :; done" &
  sleep 2
  plant --as stall preempt_off ms=3000 cpu=1
  kill $!
  sleep 3' >/dev/null

taskset -c 1 sh -c 'while :; do :; done' &
taskset -c 0 kreel lockup --kind soft --snapshot --snapshot-dir lockup --live -a --no-user-symbols -- \
  plant --as lockup --comm spinner preempt_off ms=10000 cpu=1 2>lockup.err
