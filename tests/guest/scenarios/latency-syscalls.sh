# The same work under perf trace and under kreel-record.
# keep: trace.kreel
need_perf
set -- dd if=/dev/zero of=/dev/null bs=1 count=500
perf trace -s -o perf.txt -- "$@"
kreel-record --preset syscalls -- "$@"
# shellcheck disable=SC2016
awk 'NF == 8 && $2 ~ /^[0-9]+$/ { print "calls." $1 "=" $2; print "errors." $1 "=" $3; ++kinds }
     END { print "kinds=" kinds }' perf.txt >>"$TRUTH"
