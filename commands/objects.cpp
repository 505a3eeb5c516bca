#include <fmt/core.h>

#include <algorithm>

#include "analysis/memory/class_pattern.h"
#include "analysis/memory/inspection.h"
#include "commands/parts/heap_question.h"
#include "report/heap.h"

namespace jdump::commands {
namespace {

constexpr std::size_t kUsualInstances = 20;

ExitStatus listObjects(const Arguments& given) {
  const std::string glob = HeapQuestion::subjectIn(given, "name a core and a class in it");
  const std::size_t most =
      given.number("top", kUsualInstances, 0, analysis::Inspection::kMostEntries);
  const HeapQuestion question(given, 1);
  const Inputs& input = question.input();
  const JavaHeap heap = input.orRefuse(question.runtime().heap());
  const auto isWanted = [&](JavaClass type) { return analysis::matchesClass(glob, type); };
  if (std::ranges::none_of(input.orRefuse(heap.classes()), isWanted, &ClassDefinition::type))
    input.refuse({ProblemKind::Unavailable, fmt::format("no loaded class is named '{}'", glob),
                  "histogram lists the classes"});
  question.show(input.orRefuse(heap.instances(isWanted, most)), report::writeInstancesText,
                report::writeInstancesJson);
  return Analysed;
}

}  // namespace

Command objectsCommand() {
  return {
      .name = "objects",
      .usage = "CORE CLASS",
      .summary = "a class's largest instances, each with its path from a root",
      .options = HeapQuestion::options() +
                 Options{{"top", "N",
                          fmt::format("how many instances to list (default {})", kUsualInstances)}},
      .run = listObjects};
}

}  // namespace jdump::commands
