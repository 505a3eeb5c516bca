#include "analysis/verdict.h"

#include <algorithm>

#include "analysis/findings/finding_kinds.h"
#include "analysis/triage/incidents.h"
#include "util/unreachable.h"

namespace jdump::analysis {
namespace {

const Finding* findCause(const Diagnosis& diagnosis) {
  const std::vector<Finding>& findings = diagnosis.findings;
  const auto found = std::ranges::find_if(findings, [&](const Finding& each) {
    if (each.explanation() == nullptr) return false;
    return diagnosis.hasCrashed()
               ? each.explanation()->explainsCrash
               : each.explanation()->explainsPressure && findings.front().kind->followsFromMemory;
  });
  return found != findings.end() ? &*found : nullptr;
}

Verdict::Kind kindOf(const Diagnosis& diagnosis) {
  using Kind = Verdict::Kind;
  if (diagnosis.hasCrashed()) return Kind::Crash;
  if (!diagnosis.findings.empty()) return Kind::Finding;
  if (diagnosis.exceptionSignature) return Kind::Exception;
  if (!diagnosis.runtime) return Kind::NoJvm;
  return diagnosis.isIncomplete() ? Kind::Incomplete : Kind::NothingFound;
}

}  // namespace

std::string_view Verdict::name() const {
  switch (kind) {
    case Kind::Crash: return kCrash;
    case Kind::Finding: return finding->kind->name;
    case Kind::Exception: return kException;
    case Kind::NoJvm:
    case Kind::Incomplete: return kIncomplete;
    case Kind::NothingFound: return kNothing;
    case Kind::Stuck: return "stuck";
    case Kind::Moving: return "moving";
    case Kind::Idle: return "idle";
  }
  util::unreachable();
}

Verdict verdictOf(const Diagnosis& diagnosis) {
  const Finding* cause = findCause(diagnosis);
  const Finding* worst = diagnosis.findings.empty() ? nullptr : &diagnosis.findings.front();
  return {kindOf(diagnosis), worst != cause ? worst : nullptr, cause};
}

}  // namespace jdump::analysis
