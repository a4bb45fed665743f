#include "recorder/sources/bpf_support.h"

#include "format/base/error.h"

namespace kreel::recorder {

void require_bpf_support() {
#ifndef KREEL_BPF
  throw UsageError("this kreel-record was built without BPF; use one that was built with -DKREEL_BPF=ON");
#endif
}

}  // namespace kreel::recorder
