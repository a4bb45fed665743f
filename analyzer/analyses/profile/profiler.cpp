#include "analyzer/analyses/profile/profiler.h"

#include <array>

#include "analyzer/analyses/profile/profiler_kinds.h"

namespace kreel::analyzer {

std::unique_ptr<Profiler> make_profiler(Replay& replay, const ProfileOptions& options) {
  constexpr std::array kMakers{make_on_cpu_profiler, make_off_cpu_profiler, make_leak_profiler,
                               make_event_profiler,  make_wall_profiler,    make_wall_profiler};
  return kMakers[raw(options.kind)](replay, options);
}

}  // namespace kreel::analyzer
