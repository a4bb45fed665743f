# Tasks that wait for memory, and healthy look-alikes.
# keep: reclaim-flood.kreel compaction-flood.kreel high-flood.kreel cache-flood.kreel swap-flood.kreel oom-flood.kreel
# timeout: 400
# cmdline: norandmaps
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

free_mib() { awk '/^MemFree:/ { print int($2 / 1024) }' /proc/meminfo; }

# Background reclaim has to share CPU 1 with the victim, so it falls behind. Each pass of reclaim also visits every cgroup.
reclaim_before() {
  disk size=65536
  [ "$1" != healthy ] || return 0
  for number in $(seq 300); do mkdir "$cgroups/empty$number"; done
  mount -t tmpfs -o size=100%,huge=always ballast /tmp
  fallocate -l "$(($(free_mib) - 130))M" /tmp/ballast
  taskset -p 2 "$(pidof kswapd0)"
  renice 19 "$(pidof kswapd0)"
}
reclaim() {
  run . victim cache /dev/nullb0
  # A finding needs a second of lost time. On Linux 6.12, the victim loses only a quarter of each second.
  seconds=9
}
reclaim_healthy() { run . victim io read /dev/nullb0 256 20; }
reclaim_after() {
  umount /tmp || true
  taskset -p 3 "$(pidof kswapd0)"
  renice 0 "$(pidof kswapd0)"
}

compaction_before() {
  sysctl -w vm.compaction_proactiveness=0
  if [ "$1" = healthy ]; then mib=30; else mib=$(($(free_mib) - 90)); fi
  run db.service victim huge "$mib"
  wait_until test -e /tmp/fragmented
}
compaction() { touch /tmp/go; }
compaction_healthy() { touch /tmp/go; }
compaction_after() {
  rm /tmp/go /tmp/fragmented
  wait_until grep -q 'populated 0' $cgroups/db.service/cgroup.events
  sysctl -w vm.nr_hugepages=0
}

high() {
  limit db.service memory.high 24M
  run db.service victim grow 200 10
}
high_healthy() {
  limit db.service memory.high 200M
  run db.service victim grow 60 10
}

cache_before() { disk irqmode=2 completion_nsec=500000; }
cache() {
  limit db.service memory.max 6M
  run db.service victim roam 10 /dev/nullb0
  seconds=7
}
cache_healthy() { run db.service victim roam 10 /dev/nullb0; }

swap_before() {
  disk irqmode=2 completion_nsec=200000 memory_backed=1
  mkswap /dev/nullb0 131072
  swapon /dev/nullb0
}
swap() {
  limit db.service memory.max 8M
  run db.service victim roam 16
  seconds=6
}
swap_healthy() { run db.service victim roam 16; }
swap_after() {
  wait
  swapoff /dev/nullb0
}

oom() {
  limit app.service memory.max 96M
  run app.service victim grow 56 0
  sleep 2
  run app.service grower grow 50 50
  seconds=6
}
oom_healthy() {
  limit app.service memory.max 96M
  run app.service victim grow 56 10
}

record_cases reclaim compaction high cache swap oom
