# Tasks that wait for a disk or a file system, and healthy look-alikes.
# keep: slow-flood.kreel saturated-flood.kreel stuck-flood.kreel dirty-flood.kreel journal-flood.kreel iolimit-flood.kreel frozen-flood.kreel
# timeout: 400
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

modprobe -a crc32c_generic ext4 dm_mod

# disk_unless_healthy VARIANT OPTION...: a healthy disk for the look-alike, and else one with these options.
disk_unless_healthy() {
  variant=$1
  shift
  if [ "$variant" = healthy ]; then disk irqmode=2 completion_nsec=500000; else disk "$@"; fi
}

slow_before() { disk_unless_healthy "$1" irqmode=2 completion_nsec=80000000; }
slow() { run db.service victim io direct-read /dev/nullb0 4 0; }
slow_healthy() { slow; }

saturated_before() { disk_unless_healthy "$1" mbps=8; }
saturated() {
  run backup.service backup io direct-write /dev/nullb0 2048 0
  run db.service victim io direct-read /dev/nullb0 32 1
  seconds=5
}
saturated_healthy() { saturated; }

# The device dm-1 lies on one that is suspended, as when all paths to a disk are down.
stuck_before() {
  disk
  dmsetup create lower --noudevsync --table '0 65536 linear /dev/nullb0 0'
  dmsetup create upper --noudevsync --table '0 65536 linear /dev/dm-0 0'
}
stuck_healthy() { run db.service victim io direct-read /dev/dm-1 4 10; }
stuck() {
  stuck_healthy
  usleep 500000
  dmsetup suspend lower --noudevsync --nolockfs
}
stuck_after() {
  dmsetup resume lower --noudevsync
  wait
  dmsetup remove upper lower --noudevsync
}

dirty_before() {
  disk mbps=4
  sysctl -w vm.dirty_bytes=4194304 vm.dirty_background_bytes=1048576
}
dirty() { run log.service victim io write /dev/nullb0 256 0; }
dirty_healthy() { run log.service victim io write /dev/nullb0 16 100; }

file_system() {
  disk memory_backed=1 "$@"
  /bin/mke2fs -q -t ext4 -b 4096 -J size=4 -N 64 -E nodiscard,lazy_itable_init=1,lazy_journal_init=1 /dev/nullb0 128M
  mkdir -p /tmp/fs
  mount -t ext4 -o "data=${mode:-ordered}" /dev/nullb0 /tmp/fs
}
unmount() {
  wait
  umount /tmp/fs
}

journal_before() { mode=journal file_system mbps=6; }
journal() {
  run backup.service backup io write /tmp/fs/bulk 128 20
  run db.service victim io sync /tmp/fs/log 4 1
}
journal_healthy() { run db.service victim io sync /tmp/fs/log 4 5; }
journal_after() { unmount; }

iolimit_before() { disk; }
iolimit() {
  limit db.service io.max "$(cat /sys/block/nullb0/dev) rbps=1048576"
  run db.service victim io direct-read /dev/nullb0 32 0
  seconds=5
}
iolimit_healthy() {
  limit db.service io.max "$(cat /sys/block/nullb0/dev) rbps=10485760"
  run db.service victim io direct-read /dev/nullb0 32 30
}

frozen_before() { mode=ordered file_system; }
frozen() {
  run db.service victim io write /tmp/fs/log 4 10
  usleep 500000
  fsfreeze --freeze /tmp/fs
}
frozen_healthy() {
  frozen
  fsfreeze --unfreeze /tmp/fs
}
frozen_after() {
  fsfreeze --unfreeze /tmp/fs || true
  unmount
}

record_cases slow saturated stuck dirty journal iolimit frozen
