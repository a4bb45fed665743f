# Small inputs for the fuzz targets that no other scenario keeps: each form of perf.data, and stack copies.
# keep: file.data pipe.data zstd.data copies.data copies.kreel
need_perf
small='--no-bpf-event -q -m 16'
# shellcheck disable=SC2086 # several options
{
  perf record $small -g -e sched:sched_switch -e kmem:kmalloc -o file.data -- plant leak_kmalloc count=5
  perf record $small -e sched:sched_process_exec -e cpu-clock -c 20000000 -o - -- plant decoy_busy ms=100 >pipe.data
  perf record $small -z -g --switch-events -e cpu-clock -F 50 -o zstd.data -- plant decoy_busy ms=100
  perf record $small --call-graph dwarf,512 -e syscalls:sys_enter_execve -o copies.data -- env true
}
kreel-record --call-graph dwarf,1024 -e syscalls:sys_enter_execve -o copies.kreel -- env true
