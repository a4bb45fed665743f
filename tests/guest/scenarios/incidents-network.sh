# Connections and packets that are dropped, and healthy look-alikes.
# keep: listen-flood.kreel drops-flood.kreel retransmits-flood.kreel
# timeout: 400
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

listen() { run web.service server serve 8080 500; }
listen_healthy() { run web.service server serve 8080 0; }

# The start of the flood takes the budget of ten seconds, and a burst has to wait for that.
drops() {
  run dns.service server send udp 5353 100
  seconds=${flood:+12}
}
drops_healthy() { run dns.service server send udp 5353 0; }

# A socket filter drops one segment in ten.
retransmits() {
  run web.service server send tcp 8443 0 lossy
  seconds=${flood:+12}
}
retransmits_healthy() { run web.service server send tcp 8443 0; }

record_cases listen drops retransmits
