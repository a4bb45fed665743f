#pragma once

namespace kreel::recorder {

// Throws UsageError in a build without BPF.
void require_bpf_support();

}  // namespace kreel::recorder
