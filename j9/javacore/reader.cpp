#include "j9/javacore/reader.h"

#include "j9/javacore/crash.h"
#include "j9/javacore/facts.h"
#include "j9/javacore/threads.h"

namespace jdump::j9 {

bool isJavacore(std::string_view file) { return javacore::Text::isJavacore(file); }

backend::Dump readJavacore(std::string_view file) {
  const javacore::Text text(file);
  backend::Dump dump;
  dump.kind = DumpKind::Javacore;
  dump.time = javacore::timeIn(text);
  dump.image = std::make_unique<spi::RecordedImage>(javacore::processIn(text));
  dump.crash = javacore::crashIn(text);
  dump.runtime = std::make_unique<javacore::Runtime>(text, dump);
  if (!text.isWhole())
    dump.problems.push_back(
        spi::lacking("the javacore is cut short", "look for the whole file, or for the core"));
  if (text.isFollowedByAnother())
    dump.problems.push_back(
        spi::lacking("the file holds several javacores, and only the first was read",
                     "give each a file of its own"));
  return dump;
}

}  // namespace jdump::j9
