// A profile as pprof's gzipped profile.proto.
#pragma once

#include "analyzer/profile/profile.h"
#include "analyzer/report/output_file.h"

namespace kreel {

// A group becomes the label "group" of its samples, and the warnings become comments.
void export_pprof(const Replay& replay, const Profile& profile, const std::vector<std::string>& warnings,
                  const OutputFile& file);

}  // namespace kreel
