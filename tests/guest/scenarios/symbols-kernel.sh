# Kernel code that comes and goes while recording: a module and BPF programs, each followed by another at its
# address. Every piece of code runs in a task of its own name.
# keep: trace.kreel
address_of() {
  grep "^$1 " /proc/modules | cut -d' ' -f6
}

has_grown() {
  [ "$(stat -c %s trace.kreel)" -gt "$1" ]
}

# Emulated, the recorder needs seconds to read a new module's symbols, and writes nothing meanwhile.
await_flushes() {
  for _ in 1 2 3; do
    wait_until has_grown "$(stat -c %s trace.kreel)"
    sleep 0.5
  done
}

# The same module under other names.
sed 's/plant/graft/g' "/lib/modules/$(uname -r)/plant.ko" >/tmp/graft.ko
sed 's/plant/graft/g' /bin/plant >/tmp/graft
rmmod plant

run_bpf --await /tmp/go preloaded &
preloaded=$!
wait_until test -e /tmp/go.loaded
start_recorder -a -g -e cpu-clock -F 50
touch /tmp/go
wait "$preloaded"
run_bpf first second

modprobe plant
fact plant.address "$(address_of plant)"
await_flushes
plant --comm in_plant decoy_busy ms=2000
rmmod plant
insmod /tmp/graft.ko
fact graft.address "$(address_of graft)"
await_flushes
sh /tmp/graft --as graft --comm in_graft decoy_busy ms=2000
rmmod graft
stop_recorder
