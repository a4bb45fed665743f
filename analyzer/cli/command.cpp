#include "analyzer/cli/command.h"

#include "analyzer/cli/console.h"
#include "format/base/strings.h"

namespace kreel::analyzer {

bool Command::parse(const Options& options, Arguments arguments, std::string_view notes) const {
  std::string footer(notes);
  for (const std::string& alias : aliases) footer += "Also named 'kreel " + alias + "'.\n\n";
  footer += "Examples:";
  for (const std::string_view line : split(examples, '\n')) footer += "\n  " + std::string(line);
  const auto help = options.parse({"kreel " + name, summary, footer}, arguments);
  if (help) print(*help);
  return !help;
}

}  // namespace kreel::analyzer
