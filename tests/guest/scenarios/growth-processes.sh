# Processes that keep growing under the default preset, and memory that grows on a healthy machine.
# keep: heap-quiet.kreel warm-quiet.kreel malloc.kreel
# timeout: 400
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

# Each starts before the recording, as a server does.
heap_before() { run app.service grower grow 500 500; }
heap() { seconds=45; }

descriptors_before() { run app.service opener open 20000 100; }
descriptors() { seconds=38; }

caches_before() {
  disk size=1024 memory_backed=1
  /bin/mke2fs -q -t ext4 -b 4096 -N 64 -E nodiscard /dev/nullb0 16M
  mkdir -p /tmp/fs
  mount -t ext4 /dev/nullb0 /tmp/fs
}
caches() {
  run backup.service finder look /tmp/fs 10
  run backup.service reader io read /dev/nullb0 256 40
  seconds=25
}
caches_after() {
  wait
  umount /tmp/fs
}

warm_before() { run app.service warmer grow 120 150; }
warm() { seconds=45; }

for growth in heap descriptors caches warm; do
  console "recording $growth"
  record_case $growth quiet
done

kreel-record --preset malloc -o malloc.kreel -- leak_many_ways
