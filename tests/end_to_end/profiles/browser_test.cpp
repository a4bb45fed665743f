// The flame graph and the report, as a browser shows them.
#include "browser.h"

#include <gmock/gmock.h>

#include "awkward_trace.h"

namespace kreel::test {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

class InChromium : public testing::Test {
 protected:
  void SetUp() override {
    if (Browser::find_program().empty()) GTEST_SKIP() << "Chromium is not installed";
    browser.emplace();
  }

  void open(Arguments command, const std::string& name, const std::string& source, bool is_dark = false) {
    command.insert(command.end(), {"-o", folder / name, source});
    const Outcome outcome = kreel(command);
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    browser->open(folder / name, is_dark);
  }

  // The rectangle of a function or a task in the first flame graph.
  static std::string box(const std::string& name) {
    return "[...document.querySelectorAll('.box')].find(b => b.firstChild.textContent.startsWith(" +
           Json(name).dump() + ")).querySelector('rect')";
  }
  double width_of(const std::string& name) {
    return browser->evaluate(box(name) + ".getBoundingClientRect().width / " + box("all") +
                             ".getBoundingClientRect().width");
  }
  std::string search(const std::string& text) {
    browser->evaluate("document.querySelector('input').value = ''");
    browser->click("document.querySelector('input')");
    browser->type(text);
    return browser->evaluate("document.querySelector('output').textContent");
  }

  // Of 1,000 samples, `parse` has 250, and under it `rare` has 1.
  const std::string& samples() {
    trace.declare("cpu-clock", "", EventSource::software).attributes.set("stack");
    for (int i = 0; i < 750; ++i) trace.stack({"copy_bytes", "serve"}).add("cpu-clock");
    for (int i = 0; i < 249; ++i) trace.stack({"parse_word", "parse", "serve"}).add("cpu-clock");
    trace.stack({"rare", "parse", "serve"}).add("cpu-clock");
    return trace.finish(std::chrono::seconds(1));
  }

  void expect_zoom_and_search() {
    EXPECT_NEAR(width_of("parse ["), 0.25, 0.01);
    browser->click(box("parse ["));
    EXPECT_NEAR(width_of("parse ["), 1, 0.01);
    EXPECT_NEAR(width_of("rare"), 0.004, 0.001);
    EXPECT_EQ(width_of("copy_bytes"), 0);
    browser->click("document.querySelector('button')");
    EXPECT_NEAR(width_of("copy_bytes"), 0.75, 0.01);

    const std::string fill = "getComputedStyle(" + box("parse_word") + ").fill";
    const Json usual = browser->evaluate(fill);
    EXPECT_EQ(search("PARSE"), "Matched: 25.00%") << "a match under a match counts once";
    EXPECT_NE(browser->evaluate(fill), usual);
    EXPECT_EQ(search("^(rare|copy)"), "Matched: 75.10%");
    EXPECT_EQ(search("operator("), "Matched: 0.00%");
    expect_quiet();
  }

  void expect_quiet() {
    EXPECT_THAT(browser->complaints(), IsEmpty());
    EXPECT_THAT(browser->requests(), IsEmpty());
  }

  TraceBuilder trace;
  TempDir folder;
  std::optional<Browser> browser;
};

TEST_F(InChromium, AnErrorAndARequestWouldBeNoticed) {
  write_file(folder / "bad.html", "<img src=absent.png><script>undefinedFunction()</script>");
  browser->open(folder / "bad.html");
  EXPECT_THAT(browser->complaints(), testing::Contains(HasSubstr("undefinedFunction")));
  EXPECT_THAT(browser->requests(), testing::ElementsAre(HasSubstr("absent.png")));
}

TEST_F(InChromium, TheFlameGraphAndTheReportZoomAndSearch) {
  const std::string source = samples();
  open({"flame"}, "flame.svg", source);
  expect_zoom_and_search();
  open({"report"}, "report.html", source);
  expect_zoom_and_search();
}

TEST_F(InChromium, AFullReportShowsAwkwardNamesAsTextInEitherScheme) {
  const std::string source = write_awkward_trace(trace);
  std::vector<Json> backgrounds;
  for (const bool is_dark : {false, true}) {
    open({"report"}, "report.html", source, is_dark);
    backgrounds.push_back(browser->evaluate("getComputedStyle(document.body).backgroundColor"));
    expect_quiet();
  }
  EXPECT_NE(backgrounds[0], backgrounds[1]);
  EXPECT_EQ(browser->evaluate("[...document.querySelectorAll('nav a')].map(a => a.textContent)"),
            Json({"Findings", "Where the time went", "On-CPU time", "Off-CPU time", "Memory never freed",
                  "Latency", "Counters", "The trace"}));
  const auto count = [&](const std::string& selector) {
    return browser->evaluate("document.querySelectorAll('" + selector + "').length");
  };
  EXPECT_EQ(count(".flame .boxes"), 3);
  EXPECT_EQ(count(".heat svg"), 3);
  EXPECT_EQ(count(".chart"), kAwkwardNames.size());
  EXPECT_EQ(count("b"), kAwkwardNames.size()) << "only each chart's name is bold";
  EXPECT_THAT(browser->evaluate("document.querySelector('section').textContent").get<std::string>(),
              HasSubstr("<b>&\""));

  open({"flame"}, "flame.svg", source);
  EXPECT_EQ(count("parsererror, b"), 0);
  EXPECT_EQ(search("<b>&\""), "Matched: 10.99%");
  EXPECT_EQ(search("=1+1"), "Matched: 13.19%");
  expect_quiet();
}

}  // namespace
}  // namespace kreel::test
