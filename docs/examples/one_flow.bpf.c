// Passes the received packets of one TCP or UDP flow over IPv4. The event holds only the address of each
// packet, so no ftrace filter can tell flows apart.
//
//   clang -target bpf -O2 -g -I/usr/include/$(gcc -dumpmachine) -DTO_PORT=53 -c one_flow.bpf.c
//   sudo kreel-record -e net:netif_receive_skb --bpf-filter one_flow.bpf.o
#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
// The helpers need the kernel's types.
#include <bpf/bpf_core_read.h>
#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>

#ifndef FROM_ADDRESS
#define FROM_ADDRESS 0x7f000001  // 127.0.0.1
#endif
#ifndef FROM_PORT
#define FROM_PORT 40001
#endif
#ifndef TO_PORT
#define TO_PORT 5001
#endif

// libbpf finds where the running kernel has these.
struct sk_buff {
  __be16 protocol;
  unsigned char* data;
} __attribute__((preserve_access_index));

// As in /sys/kernel/tracing/events/net/netif_receive_skb/format.
struct receive_event {
  __u64 common;
  struct sk_buff* packet;
};

SEC("tracepoint/net/netif_receive_skb")
int one_flow(struct receive_event* event) {
  struct sk_buff* packet = event->packet;
  if (BPF_CORE_READ(packet, protocol) != bpf_htons(ETH_P_IP)) return 0;

  const unsigned char* data = BPF_CORE_READ(packet, data);
  struct iphdr ip;
  if (bpf_probe_read_kernel(&ip, sizeof ip, data)) return 0;
  if (ip.protocol != IPPROTO_TCP && ip.protocol != IPPROTO_UDP) return 0;
  // Only the first fragment has the ports.
  if (ip.frag_off & bpf_htons(0x1fff)) return 0;

  __be16 ports[2];
  if (bpf_probe_read_kernel(ports, sizeof ports, data + 4 * ip.ihl)) return 0;
  return ip.saddr == bpf_htonl(FROM_ADDRESS) && ports[0] == bpf_htons(FROM_PORT) &&
         ports[1] == bpf_htons(TO_PORT);
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
