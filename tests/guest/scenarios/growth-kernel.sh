# Kernel memory that leaks at up to a megabyte a second, under the default preset.
# keep: pages-quiet.kreel file-quiet.kreel exact.kreel
# timeout: 500
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

slab() { run_plant leaker leak_kmalloc count=100000 size=1000 every_us=1000; }
pages() { run_plant leaker leak_pages count=100000 order=2 every_us=16000; }
vmalloc() { run_plant leaker leak_vmalloc count=100000 size=65536 every_us=64000; }
percpu() { run_plant leaker leak_percpu count=100000 size=2048 every_us=4000; }
file() { run_plant leaker leak_file count=100000 every_us=1000; }
# Only the counter of its own cache shows this one, and a slow guest reads that every few seconds.
dentry() {
  run_plant leaker leak_dentry count=100000 every_us=1000
  seconds=40
}
# A fortieth of a megabyte a second.
slow() {
  run_plant leaker leak_kmalloc count=100000 size=1000 every_us=40000
  seconds=90
}

seconds=25
for leak in slab pages vmalloc percpu file dentry slow; do
  console "recording $leak"
  record_case $leak quiet
  plant free_leaks
done

kreel-record --preset kmemleak -o exact.kreel -- sh -c 'plant leak_vmalloc count=120 size=100000 every_us=12000; sleep 1'
