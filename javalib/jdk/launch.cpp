#include "javalib/jdk/launch.h"

#include <algorithm>
#include <array>
#include <sstream>

#include "spi/failure.h"
#include "spi/limits.h"
#include "util/text.h"

namespace jdump::javalib {

namespace {

using util::startsWithAny;

// The arguments follow after a space, which a jar's path may hold too. `wordAt` gives the word at
// an offset, with its space, and is asked for no more than it takes to tell.
std::string applicationFrom(const auto& wordAt, const ClassPathReader& classPath) {
  const auto bare = [](const std::string& text) {
    return text.substr(0, text.find_last_not_of(' ') + 1);
  };
  const std::string first = wordAt(0);
  const std::size_t slash = first.rfind('/');
  if (slash == std::string::npos || first.find('.', slash) != std::string::npos) return bare(first);
  for (std::string path = first; path.ends_with(' ');) {
    const std::string word = wordAt(path.size());
    if (word.empty() || word.starts_with('-') || word.starts_with('/') ||
        word.find('=') != std::string::npos)
      break;
    path += word;
    // With -jar, the class path is that jar alone.
    if (bare(word).ends_with(".jar") && classPath().value_or(bare(path)) == bare(path))
      return bare(path);
  }
  return bare(first);
}

/// Whether what follows is withheld. `head` is an option up to and with one of its "=".
bool precedesSecret(std::string_view head) {
  // OpenJ9's tool dumps run a command, and -Xservice holds other options.
  if (head.starts_with("-Xdump")) return head.ends_with("exec=") || head.ends_with("label=");
  return !startsWithAny(head, {"--", "-X"}) ||
         startsWithAny(head, {"-Xrun", "-Xservice", "-XX:OnError", "-XX:OnOutOfMemoryError"});
}

/// `pieceAt` gives the option from an offset up to and with the next "=", and is asked for no
/// secret.
std::string optionFrom(const auto& pieceAt) {
  std::string option;
  while (option.size() < spi::limits::kStringLength) {
    const std::string piece = pieceAt(option.size());
    option += piece;
    if (!piece.ends_with('=')) break;
    if (precedesSecret(option)) return option + "...";
  }
  return option;
}

/// Whether the word has the form of an option that HotSpot accepts.
bool isHotSpotOption(std::string_view word) {
  const auto isBetween = [&](std::size_t at, char low, char high) {
    return at < word.size() && word[at] >= low && word[at] <= high;
  };
  const bool hasValue = word.find('=') != std::string_view::npos;
  if (startsWithAny(word, {"-XX:+", "-XX:-"})) return isBetween(5, 'A', 'Z');
  if (word.starts_with("-XX:")) return isBetween(4, 'A', 'Z') && hasValue;
  if (startsWithAny(word, {"-Xms", "-Xmx", "-Xmn", "-Xss"})) return isBetween(4, '0', '9');
  if (word.starts_with("-D")) return hasValue;
  const std::string_view name = word.substr(0, word.find_first_of(":="));
  // clang-format off
  constexpr auto kNames = std::to_array<std::string_view>({
      "-agentlib", "-agentpath", "-javaagent", "-verbose", "-ea", "-da", "-esa", "-dsa",
      "-enableassertions", "-disableassertions", "-enablesystemassertions",
      "-disablesystemassertions", "-Xbatch", "-Xbootclasspath", "-Xbootclasspath/a",
      "-Xbootclasspath/p", "-Xcheck", "-Xcomp", "-Xdebug", "-Xint", "-Xlog", "-Xloggc", "-Xmixed",
      "-Xnoclassgc", "-Xrs", "-Xrunjdwp", "-Xshare", "-Xverify", "--add-exports", "--add-modules",
      "--add-opens", "--add-reads", "--enable-native-access", "--enable-preview", "--finalization",
      "--illegal-access", "--illegal-native-access", "--limit-modules", "--module-path",
      "--patch-module", "--sun-misc-unsafe-memory-access", "--upgrade-module-path"});
  // clang-format on
  return std::ranges::find(kNames, name) != kNames.end();
}

}  // namespace

std::string applicationIn(const std::string& command, const std::optional<std::string>& classPath) {
  const auto wordAt = [&](std::size_t at) {
    return command.substr(at, std::min(command.find(' ', at), command.size()) - at + 1);
  };
  return applicationFrom(wordAt, [&] { return classPath; });
}

std::optional<std::string> applicationAmong(std::span<const std::string> arguments) {
  // clang-format off
  constexpr auto kTakeNextWord = std::to_array<std::string_view>({
      "-cp", "-classpath", "--class-path", "-p", "--module-path", "--upgrade-module-path",
      "--add-modules", "--limit-modules", "--add-reads", "--add-exports", "--add-opens",
      "--patch-module", "--enable-native-access", "--source"});
  // clang-format on
  constexpr std::string_view kModule = "--module=";
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const std::string& word = arguments[i];
    if (word.starts_with(kModule)) return word.substr(kModule.size());
    if (!startsWithAny(word, {"-", "@"})) return word;
    if (std::ranges::count(kTakeNextWord, word) != 0) ++i;
  }
  return std::nullopt;
}

std::string withoutSecrets(const std::string& option) {
  return optionFrom([&](std::size_t at) {
    return option.substr(at, std::min(option.find('=', at), option.size()) - at + 1);
  });
}

std::vector<std::string> optionsIn(const std::string& line) {
  std::vector<std::string> options;
  std::istringstream words(line);
  bool mayBeInSecret = false;
  for (std::string word; words >> word;) {
    if (!word.starts_with('-') || (mayBeInSecret && !isHotSpotOption(word))) continue;
    options.push_back(withoutSecrets(word));
    mayBeInSecret = mayBeInSecret || options.back().ends_with("=...");
  }
  return options;
}

std::string readApplication(const spi::Memory& memory, Address command,
                            const ClassPathReader& classPath) {
  // A word after the first may be an argument, which a slim core neither gets nor has.
  const auto wordAt = [&](std::size_t at) {
    const auto read = [&] { return memory.unrecorded().cString(command + at, ' '); };
    return at == 0 ? read() : spi::probe(read).value_or("");
  };
  std::string name = applicationFrom(wordAt, [&] { return spi::probe(classPath); });
  // This is the read that a slim core keeps.
  memory.bytes(command, name.size() + 1);
  return name;
}

std::string readOption(const spi::Memory& memory, Address option) {
  return optionFrom([&](std::size_t at) { return memory.cString(option + at, '='); });
}

}  // namespace jdump::javalib
