# A plain perf record beside the recorder, while programs start. On most kernels from 5.12 on, a listener that
# asks for build ids spoils the others' records of mappings, and perf then crashes.
need_perf
start_recorder -a
perf record -o perf.data -- sh -c 'for i in 1 2 3 4 5 6 7 8; do known_calls spin 20; done' ||
  fail "perf record ended with status $?"
stop_recorder
perf script -i perf.data --show-mmap-events >mappings || fail "perf script ended with status $?"
grep -q 'MMAP2.*/bin/known_calls' mappings || fail "perf saw no mapping of the workload"
if grep 'MMAP2.*<[0-9a-f]*>.*/bin/known_calls' mappings; then fail "perf was given build ids that it did not ask for"; fi
