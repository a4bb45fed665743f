# A virtual machine inside the guest, whose two CPUs make known exits. Each has one answered late.
# keep: trace.kreel
modprobe kvm_amd || skip "the emulated CPU has no SVM"
kreel-record --preset kvm -o - -- sh -c "tiny_guest 2 300 200 100 400 >>$TRUTH" |
  tee trace.kreel | kreel kvm-exit --per-vcpu --than 400ms --json - >live.json
kreel-record --exit-filter 'exit_reason == 0x72' --count kvm:kvm_entry -o filtered.kreel -- tiny_guest 1 30 20 10
