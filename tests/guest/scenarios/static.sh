# The static recorder: first with every shared library hidden, then on a program that uses the C library.
# core: yes
[ -x /bin/kreel-record-static ] || skip "this build has no static recorder"
mkdir /tmp/static
cp /bin/kreel-record-static /tmp/static/kreel-record
PATH=/tmp/static:$PATH

libraries=/lib/$(uname -m)-linux-gnu
mount -t tmpfs none "$libraries"
mount -t tmpfs none /lib64
if /bin/kreel --version; then fail "the shared libraries are still in reach"; fi

start_recorder --preset kmemleak -a --threads 2
plant leak_kmalloc count=137 size=192
plant decoy_kfree_rcu count=200
sleep 1
stop_recorder

if [ -d /bpf ]; then
  kreel-record -o bpf.kreel --bpf /bpf/write_sizes.bpf.o -- dd if=/dev/zero of=/dev/null bs=100 count=200 status=none
  fact bpf.writes 200
fi

# An error is an exception, which must find its handler.
kreel-record -e sched:sched_swich -- true 2>misspelt.err || fact misspelt.status $?

umount "$libraries" /lib64
kreel-record -o malloc.kreel --preset malloc -- leak_malloc
