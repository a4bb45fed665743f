# Samples and counts of CPU cycles, from a program that splits its time three to one between two functions.
ls /sys/bus/event_source/devices/armv8* >/dev/null 2>&1 || skip "the emulator has a cycle counter only for arm64"
need_perf
kreel-record -e cycles -g -- three_to_one
kreel-record --count cycles -o counts.kreel -- three_to_one
perf stat -x, -e cycles -o /tmp/counted three_to_one
fact perf.cycles "$(awk -F, '$3 ~ /^cycles/ { print $1 }' /tmp/counted)"
