# The example programs, and every kind of map and type, under workloads of known counts.
# core: yes
# keep: trace.kreel kinds.kreel flow.kreel kinds.err
[ -d /bpf ] || skip "the BPF programs were not built (KREEL_BPF, Debian package clang-19)"
write() {
  taskset -c "$1" dd if=/dev/zero of=/dev/null bs="$2" count="$3" status=none
}
has_counted() {
  kreel maps --json --name writes trace.kreel | grep -q "\"value\":$1"
}

start_recorder --bpf /bpf/write_sizes.bpf.o --bpf-interval 200ms --flush 200ms
write 0 1 10
write 0 100 200
wait_until has_counted 210
write 1 100 100
write 1 4096 50
stop_recorder

kreel-record -o kinds.kreel --bpf /bpf/kinds.bpf.o -- sh -c \
  'known_calls cpu 0 name first calls 100 cpu 1 name second calls 150 && plant leak_kmalloc count=1' 2>kinds.err

# The kernel may leave a packet to ksoftirqd, so every task is recorded.
kreel-record -a -o flow.kreel -e net:netif_receive_skb --bpf-filter /bpf/one_flow.bpf.o -- \
  send_datagrams 40001 5001 37 100 40002 5001 50 200 40001 5002 60 300
