#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <charconv>
#include <fstream>
#include <map>
#include <sstream>

#include "report/triage.h"

namespace jdump::cli {
namespace {

namespace po = boost::program_options;
using analysis::Finding;
using analysis::View;
using Command = Options::Command;
using Strings = std::vector<std::string>;

constexpr std::string_view kUsage = R"(Usage: jdump-analyze [COMMAND] DUMP [OPTIONS]
       jdump-analyze inspect CORE ADDRESS [--depth N] [--elements N]
       jdump-analyze triage PATH... [OPTIONS]
       jdump-analyze slim CORE -o FILE [--locals] [--locks]

Says what the threads of a dead or hung JVM were doing, from its core dump, its
hs_err log or its javacore. A dump may be compressed or in an archive, and "-"
is standard input.

Commands:
  threads    the verdict, then every thread (the default)
  deadlocks  only the findings, and the threads in them
  info       the VM, its options and modules, and what the dump lacks
  histogram  instances and bytes by class
  inspect    an object's fields, or what else lies at an address
  triage     many dumps, folders or JSON reports, grouped by signature
  slim       a small core that gives the same report, to send to others

)";

constexpr std::string_view kEpilogue = R"(
Exit status: 0 analysed, 1 a --fail-on kind was found, 2 wrong usage,
3 the input could not be analysed.

Examples:
  jdump-analyze core.1234
  jdump-analyze core.1234 --thread 'http-*' --state BLOCKED
  jdump-analyze deadlocks core.1234 --format json --fail-on deadlock
  jdump-analyze histogram core.1234 | head -20
  jdump-analyze inspect core.1234 0xffd25fb8 --depth 2
  coredumpctl dump java | jdump-analyze slim - -o ticket.core
  jdump-analyze triage build/ --format junit -o crashes.xml --fail-on crash
)";

po::options_description describeOptions() {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  const auto texts = [](const char* name) { return po::value<Strings>()->value_name(name); };
  po::options_description options("Options");
  auto add = options.add_options();
  add("format", text("NAME"),
      "text (the default), json or jstack; for triage: text, json, junit or markdown");
  add("output,o", text("FILE"), "write the report there");
  add("mixed", "native frames between the Java ones, and the threads that are not Java's");
  add("locals", "each frame's this, arguments and locals, which may be secrets");
  add("locks", "also the held java.util.concurrent locks that nobody waits for; scans the heap");
  add("thread", texts("GLOB"), "show only the threads whose names match");
  add("state", texts("NAME"), "show only the threads with this JVMTI bit or Thread.State");
  add("fail-on", texts("KIND,..."),
      "exit with 1 on any of: deadlock, starvation, timed_cycle, gc_pressure, saturation, "
      "shutdown, crash, incomplete");
  add("known", texts("FILE"), "signatures, one a line, that do not trip --fail-on");
  add("depth", text("N"), "for inspect: how many levels of objects to open (1)");
  add("elements", text("N"), "for inspect: how many elements of an array to show (20)");
  add("jdk", text("DIR"), "the JDK or JRE that the process ran, for what the core lacks");
  add("sysroot", text("DIR"), "a copy of the files of the machine that the process ran on");
  add("help,h", "show this text");
  add("version", "show the version");
  return options;
}

[[noreturn]] void reject(std::string_view what, std::string_view given, const auto& choices) {
  throw UsageError(
      fmt::format("'{}' is not a {}; choose from {}", given, what, fmt::join(choices, ", ")));
}

template <typename T>
T choose(std::string_view what, const std::string& given, const std::map<std::string, T>& choices) {
  if (const auto found = choices.find(given); found != choices.end()) return found->second;
  Strings names;
  for (const auto& choice : choices) {
    names.push_back(choice.first);
  }
  reject(what, given, names);
}

std::string failureKind(const std::string& given) {
  std::set<std::string_view> kinds{analysis::kCrash, kIncomplete};
  for (const Finding::Kind finding : Finding::kKinds) {
    kinds.insert(nameOf(finding));
  }
  if (!kinds.contains(given)) reject("kind for --fail-on", given, kinds);
  return given;
}

void readKnown(const std::string& path, std::set<std::string>& known) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (line.find('\0') != std::string::npos)
      throw UsageError(fmt::format("--known {}: it is not UTF-8 text", path));
    line.erase(0, line.find_first_not_of("\xef\xbb\xbf \t"));
    line.erase(line.find_last_not_of(" \t\r") + 1);
    if (!line.empty() && !line.starts_with('#')) known.insert(line);
  }
  if (!file.eof())
    throw UsageError(fmt::format("--known {}: {}", path, std::generic_category().message(errno)));
}

std::string stateName(const std::string& given) {
  std::string name = given;
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char c) { return std::toupper(c); });
  const auto names = analysis::ThreadFilter::stateNames();
  if (std::find(names.begin(), names.end(), name) == names.end()) reject("state", given, names);
  return name;
}

class Arguments {
 public:
  Arguments(const Strings& arguments, const po::options_description& options) {
    const int style =
        po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    try {
      const auto parsed = po::command_line_parser(arguments).options(options).style(style).run();
      po::store(parsed, values_);
      operands_ = po::collect_unrecognized(parsed.options, po::include_positional);
    } catch (const po::error& error) {
      throw UsageError(error.what());
    }
  }

  const Strings& operands() const { return operands_; }
  bool has(const std::string& name) const { return values_.count(name) != 0; }
  Strings all(const std::string& name) const {
    return has(name) ? values_[name].as<Strings>() : Strings();
  }

  std::optional<std::string> text(const std::string& name) const {
    return has(name) ? std::optional(values_[name].as<std::string>()) : std::nullopt;
  }

  Strings commaSeparated(const std::string& name) const {
    Strings items;
    for (const std::string& list : all(name)) {
      std::istringstream stream(list + ",");
      for (std::string item; std::getline(stream, item, ',');) {
        items.push_back(item);
      }
    }
    return items;
  }

  std::optional<std::filesystem::path> directory(const std::string& name) const {
    const auto path = text(name);
    std::error_code ignored;
    if (path && !std::filesystem::is_directory(*path, ignored)) {
      throw UsageError(fmt::format("--{} {}: there is no such directory", name, *path));
    }
    return path;
  }

 private:
  po::variables_map values_;
  Strings operands_;
};

std::optional<std::uint64_t> numberIn(std::string_view text, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// In any of the ways in which a report prints one, such as jstack's <0x00000000ffd25fb8>.
Address addressIn(const std::string& given) {
  std::string_view digits = given;
  if (digits.starts_with('<') && digits.ends_with('>'))
    digits = digits.substr(1, digits.size() - 2);
  if (digits.starts_with("0x") || digits.starts_with("0X")) digits.remove_prefix(2);
  if (const auto address = numberIn(digits, 16)) return *address;
  throw UsageError(fmt::format("'{}' is not an address in hex, such as 0xffd25fb8", given));
}

void readOperands(Strings operands, Options& options) {
  const std::map<std::string, std::pair<Command, View>> commands{
      {"threads", {Command::Report, View::Threads}},
      {"deadlocks", {Command::Report, View::Deadlocks}},
      {"info", {Command::Report, View::Info}},
      {"histogram", {Command::Histogram, View::Info}},
      {"inspect", {Command::Inspect, View::Info}},
      {"slim", {Command::Slim, View::Threads}},
      {"triage", {Command::Triage, View::Info}}};
  std::error_code ignored;
  const bool isLoneFile =
      operands.size() == 1 && std::filesystem::is_regular_file(operands.front(), ignored);
  const bool hasCommand =
      !operands.empty() && !isLoneFile &&
      (commands.contains(operands.front()) ||
       (operands.size() > 1 && !std::filesystem::exists(operands.front(), ignored)));
  if (hasCommand) {
    std::tie(options.command, options.view) = choose("command", operands.front(), commands);
    operands.erase(operands.begin());
  }
  if (options.command == Command::Inspect) {
    if (operands.size() != 2) throw UsageError("name a core and an address in it");
    options.address = addressIn(operands.back());
    operands.pop_back();
  }
  if (operands.empty())
    throw UsageError(options.command == Command::Triage ? "name the dumps or folders to read"
                                                        : "name the core dump to read");
  if (operands.size() > 1 && options.command != Command::Triage)
    throw UsageError("name only one dump, or use triage");
  options.paths.assign(operands.begin(), operands.end());
}

void refuse(const Arguments& given, const Strings& names, std::string_view why) {
  for (const std::string& name : names) {
    if (given.has(name)) throw UsageError(fmt::format("--{} is {}", name, why));
  }
}

void readTriageOptions(const Arguments& given, Options& options) {
  refuse(given, {"mixed", "locals", "locks", "thread", "state"},
         "for one dump, and not for triage");
  options.writeTriage = choose<decltype(options.writeTriage)>(
      "format for triage", given.text("format").value_or("text"),
      {{"text", report::writeTriageText},
       {"json", report::writeTriageJson},
       {"junit", report::writeTriageJunit},
       {"markdown", report::writeTriageMarkdown}});
}

std::size_t countIn(const Arguments& given, const std::string& name, std::size_t usual,
                    std::size_t least, std::size_t most) {
  const auto text = given.text(name);
  const auto number = text ? numberIn(*text, 10) : usual;
  if (!number || *number < least || *number > most)
    throw UsageError(fmt::format("--{} takes a number from {} to {}", name, least, most));
  return *number;
}

void readHeapOptions(const Arguments& given, Options& options) {
  using analysis::Inspection;
  refuse(given, {"mixed", "locals", "locks", "thread", "state", "fail-on", "known"},
         "for a report on threads, and not for histogram or inspect");
  options.wantsJson =
      choose<bool>("format for histogram or inspect", given.text("format").value_or("text"),
                   {{"text", false}, {"json", true}});
  options.extent = {
      countIn(given, "depth", options.extent.depth, 1, Inspection::kDeepest),
      countIn(given, "elements", options.extent.elements, 0, Inspection::kMostEntries)};
}

void readReportOptions(const Arguments& given, Options& options) {
  options.write = choose<decltype(options.write)>(
      "format", given.text("format").value_or("text"),
      {{"text", report::writeText}, {"json", report::writeJson}, {"jstack", report::writeJstack}});
  options.locks = given.has("locks");
  options.detail = {.locals = given.has("locals"), .nativeFrames = given.has("mixed")};
  options.filter.nameGlobs = given.all("thread");
  for (const std::string& state : given.commaSeparated("state")) {
    options.filter.states.push_back(stateName(state));
  }
}

}  // namespace

std::variant<Options, std::string> parseOptions(const Strings& arguments) {
  const po::options_description description = describeOptions();
  const Arguments given(arguments, description);
  if (given.has("version")) return "jdump-analyze " JDUMP_VERSION "\n";
  if (given.has("help")) {
    std::ostringstream help;
    help << kUsage << description << kEpilogue;
    return help.str();
  }

  Options options;
  readOperands(given.operands(), options);
  options.open = {given.directory("sysroot"), given.directory("jdk")};
  if (options.command != Command::Inspect) refuse(given, {"depth", "elements"}, "only for inspect");
  if (options.command == Command::Histogram || options.command == Command::Inspect) {
    readHeapOptions(given, options);
  } else {
    (options.command == Command::Triage ? readTriageOptions : readReportOptions)(given, options);
  }
  if (given.text("output") != "-") options.output = given.text("output");
  if (options.command == Command::Slim) {
    refuse(given, {"format", "thread", "state", "fail-on", "known"},
           "for a report, and not for slim");
    if (!given.has("output")) throw UsageError("name the slim core with -o FILE");
  }
  for (const auto& path : options.paths) {
    std::error_code ignored;
    if (options.output && std::filesystem::equivalent(*options.output, path, ignored))
      throw UsageError(options.command == Command::Triage ? "-o names one of the inputs"
                                                          : "-o names the core dump itself");
  }
  // In a folder that is searched, or by a slip of the shell, it may be the only evidence.
  if (std::error_code ignored; options.output && is_regular_file(*options.output, ignored) &&
                               identify(absolute(*options.output)).valueOr(std::nullopt))
    throw UsageError("-o names a dump");
  for (const std::string& kind : given.commaSeparated("fail-on")) {
    options.failOn.insert(failureKind(kind));
  }
  for (const std::string& path : given.all("known")) {
    readKnown(path, options.known);
  }
  return options;
}

}  // namespace jdump::cli
