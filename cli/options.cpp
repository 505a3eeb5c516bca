#include "cli/options.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/program_options.hpp>
#include <map>
#include <sstream>

namespace jdump::cli {
namespace {

namespace po = boost::program_options;
using analysis::Diagnosis;
using analysis::Finding;
using analysis::View;
using Strings = std::vector<std::string>;

constexpr std::string_view kUsage = R"(Usage: jdump-analyze [COMMAND] CORE [OPTIONS]

Says what the threads of a dead or hung JVM were doing, from its core dump.

Commands:
  threads    the verdict, then every thread (the default)
  deadlocks  only the findings, and the threads in them
  info       the VM, its options and modules, and what the core lacks

)";

constexpr std::string_view kEpilogue = R"(
Exit status: 0 analysed, 1 a --fail-on kind was found, 2 wrong usage,
3 the input could not be analysed.

Examples:
  jdump-analyze core.1234
  jdump-analyze core.1234 --thread 'http-*' --state BLOCKED
  jdump-analyze deadlocks core.1234 --format json --fail-on deadlock
)";

po::options_description describeOptions() {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  const auto texts = [](const char* name) { return po::value<Strings>()->value_name(name); };
  po::options_description options("Options");
  auto add = options.add_options();
  add("format", text("NAME"), "text (the default), json or jstack");
  add("output,o", text("FILE"), "write the report there");
  add("locals", "each frame's this, arguments and locals, which may be secrets");
  add("locks", "also the held java.util.concurrent locks that nobody waits for; scans the heap");
  add("thread", texts("GLOB"), "show only the threads whose names match");
  add("state", texts("NAME"), "show only the threads with this JVMTI bit or Thread.State");
  add("fail-on", texts("KIND,..."),
      "exit with 1 on any of: deadlock, starvation, timed_cycle, crash, incomplete");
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

Options::Condition condition(const std::string& kind) {
  std::map<std::string, Options::Condition> conditions{{"crash", &Diagnosis::hasCrashed},
                                                       {"incomplete", &Diagnosis::isIncomplete}};
  for (const auto finding : Finding::kKinds) {
    conditions.emplace(nameOf(finding),
                       [finding](const Diagnosis& found) { return found.has(finding); });
  }
  return choose("kind for --fail-on", kind, conditions);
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

void readOperands(const Strings& operands, Options& options) {
  const std::map<std::string, View> commands{
      {"threads", View::Threads}, {"deadlocks", View::Deadlocks}, {"info", View::Info}};
  const bool hasCommand = !operands.empty() && commands.contains(operands.front());
  const std::size_t dumps = operands.size() - (hasCommand ? 1 : 0);
  if (dumps == 0) throw UsageError("name the core dump to read");
  std::error_code ignored;
  if (dumps > 1 && (hasCommand || std::filesystem::exists(operands.front(), ignored))) {
    throw UsageError("name only one core dump");
  }
  if (operands.size() > 1) options.view = choose("command", operands.front(), commands);
  options.dump = operands.back();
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
  options.write = choose<decltype(options.write)>(
      "format", given.text("format").value_or("text"),
      {{"text", report::writeText}, {"json", report::writeJson}, {"jstack", report::writeJstack}});
  options.output = given.text("output");
  std::error_code ignored;
  if (options.output && std::filesystem::equivalent(*options.output, options.dump, ignored)) {
    throw UsageError("-o names the core dump itself");
  }
  options.locks = given.has("locks");
  if (given.has("locals")) options.detail = StackDetail::Locals;
  options.filter.nameGlobs = given.all("thread");
  for (const std::string& state : given.commaSeparated("state")) {
    options.filter.states.push_back(stateName(state));
  }
  for (const std::string& kind : given.commaSeparated("fail-on")) {
    options.failOn.push_back(condition(kind));
  }
  return options;
}

}  // namespace jdump::cli
