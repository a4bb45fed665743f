// Turns a profile into the facts and tables of a report.
#pragma once

#include "analyzer/analyses/profile/profiler.h"
#include "analyzer/results/report.h"

namespace kreel::analyzer {

std::vector<Fact> profile_facts(const Profile& profile);

// A row for each function of each group, sorted by self weight.
Table function_table(const Profile& profile);
// The same for all groups together, with the function's name first and its file and line.
Table merged_function_table(const Profile& profile);
// A row for each function that calls this one directly, or that it calls, with the weight of those calls.
Table caller_table(const Profile& profile, std::string_view function, std::string_view module);
Table callee_table(const Profile& profile, std::string_view function, std::string_view module);
// A row for each group; empty if there are none.
Table group_table(const Profile& profile);
// A row for each of the heaviest stacks.
Table stack_table(const Profile& profile, size_t most_rows);
Table busy_second_table(const Profile& profile);

}  // namespace kreel::analyzer
