// A factory function for each ProfileKind. Private to this folder.
#pragma once

#include "analyzer/analyses/profile/profiler.h"

namespace kreel::analyzer {

std::unique_ptr<Profiler> make_on_cpu_profiler(Replay& replay, const ProfileOptions& options);
std::unique_ptr<Profiler> make_off_cpu_profiler(Replay& replay, const ProfileOptions& options);
std::unique_ptr<Profiler> make_leak_profiler(Replay& replay, const ProfileOptions& options);
std::unique_ptr<Profiler> make_event_profiler(Replay& replay, const ProfileOptions& options);
std::unique_ptr<Profiler> make_wall_profiler(Replay& replay, const ProfileOptions& options);

}  // namespace kreel::analyzer
