// The page, in Chromium.
#include <gmock/gmock.h>

#include "test/support/browser.h"
#include "test/support/core_file.h"
#include "test/support/crashes.h"
#include "test/support/fake_dump.h"

namespace jdump::test {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Page : public testing::Test {
 protected:
  void show(const std::filesystem::path& dump, const Strings& options = {}) {
    const auto page = folder_ / ("page" + std::to_string(++pages_) + ".html");
    const Outcome outcome = analyze(Strings{dump, "--format", "html", "-o", page} + options);
    if (outcome.status != 0) throw std::runtime_error(outcome.err);
    browser.open(page);
  }

  void show(const FakeDump& fake) {
    browser.open(
        writeFile(folder_ / ("page" + std::to_string(++pages_) + ".html"), fake.report("html")));
  }

  /// Returns the heading of the first stack that is found.
  std::string search(const std::string& text) {
    browser.click("#clear");
    browser.type("#search", text);
    return browser.evaluate("$('#groups summary')?.textContent");
  }

  std::string shown() { return browser.evaluate("$('#shown').textContent"); }
  std::string focused() { return browser.evaluate("document.activeElement.textContent"); }

  Browser browser;

 private:
  ScratchFolder folder_;
  int pages_ = 0;
};

TEST_F(Page, OfADeadlockHasItsGraphAndCanBeSearchedFilteredAndFollowed) {
  const Core core = Core::deadlocked();
  const std::string all = std::to_string(jsonReport(core.path())["threads"].items().size());
  show(core.path());
  EXPECT_THAT(browser.evaluate("$('main').innerText"),
              StartsWith("DEADLOCK  2 threads, and 3 more stuck behind them"));
  EXPECT_EQ(
      browser.evaluate("$$('.graph :is(.thread, .lock)').map(t => t.textContent.split(' ')[0])"),
      R"("transfer",Deadlock$Audit,"auditor","auditor",Deadlock$Ledger,"transfer")");
  EXPECT_EQ(browser.evaluate("$$('.graph :is(.wait, .hold)').map(t => t.textContent)"),
            "wants,held by,wants,held by");
  EXPECT_THAT(shown(), StartsWith(all + " of " + all + " threads"));

  browser.type("#search", "TELLER-2");
  EXPECT_EQ(shown(), "1 of " + all + " threads, in 1 stack");
  EXPECT_THAT(browser.evaluate("$('.matches').textContent"),
              StartsWith(R"(1 of them: "teller-2" #)"));
  browser.click("#clear");
  browser.type("#search", "Deadlock.flush");
  EXPECT_EQ(shown(), "1 of " + all + " threads, in 1 stack");
  EXPECT_THAT(browser.evaluate("$('summary').textContent"), StartsWith("\"auditor\""));
  browser.click("#clear");
  for (const std::string state : {"waiting", "timed_waiting", "runnable"}) {
    browser.click("input[value=" + state + "]");
  }
  EXPECT_EQ(shown(), "5 of " + all + " threads, in 3 stacks");
  browser.click("option[value=virtual]");
  EXPECT_EQ(shown(), "0 of " + all + " threads, in 0 stacks");

  // A link undoes the filters that hide its target.
  browser.click(".graph .thread a");
  EXPECT_THAT(focused(), StartsWith("\"transfer\" #"));
  browser.click("details.found a[href^='#lock']");
  EXPECT_THAT(
      browser.evaluate("$('tr:target').innerText"),
      testing::ContainsRegex(R"(Deadlock\$Audit 0x[0-9a-f]+.held by "auditor".*"transfer")"));
  browser.click("tr:target td:nth-child(2) a");
  EXPECT_THAT(focused(), StartsWith("\"auditor\" #"));
  browser.click("a[href^='#waiters']");
  EXPECT_THAT(shown(), StartsWith("4 of " + all + " threads wait for 0x"));
  EXPECT_EQ(browser.evaluate("$$('a').every(a => a.getAttribute('href').startsWith('#'))"), "true");
  EXPECT_EQ(browser.evaluate("performance.getEntriesByType('resource').length"), "0");
}

TEST_F(Page, RestoresTheViewOnBackAndHasALinkToEachThread) {
  const Core core = Core::deadlocked();
  const auto hashOf = [report = jsonReport(core.path())](const std::string& name) {
    return "#thread-" + report["threads"].itemWith("name", name)["id"].text();
  };
  show(core.path());
  const std::string all = shown();
  search("teller-2");
  const std::string found = shown();
  browser.click("#groups pre a[href='" + hashOf("transfer") + "']");
  EXPECT_THAT(focused(), StartsWith("\"transfer\" #"));
  EXPECT_EQ(browser.evaluate("location.hash"), hashOf("transfer"));
  browser.goBack();
  EXPECT_EQ(shown() + browser.evaluate("$('#search').value"), found + "teller-2");

  browser.click("#clear");
  browser.click("a[href^='#waiters']");
  EXPECT_NE(shown(), all);
  browser.goBack();
  EXPECT_EQ(shown(), all);

  browser.click("#groups details:not([open]) summary");
  EXPECT_EQ(browser.evaluate("$(location.hash).open"), "true");
  browser.evaluate(
      "addEventListener('copy', (e) => { window.copied = e.clipboardData.getData('text/plain'); "
      "})");
  browser.click(hashOf("auditor") + " .copy");
  EXPECT_THAT(browser.evaluate("window.copied"),
              testing::AllOf(StartsWith("\"auditor\""), HasSubstr("Deadlock.flush(")));

  // As in a link that was sent: this thread is folded with others.
  browser.evaluate("(history.replaceState(null, '', '" + hashOf("teller-3") +
                   "'), setTimeout(() => location.reload()))");
  await("the page", [&] { return browser.evaluate("window.copied") == "undefined"; });
  EXPECT_THAT(browser.evaluate("$('.found .matches').textContent"), HasSubstr("\"teller-3\""));
}

TEST_F(Page, FindsWhatPeoplePasteAndPutsAnExactMatchFirst) {
  FakeDump fake;
  FakeThread& owner = fake.thread("owner").in({"shop.Shelf.fill:5"});
  for (int i = 0; i < 2; ++i) {
    fake.thread("exec-1" + std::to_string(i))
        .in({"shop.Shelf.take:9"})
        .blockedOn(fake.object("shop.Shelf"), owner);
  }
  for (int i = 0; i < 40; ++i) {
    fake.thread("other").in({"shop.Till.add:3"});
  }
  fake.thread("exec-1").in({"shop.Till.wait:7"}).parked();
  show(fake);
  EXPECT_THAT(search("exec-1"), StartsWith("\"exec-1\" #"));
  EXPECT_THAT(search("\"owner\""), StartsWith("\"owner\" #"));
  EXPECT_THAT(search("parked"), StartsWith("\"exec-1\" #"));
  search("BLOCKED");
  EXPECT_THAT(shown(), StartsWith("2 of 44"));
  search("#3");
  EXPECT_THAT(shown(), StartsWith("1 of 44"));
  search("<0x0000000000001010>");
  EXPECT_THAT(browser.evaluate("$('.matches').textContent"), StartsWith("1 of them: \"exec-11\""));
}

TEST_F(Page, DrawsALongCycleWholeOnAPhoneAndOnPaper) {
  constexpr std::size_t kThreads = 12;
  const std::string method =
      "shop.settlement.reconciliation.internal.LedgerReconciliationCoordinator."
      "reconcileOutstandingEntries";
  FakeDump fake;
  std::vector<FakeThread*> threads;
  for (std::size_t i = 0; i < kThreads; ++i) {
    threads.push_back(
        &fake.thread("a-long-name-that-differs-only-at-its-very-end-" + std::to_string(i))
             .in({method + ":" + std::to_string(7000 + i),
                  method + ":" + std::to_string(8000 + i)}));
  }
  for (std::size_t i = 0; i < kThreads; ++i) {
    threads[i]->blockedOn(fake.object("shop.Ledger"), *threads[(i + 1) % kThreads]);
  }
  show(fake);
  EXPECT_EQ(browser.evaluate("new Set($$('.graph .thread').map(t => t.innerText)).size"), "12");
  EXPECT_EQ(browser.evaluate("$$('.graph .thread').at(-1).innerText"),
            browser.evaluate("$('.graph .thread').innerText"));
  std::string printed = browser.printedText();
  std::erase(printed, '\n');
  for (std::size_t i = 0; i < kThreads; ++i) {
    EXPECT_THAT(printed, HasSubstr(".java:" + std::to_string(8000 + i) + ")"));
  }
  browser.setWidth(390);
  EXPECT_EQ(
      browser.evaluate(
          "$$('.graph span').every(s => s.getBoundingClientRect().right <= 390 && "
          "s.getBoundingClientRect().height >= 13) && document.documentElement.scrollWidth <= 390"),
      "true");
  EXPECT_TRUE(browser.isDisplayed("#search"));
  browser.forbidScripts();
  show(fake);
  EXPECT_FALSE(browser.isDisplayed("#search"));
  EXPECT_TRUE(browser.isDisplayed("#groups summary"));
}

TEST_F(Page, WorksByKeyboardAndHasContrastInLightAndDark) {
  show(Core::deadlocked().path());
  browser.press({"/", "F", "i", "n", "a", "l", "i", "z", "e", "r", "T"});
  EXPECT_THAT(shown(), StartsWith("1 of "));
  browser.press({Browser::kTab, Browser::kTab, Browser::kTab, Browser::kTab, Browser::kTab});
  EXPECT_THAT(focused(), StartsWith("\"Finalizer\""));
  const std::string wasOpen = browser.evaluate("$('details').open");
  browser.press({Browser::kEnter});
  EXPECT_NE(browser.evaluate("$('details').open"), wasOpen);

  // WCAG's ratio, of each colour of text on each ground.
  const std::string leastContrast =
      "(() => { const style = getComputedStyle(document.documentElement);"
      "const light = (name) => style.getPropertyValue(name).match(/[0-9a-f]{2}/g).map(h => "
      "parseInt(h, 16) / 255)"
      ".map(c => c <= 0.03928 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)"
      ".reduce((sum, c, i) => sum + c * [0.2126, 0.7152, 0.0722][i], 0.05);"
      "return Math.min(...['--text', '--faint', '--link', '--alarm', '--warning'].flatMap(ink => "
      "['--page', '--card', '--mark']"
      ".map(ground => Math.max(light(ink) / light(ground), light(ground) / light(ink))))); })()";
  std::set<std::string> grounds;
  for (const std::string scheme : {"light", "dark"}) {
    browser.prefer(scheme);
    grounds.insert(browser.evaluate("getComputedStyle(document.body).backgroundColor"));
    EXPECT_GE(std::stod(browser.evaluate(leastContrast)), 4.5) << scheme;
  }
  EXPECT_EQ(grounds.size(), 2U);
}

TEST_F(Page, ShowsEveryNameAsText) {
  const Core core(
      Recipe{"hostile_names", requiredJdk(17), {"HostileNames"}, {}, {"--no-record"}}.lean());
  const std::string name = "</script><img src=x onerror=\"document.title='run'\">";
  show(core.path());
  EXPECT_THAT(browser.evaluate("$('summary').textContent"), StartsWith('"' + name + "\" #"));
  EXPECT_EQ(browser.evaluate("$('.graph .thread').textContent"), '"' + name + '"');
  EXPECT_THAT(browser.evaluate("$('.locks').textContent"),
              HasSubstr(R"("<!--<script>\u0002x\u0003</svg></pre>&amp;")"));
  // The other thread's stack has the name too, as that of a lock's owner.
  browser.type("#search", name);
  EXPECT_THAT(shown(), StartsWith("2 of "));
  EXPECT_EQ(browser.evaluate("[$$('img').length, $$('script').length]"), "0,2");
  EXPECT_THAT(browser.evaluate("document.title"), StartsWith("DEADLOCK"));
  core.discardUnlessFailed();
}

TEST_F(Page, OfACrashHasItsFramesFromACoreOrALog) {
  if (!kernelWritesCores()) GTEST_SKIP() << "only the kernel can dump a crash";
  const Core core(crashRecipe("jni"));
  for (const auto& dump : {core.path(), core.errorLog()}) {
    show(dump);
    EXPECT_THAT(browser.evaluate("$('h1').innerText"), StartsWith("CRASH  SIGSEGV"));
    EXPECT_THAT(browser.evaluate("$('details[open]').innerText"), HasSubstr("codec::decodeBlock"));
  }
}

TEST_F(Page, OfManyThreadsStaysSmallAndFindsAnyOfThem) {
  const auto jdk = findJdk(25);
  if (!jdk) GTEST_SKIP() << "there is no JDK 25";
  const Core many(
      Recipe{"many_on_page", *jdk, {"ManyVirtualThreads"}, {"-Xmx400m"}, {"--no-record"}}.lean());
  show(many.path());
  EXPECT_LT(std::stoi(browser.evaluate("$$('*').length")), 1000);
  browser.type("#search", "#77777");
  EXPECT_THAT(shown(), StartsWith("1 of 1000"));
  browser.click("a[href^='#waiters']");
  EXPECT_THAT(shown(), StartsWith("10000 of 1000"));
  many.discardUnlessFailed();

  // With their locals, no threads are folded.
  const Core crowd(
      Recipe{"crowd_on_page", *jdk, {"Crowd"}, {"-Dthreads=450"}, {"--no-record"}}.lean());
  show(crowd.path(), {"--locals", "--thread", "crowd-*"});
  EXPECT_EQ(browser.evaluate("$$('details').length"), "200");
  browser.click("#more");
  EXPECT_EQ(browser.evaluate("$$('details').length"), "400");
  browser.type("#search", "crowd-449");
  EXPECT_THAT(browser.evaluate("$('details').textContent"),
              testing::AllOf(StartsWith("\"crowd-449\""), HasSubstr("Crowd.descend")));
  crowd.discardUnlessFailed();
}

}  // namespace
}  // namespace jdump::test
