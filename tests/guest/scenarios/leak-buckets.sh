# Messages of System V, whose caches on newer kernels are apart from kmalloc's and are filled by it all the same.
grep -q '^msg_msg-192 ' /proc/slabinfo || skip "this kernel has no separate caches for messages"
kreel-record --preset kmemleak --cache msg_msg-192 -- sh -c 'awkward_calls messages 50; sleep 1'
fact messages 50
