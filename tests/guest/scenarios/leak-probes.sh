# Per-CPU memory through kprobes made by hand, and hidden frees without any probe.
# keep: trace.kreel plain.kreel no-probes.kreel
allocator=$(awk '$3 == "pcpu_alloc" || $3 == "pcpu_alloc_noprof" { print $3 }' /proc/kallsyms)
echo "r:alloc_percpu $allocator ptr=\$retval" >>/sys/kernel/tracing/kprobe_events
echo "p:free_percpu free_percpu ptr=\$arg1" >>/sys/kernel/tracing/kprobe_events
start_recorder -e 'kprobes:alloc_percpu//stack/,kprobes:free_percpu' -a -o plain.kreel
plain=$recorder
kreel-record --alloc 'kprobes:alloc_percpu//ptr=ptr/' --free kprobes:free_percpu -- sh -c \
  'plant leak_percpu count=53 size=64; plant decoy_balanced; sleep 1'
stop_recorder "$plain"

kreel-record --preset kmemleak --no-probes -o no-probes.kreel -- sh -c \
  'plant decoy_kfree_bulk count=320; plant decoy_cache_free_bulk count=320; plant leak_kmalloc count=137 size=192; sleep 1'
