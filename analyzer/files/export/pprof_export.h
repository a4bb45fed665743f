// A profile as pprof's gzipped profile.proto.
#pragma once

#include "analyzer/analyses/profile/profiler.h"
#include "analyzer/render/output_file.h"
#include "analyzer/results/warning.h"

namespace kreel::analyzer {

// A group becomes the label "group" of its samples, and the warnings become comments.
void export_pprof(const Replay& replay, const Profile& profile, const Warnings& warnings,
                  const OutputFile& file);

}  // namespace kreel::analyzer
