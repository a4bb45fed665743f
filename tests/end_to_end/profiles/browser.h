// Headless Chromium, driven through its DevTools protocol over a pair of pipes.
#pragma once

#include <optional>

#include "format/base/file.h"
#include "support/json.h"

namespace kreel::test {

class Browser {
 public:
  // $KREEL_CHROMIUM, or else `chromium` on PATH. Empty if there is none.
  static std::string find_program();

  Browser();
  ~Browser();

  // Returns once the file has loaded.
  void open(const std::string& path, bool is_dark = false);
  Json evaluate(const std::string& script);
  // With the mouse, in the middle of the element that the script gives.
  void click(const std::string& script);
  void type(const std::string& text);

  // Since open(): whatever reached the console, and the address of each request but that of the page.
  const std::vector<std::string>& complaints() const { return complaints_; }
  const std::vector<std::string>& requests() const { return requests_; }

 private:
  Json call(const std::string& method, const Json& parameters = Json::object());
  Json receive();

  TempDir folder_;
  UniqueFd commands_, answers_;
  std::optional<Process> process_;
  std::string unread_;
  std::string session_;
  std::string page_;
  int last_id_ = 0;
  bool is_loaded_ = false;
  std::vector<std::string> complaints_, requests_;
};

}  // namespace kreel::test
