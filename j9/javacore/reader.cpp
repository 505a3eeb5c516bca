// The javacore.*.txt that OpenJ9 writes on request and as it dies.
#include "j9/javacore/crash.h"
#include "j9/javacore/facts.h"
#include "j9/javacore/linked_threads.h"
#include "runtime/crash/fault.h"
#include "spi/text_format.h"

namespace jdump::j9 {

namespace {

backend::Dump readJavacore(std::string_view file) {
  const javacore::Text text(file);
  backend::Dump dump;

  dump.time = javacore::parseTime(text);
  dump.image = std::make_unique<runtime::RecordedImage>(javacore::parseProcess(text));
  dump.crash = javacore::parseCrash(text);
  if (dump.crash) runtime::examineFault("", {}, {}, *dump.crash);
  if (!dump.crash) dump.trigger = javacore::parseDumpEvent(text).trigger();
  dump.runtime = std::make_unique<javacore::Runtime>(text, dump);
  if (!text.isWhole())
    dump.problems.push_back(runtime::notRecorded("the javacore is cut short",
                                                 "look for the whole file, or for the core"));
  if (text.isFollowedByAnother())
    dump.problems.push_back(
        runtime::notRecorded("the file holds several javacores, and only the first was read",
                             "give each a file of its own"));
  return dump;
}

}  // namespace

spi::TextFormat javacoreFormat() {
  return {.format = {.kind = DumpKind::Javacore,
                     .id = "javacore",
                     .name = "javacore",
                     .hasMemory = false,
                     .hasAllStacks = true},
          .article = "a",
          .recognizes = javacore::Text::isJavacore,
          .read = readJavacore};
}

}  // namespace jdump::j9
