#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <tuple>
#include <vector>

#include "analysis/diagnosis.h"

// The summary of a dump that triage keeps, and the grouping of many such summaries.
namespace jdump::analysis {

constexpr std::string_view kCrash = "crash";
constexpr std::string_view kExternal = "external";
constexpr std::string_view kNothing = "none";

struct Symptom {
  /// kCrash, kExternal, kNothing, or the name of a kind of finding.
  std::string kind;
  std::string signature;
  bool isComplete = true;

  bool operator<(const Symptom& other) const { return signature < other.signature; }
};

/// The findings, with `end` if that is a crash. If there is neither, the only symptom is the signal
/// from outside in `end`, or else kNothing.
std::set<Symptom> symptomsOf(std::set<Symptom> findings, const std::optional<Symptom>& end);
std::set<Symptom> symptomsOf(const Diagnosis& diagnosis);
/// Marks tell which dumps are of one process: those that share one. A mark is a pid with an address
/// that differs between runs.
std::set<std::string> marksOf(const Diagnosis& diagnosis);

/// One process's end.
struct Incident {
  static Incident of(const Diagnosis& diagnosis, std::string path);

  std::vector<std::string> paths;
  /// The formats of the files in `paths`. An excerpt of a log, or a saved report of one dump, adds
  /// none.
  std::set<std::string> sources;
  std::set<std::string> marks;
  std::optional<std::int64_t> pid;
  std::optional<std::string> time;
  std::optional<std::string> test;
  bool isIncomplete = false;
  std::set<Symptom> symptoms;
};

struct Unreadable {
  std::string path;
  std::string message;

  bool operator<(const Unreadable& other) const {
    return std::tie(path, message) < std::tie(other.path, other.message);
  }
};

struct Evidence {
  std::vector<Incident> incidents;
  std::set<Unreadable> unreadable;
  /// What is missing from the dumps that could be read.
  std::set<Unreadable> warnings = {};
};

struct Group {
  Symptom symptom;
  bool isKnown = false;
  std::vector<Incident> incidents;
};

struct Triage {
  Triage(Evidence evidence, const std::set<std::string>& known);

  /// The largest group first. An incident is in one group for each of its symptoms.
  std::vector<Group> groups;
  std::vector<Unreadable> unreadable;
  std::size_t incidents = 0;
  /// An incident is incomplete, or a dump unreadable.
  bool isIncomplete = false;
};

}  // namespace jdump::analysis
