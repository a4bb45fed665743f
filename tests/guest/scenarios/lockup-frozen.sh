# Tasks that the freezer of either cgroup version has paused, beside one that hangs.
# core: yes
# keep: trace.kreel states.kreel
mkdir /tmp/freezer
mount -t cgroup -o freezer none /tmp/freezer
mkdir /tmp/freezer/paused /sys/fs/cgroup/paused
start_recorder -a --max-overhead none
switches=$recorder
start_recorder --preset lockup -a -o states.kreel
for procs in /tmp/freezer/paused/cgroup.procs /sys/fs/cgroup/paused/cgroup.procs; do
  sleep 60 &
  echo $! >"$procs"
  sh -c 'while :; do :; done' &
  echo $! >"$procs"
done
sleep 0.5
echo FROZEN >/tmp/freezer/paused/freezer.state
echo 1 >/sys/fs/cgroup/paused/cgroup.freeze
plant hang name=stuck
sleep 5
stop_recorder
stop_recorder "$switches"
echo THAWED >/tmp/freezer/paused/freezer.state
