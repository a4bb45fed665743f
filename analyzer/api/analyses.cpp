#include <kreel/analyses.h>

#include "analyzer/analyses/common/by_name.h"
#include "analyzer/api/access.h"

namespace kreel::v1 {

std::vector<std::string> analysis_names() { return analyzer::analysis_names(); }

std::string analyse_to_json(const Trace& trace, std::string_view name,
                            const std::vector<std::string>& arguments) {
  return with_public_errors([&] {
    return analyzer::analyse_by_name(name, arguments, [&] { return Access::reader_for_a_pass(trace); });
  });
}

}  // namespace kreel::v1
