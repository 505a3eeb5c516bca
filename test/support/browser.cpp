#include "test/support/browser.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

namespace jdump::test {
namespace {

std::string jsonString(std::string_view text) {
  std::ostringstream out;
  out << std::quoted(text);
  return out.str();
}

}  // namespace

Browser::Browser() : driver_(start({"chromedriver", "--port=0"}, folder_)) {
  try {
    std::string port;
    await("chromedriver", [&] {
      return RE2::PartialMatch(readFile(folder_ / "out"), R"(successfully on port (\d+)\.)", &port);
    });
    address_ = "http://127.0.0.1:" + port + "/session";
    const Json session = ask(
        "POST", "",
        fmt::format(
            R"({{"capabilities": {{"alwaysMatch": {{"goog:chromeOptions": {{"args": ["--headless", "--disable-gpu",
            "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
            "--disable-sync", "--disable-dev-shm-usage", "--window-size=1280,900", {}{}]}}}}}}}})",
            jsonString("--user-data-dir=" + (folder_ / "profile").string()),
            geteuid() == 0 ? R"(, "--no-sandbox")" : ""));
    address_ += "/" + session["sessionId"].text();
  } catch (...) {
    stop();
    throw;
  }
}

Browser::~Browser() {
  try {
    ask("DELETE", "");
  } catch (const std::exception& error) {
    std::cerr << "the browser did not close: " << error.what() << '\n';
  }
  stop();
}

void Browser::stop() const {
  kill(driver_, SIGTERM);
  waitpid(driver_, nullptr, 0);
}

Json Browser::ask(const std::string& method, const std::string& path, const std::string& body) {
  const Outcome outcome =
      run({"curl", "--silent", "--show-error", "--fail-with-body", "--noproxy", "*", "--max-time",
           "120", "--request", method, "--json", body, address_ + path});
  if (outcome.status != 0)
    throw std::runtime_error(path + " " + body + ": " + outcome.err + outcome.out);
  return Json::parse(outcome.out)["value"];
}

std::string Browser::elementPath(const std::string& selector) {
  const Json element = ask("POST", "/element",
                           R"({"using": "css selector", "value": )" + jsonString(selector) + "}");
  return "/element/" + element["element-6066-11e4-a52e-4f735466cecf"].text();
}

void Browser::open(const std::filesystem::path& page) {
  ask("POST", "/url", R"({"url": )" + jsonString("file://" + page.string()) + "}");
}

// Lets the page handle its pending events before the expression is evaluated.
std::string Browser::evaluate(const std::string& expression) {
  const std::string script =
      "const $ = (s) => document.querySelector(s), $$ = (s) => [...document.querySelectorAll(s)];"
      "await new Promise((go) => requestAnimationFrame(() => setTimeout(go))); return String(" +
      expression + ");";
  return ask("POST", "/execute/sync", R"({"args": [], "script": )" + jsonString(script) + "}")
      .text();
}

void Browser::click(const std::string& selector) { ask("POST", elementPath(selector) + "/click"); }

void Browser::type(const std::string& selector, const std::string& text) {
  ask("POST", elementPath(selector) + "/value", R"({"text": )" + jsonString(text) + "}");
}

void Browser::press(std::initializer_list<std::string_view> keys) {
  Strings actions;
  for (const std::string_view key : keys) {
    actions.push_back(
        fmt::format(R"({{"type": "keyDown", "value": {0}}}, {{"type": "keyUp", "value": {0}}})",
                    jsonString(key)));
  }
  ask("POST", "/actions",
      fmt::format(R"({{"actions": [{{"type": "key", "id": "keys", "actions": [{}]}}]}})",
                  fmt::join(actions, ",")));
}

void Browser::goBack() { ask("POST", "/back"); }

void Browser::emulate(const std::string& what, const std::string& parameters) {
  ask("POST", "/goog/cdp/execute",
      fmt::format(R"({{"cmd": "Emulation.{}", "params": {}}})", what, parameters));
}

void Browser::prefer(const std::string& colorScheme) {
  emulate("setEmulatedMedia", R"({"features": [{"name": "prefers-color-scheme", "value": )" +
                                  jsonString(colorScheme) + "}]}");
}

void Browser::setWidth(int pixels) {
  emulate("setDeviceMetricsOverride",
          fmt::format(R"({{"width": {}, "height": 800, "deviceScaleFactor": 1, "mobile": false}})",
                      pixels));
}

void Browser::forbidScripts() { emulate("setScriptExecutionDisabled", R"({"value": true})"); }

bool Browser::isDisplayed(const std::string& selector) {
  return ask("GET", elementPath(selector) + "/displayed", "").isTrue();
}

std::string Browser::printedText() {
  std::ofstream(folder_ / "printed") << ask("POST", "/print", R"({"shrinkToFit": false})").text();
  return outputOf(
      {"sh", "-c", R"(base64 --decode "$0" | pdftotext -raw - -)", folder_ / "printed"});
}

}  // namespace jdump::test
