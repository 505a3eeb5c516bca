#pragma once

#include "test/support/cores.h"

namespace jdump::test {

/// Headless Chromium, through a ChromeDriver of its own on loopback. All of it throws on an error.
class Browser {
 public:
  // WebDriver's codes for keys.
  static constexpr std::string_view kTab = "\uE004";
  static constexpr std::string_view kEnter = "\uE007";

  Browser();
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser();

  void open(const std::filesystem::path& page);
  /// The value of an expression, as text.
  std::string evaluate(const std::string& expression);
  void click(const std::string& selector);
  /// Types into whatever has the focus.
  void press(std::initializer_list<std::string_view> keys);
  void type(const std::string& selector, const std::string& text);
  void goBack();
  void prefer(const std::string& colorScheme);
  void setWidth(int pixels);
  void forbidScripts();
  bool isDisplayed(const std::string& selector);
  /// The text that is on the paper.
  std::string printedText();

 private:
  Json ask(const std::string& method, const std::string& path, const std::string& body = "{}");
  std::string elementPath(const std::string& selector);
  void emulate(const std::string& what, const std::string& parameters);
  void stop() const;

  ScratchFolder folder_;
  pid_t driver_;
  std::string address_;
};

}  // namespace jdump::test
