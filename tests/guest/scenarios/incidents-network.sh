# Connections and packets that are dropped, and healthy look-alikes.
# keep: listen-flood.kreel drops-flood.kreel retransmits-flood.kreel
# timeout: 900
# shellcheck source=shared/incidents.sh
. /scenarios/shared/incidents.sh

listen() { run web.service server serve 8080 500; }
listen_healthy() { run web.service server serve 8080 0; }

drops() { run dns.service server send udp 5353 100; }
drops_healthy() { run dns.service server send udp 5353 0; }

# A socket filter drops one segment in ten.
retransmits() { run web.service server send tcp 8443 0 lossy; }
retransmits_healthy() { run web.service server send tcp 8443 0; }

record_cases listen drops retransmits
