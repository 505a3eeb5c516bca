#include "cli/arguments.h"

#include <fmt/format.h>
#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/edit_distance.h>

#include <boost/program_options.hpp>
#include <sstream>

#include "analysis/findings/finding_kinds.h"
#include "report/formats.h"

namespace jdump::cli {
namespace {

namespace po = boost::program_options;

constexpr std::string_view kUsage = R"(Usage: jdump-analyze [COMMAND] DUMP [OPTIONS]
       jdump-analyze [COMMAND] --pid PID [OPTIONS]
       jdump-analyze capture PID -o FILE [--whole] [--count N] [--interval SECONDS]
       jdump-analyze compare DUMP DUMP... [OPTIONS]
       jdump-analyze objects CORE CLASS [--top N]
       jdump-analyze inspect CORE ADDRESS|CLASS [--depth N] [--elements N]
       jdump-analyze hprof CORE -o FILE
       jdump-analyze triage PATH... [OPTIONS]
       jdump-analyze slim CORE -o FILE [--locals] [--locks] [--secrets]

Says what the threads of a dead or hung JVM were doing, from its core dump, a
thread dump, its hs_err log, its javacore, or the live process. A dump may be
compressed or in an archive, and "-" is standard input.

Commands:
  threads    the verdict, then every thread (the default)
  deadlocks  only the findings, and the threads in them
  info       the VM, its options and modules, and what the dump lacks
  memory     who holds the heap, and what lies outside it
  objects    a class's largest instances, each with its path from a root
  histogram  instances and bytes by class
  inspect    an object's fields, a class's statics, or what lies at an address
  hprof      the heap, for Eclipse MAT, VisualVM and IntelliJ
  capture    a slim core of a live JVM, which is stopped for a moment
  compare    several dumps of one JVM: what moved, what did not, and what grew
  triage     many dumps, folders or JSON reports, grouped by signature
  slim       a small core that gives the same report, to send to others

)";

constexpr std::string_view kEpilogue = R"(
Exit status: 0 analysed, 1 a --fail-on kind was found, 2 wrong usage,
3 the input could not be analysed, or the report could not be written.

Examples:
  jdump-analyze core.1234
  jdump-analyze core.1234 --thread 'http-*' --state BLOCKED
  jdump-analyze --pid 1234
  jdump-analyze compare --pid 1234 --count 3 --interval 5
  jdump-analyze deadlocks core.1234 --format json --fail-on deadlock
  jdump-analyze core.1234 --format html -o report.html
  jdump-analyze memory core.1234
  jdump-analyze objects core.1234 '*Session'
  jdump-analyze inspect core.1234 0xffd25fb8 --depth 2
  coredumpctl dump java | jdump-analyze slim - -o ticket.core
  jdump-analyze triage build/ --format junit -o crashes.xml --fail-on crash
)";

/// "text (the default), json or html".
std::string formatChoices() {
  const auto formats = report::reportFormats();
  std::string choices = fmt::format("{} (the default)", formats.front().name);
  for (const report::ReportFormat& format : formats.subspan(1)) {
    choices.append(&format == &formats.back() ? " or " : ", ").append(format.name);
  }
  return choices;
}

std::string findingChoices() {
  std::vector<std::string_view> names;
  for (const analysis::FindingKind& kind : analysis::findingKinds()) {
    names.push_back(kind.name);
  }
  return fmt::to_string(fmt::join(names, ", "));
}

po::options_description describeOptions() {
  const auto text = [](const char* name) { return po::value<std::string>()->value_name(name); };
  const auto texts = [](const char* name) { return po::value<Strings>()->value_name(name); };
  po::options_description options("Options");
  auto add = options.add_options();
  add("format", text("NAME"),
      (formatChoices() + "; for the heap: text or json; for compare: text, json or html; for "
                         "triage: text, json, junit or markdown")
          .c_str());
  add("output,o", text("FILE"), "write the report there");
  add("pid", text("PID"), "in place of a dump: capture that JVM, and keep nothing");
  add("whole", "for capture and compare --pid: an ordinary core, with the heap");
  add("count", text("N"), "how many captures to take (default 1; 3 for compare --pid)");
  add("interval", text("SECONDS"), "the time from one capture to the next (default 2)");
  add("mixed", "native frames between the Java ones, and the threads that are not Java's");
  add("locals", "each frame's this, arguments and locals, which may be secrets");
  add("secrets",
      "the SQL, whole URL or command line for which a thread waits; for info, the system "
      "properties and the environment");
  add("locks", "also the held java.util.concurrent locks that nobody waits for; scans the heap");
  add("heap", text("WHEN"),
      "trace the heap for a report: auto (if a finding needs it), always or never");
  add("thread", texts("GLOB"), "show only the threads whose names match");
  add("state", texts("NAME,..."), "show only the threads with this JVMTI bit or Thread.State");
  add("frame", texts("GLOB"), "show only the threads with a frame of such a class or method");
  add("fail-on", texts("KIND,..."),
      ("exit with 1 on any of: " + findingChoices() + ", crash, exception, incomplete").c_str());
  add("known", texts("FILE"), "signatures, one a line, that do not trip --fail-on");
  add("top", text("N"), "for objects: how many to list (default 20)");
  add("depth", text("N"), "for inspect: how many levels of objects to open (default 1)");
  add("elements", text("N"), "for inspect: how many elements or entries to show (default 20)");
  add("jdk", text("DIR"), "the JDK or JRE that the process ran, for what the core lacks");
  add("sysroot", text("DIR"), "a copy of the files of the machine that the process ran on");
  add("help,h", "show this text");
  add("version", "show the version");
  return options;
}

/// "; did you mean 'threads'?", or nothing if no choice is close.
std::string suggestionFor(std::string_view given, const Strings& choices) {
  constexpr std::size_t kShortestAbbreviation = 3;
  std::string nearest;
  std::size_t least = std::min<std::size_t>(given.size() / 2, 2) + 1;
  for (const std::string& choice : choices) {
    const bool abbreviates = given.find_first_not_of('-') + kShortestAbbreviation <= given.size() &&
                             choice.starts_with(given);
    const std::size_t distance = llvm::ComputeEditDistance<char>({given.data(), given.size()},
                                                                 {choice.data(), choice.size()});
    if (const std::size_t cost = abbreviates ? 1 : distance; cost < least) {
      least = cost;
      nearest = choice;
    }
  }
  return nearest.empty() ? "" : fmt::format("; did you mean '{}'?", nearest);
}

}  // namespace

std::string helpText() {
  std::ostringstream help;
  help << kUsage << describeOptions() << kEpilogue;
  return help.str();
}

void reject(std::string_view what, std::string_view given, const Strings& choices) {
  const std::string suggestion = suggestionFor(given, choices);
  throw UsageError(fmt::format(
      "'{}' is not a {}{}", given, what,
      suggestion.empty() ? fmt::format("; choose from {}", fmt::join(choices, ", ")) : suggestion));
}

Arguments::Arguments(const Strings& words) {
  const int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
  const po::options_description options = describeOptions();
  try {
    const auto parsed = po::command_line_parser(words).options(options).style(style).run();
    // po::store() refuses a repeated option that may be given only once.
    po::variables_map checked;
    po::store(parsed, checked);
    for (const po::option& option : parsed.options) {
      Strings& values = option.position_key >= 0 ? operands_ : values_[option.string_key];
      values.insert(values.end(), option.value.begin(), option.value.end());
    }
  } catch (const po::unknown_option& error) {
    Strings names;
    for (const auto& option : options.options()) {
      names.push_back("--" + option->long_name());
    }
    const std::string given = error.get_option_name();
    throw UsageError(error.what() + suggestionFor(given.substr(0, given.find('=')), names));
  } catch (const po::error& error) {
    throw UsageError(error.what());
  }
}

Strings Arguments::commaSeparated(const std::string& name) const {
  Strings items;
  for (const std::string& list : all(name)) {
    std::istringstream stream(list + ",");
    for (std::string item; std::getline(stream, item, ',');) {
      items.push_back(item);
    }
  }
  return items;
}

std::optional<std::filesystem::path> Arguments::directory(const std::string& name) const {
  const auto path = text(name);
  std::error_code ignored;
  if (path && !std::filesystem::is_directory(*path, ignored))
    throw UsageError(fmt::format("--{} {}: there is no such directory", name, *path));
  return path;
}

void Arguments::refuse(const Strings& names, std::string_view why) const {
  for (const std::string& name : names) {
    if (has(name)) throw UsageError(fmt::format("--{} is {}", name, why));
  }
}

}  // namespace jdump::cli
