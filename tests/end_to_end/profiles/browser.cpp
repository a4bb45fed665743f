#include "browser.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "format/base/error.h"
#include "format/base/strings.h"

namespace kreel::test {
namespace {

constexpr int kPatienceMs = 180'000;

// Opened for both reading and writing, so that neither side waits for the other.
UniqueFd make_fifo(const std::string& path) {
  if (mkfifo(path.c_str(), 0600) != 0) throw SystemError("cannot make " + path);
  return open_file(path, O_RDWR);
}

}  // namespace

std::string Browser::find_program() {
  const char* chosen = std::getenv("KREEL_CHROMIUM");
  return chosen != nullptr ? chosen : std::string(trim(shell("command -v chromium").out));
}

Browser::Browser() : commands_(make_fifo(folder_ / "commands")), answers_(make_fifo(folder_ / "answers")) {
  Arguments arguments{"bash", "-c", R"(exec "$@" 3<"$0/commands" 4>"$0/answers")", folder_.path(),
                      find_program(), "--headless", "--remote-debugging-pipe",
                      "--user-data-dir=" + (folder_ / "profile"), "--window-size=1280,900", "--disable-gpu",
                      "--no-first-run",
                      // So that the browser itself calls nobody.
                      "--disable-quic", "--disable-background-networking", "--disable-component-update",
                      "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"};
  // It refuses to start as root otherwise.
  if (geteuid() == 0) arguments.emplace_back("--no-sandbox");
  process_.emplace(arguments);
  const Json target = call("Target.createTarget", {{"url", "about:blank"}}).at("targetId");
  session_ = call("Target.attachToTarget", {{"targetId", target}, {"flatten", true}}).at("sessionId");
  for (const char* domain : {"Page", "Runtime", "Log", "Network"}) call(std::string(domain) + ".enable");
}

// Chromium ends when its commands do.
Browser::~Browser() {
  commands_.reset();
  process_->wait();
}

void Browser::open(const std::string& path, bool is_dark) {
  const Json scheme{{"name", "prefers-color-scheme"}, {"value", is_dark ? "dark" : "light"}};
  call("Emulation.setEmulatedMedia", {{"features", Json::array({scheme})}});
  page_ = "file://" + path;
  complaints_.clear();
  requests_.clear();
  is_loaded_ = false;
  call("Page.navigate", {{"url", page_}});
  while (!is_loaded_) receive();
}

Json Browser::evaluate(const std::string& script) {
  const Json answer = call("Runtime.evaluate", {{"expression", script}, {"returnByValue", true}});
  if (answer.contains("exceptionDetails")) throw Error(script + " failed: " + answer.dump());
  return answer.at("result").value("value", Json());
}

void Browser::click(const std::string& script) {
  Json mouse =
      evaluate("{ const element = " + script +
               "; element.scrollIntoView({block: 'center'}); const r = element.getBoundingClientRect();"
               " ({x: r.x + r.width / 2, y: r.y + r.height / 2, button: 'left', clickCount: 1}) }");
  for (const char* type : {"mousePressed", "mouseReleased"}) {
    mouse["type"] = type;
    call("Input.dispatchMouseEvent", mouse);
  }
}

void Browser::type(const std::string& text) { call("Input.insertText", {{"text", text}}); }

Json Browser::call(const std::string& method, const Json& parameters) {
  Json command{{"id", ++last_id_}, {"method", method}, {"params", parameters}};
  if (!session_.empty()) command["sessionId"] = session_;
  write_all(commands_.get(), as_byte_span(command.dump() + '\0'), "Chromium's commands");
  for (;;) {
    const Json message = receive();
    if (message.value("id", 0) != last_id_) continue;
    if (!message.contains("result")) throw Error(method + " failed: " + message.dump());
    return message.at("result");
  }
}

Json Browser::receive() {
  while (unread_.find('\0') == std::string::npos) {
    pollfd wanted{.fd = answers_.get(), .events = POLLIN};
    if (poll(&wanted, 1, kPatienceMs) == 0) throw Error("Chromium does not answer: " + process_->err());
    Bytes block(1 << 16);
    unread_ += as_text(ByteSpan(block).first(read_some(answers_.get(), block, "Chromium's answers")));
  }
  Json message = Json::parse(unread_.c_str());
  unread_.erase(0, unread_.find('\0') + 1);

  const std::string event = message.value("method", "");
  is_loaded_ |= event == "Page.loadEventFired";
  if (event == "Runtime.consoleAPICalled" || event == "Runtime.exceptionThrown" || event == "Log.entryAdded")
    complaints_.push_back(message.dump());
  if (event == "Network.requestWillBeSent") {
    const std::string address = message.at("params").at("request").at("url");
    if (address != page_ && !address.starts_with("data:")) requests_.push_back(address);
  }
  return message;
}

}  // namespace kreel::test
