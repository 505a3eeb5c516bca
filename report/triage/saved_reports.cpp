#include <fmt/core.h>
#include <rapidjson/document.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/istreamwrapper.h>

#include <stdexcept>

#include "report/triage/triage.h"

namespace jdump::report {
namespace {

using analysis::Evidence;
using analysis::Incident;
using analysis::Symptom;
using rapidjson::Value;

/// A member that is absent reads as null, and one of another type throws.
class JsonNode {
 public:
  explicit JsonNode(const Value& value) : value_(&value) {}

  bool isNull() const { return value_->IsNull(); }

  JsonNode operator[](const char* key) const {
    static const Value kNull;
    if (isNull()) return *this;
    expect(value_->IsObject());
    const auto found = value_->FindMember(key);
    return {found != value_->MemberEnd() ? found->value : kNull, key};
  }

  std::vector<JsonNode> items() const {
    std::vector<JsonNode> all;
    if (isNull()) return all;
    expect(value_->IsArray());
    for (const Value& item : value_->GetArray()) {
      all.push_back(JsonNode(item, key_));
    }
    return all;
  }

  template <typename T>
  std::optional<T> as() const {
    if (isNull()) return std::nullopt;
    expect(value_->Is<T>());
    return value_->Get<T>();
  }

  std::string text() const {
    expect(value_->IsString());
    return {value_->GetString(), value_->GetStringLength()};
  }

  std::optional<std::string> textOrNull() const {
    return isNull() ? std::nullopt : std::optional(text());
  }

  template <typename List>
  List texts() const {
    List all;
    for (const JsonNode& item : items()) {
      all.insert(all.end(), item.text());
    }
    return all;
  }

  void expect(bool holds) const {
    if (!holds)
      throw std::runtime_error(
          fmt::format("it is a damaged report: \"{}\" is missing or wrong", key_));
  }

 private:
  JsonNode(const Value& value, const char* key) : value_(&value), key_(key) {}

  const Value* value_;
  const char* key_ = "the document";
};

/// `withEarlier` has the keys for earlier versions, as far as the release that wrote it had any.
Symptom symptomIn(const JsonNode& record, std::string kind, const JsonNode& withEarlier) {
  // An incident's own flag makes it incomplete again, unless another dump of it says more.
  if (kind == analysis::kIncomplete) return *analysis::symptomsOf({}, std::nullopt).begin();
  Symptom symptom{std::move(kind), record["signature"].text(),
                  record["signature_complete"].as<bool>().value_or(true)};
  symptom.version = record["signature_version"].as<int>().value_or(1);
  for (std::size_t i = 0; i < symptom.earlier.size(); ++i) {
    const std::string key = analysis::keyOfEarlierSignature(i);
    symptom.earlier.at(i) = withEarlier[key.c_str()].textOrNull().value_or(symptom.signature);
  }
  return symptom;
}

Evidence fromTriage(const JsonNode& document) {
  Evidence evidence;
  for (const JsonNode& group : document["groups"].items()) {
    for (const JsonNode& each : group["incidents"].items()) {
      each["paths"].expect(!each["paths"].items().empty());
      evidence.incidents.push_back({.paths = each["paths"].texts<std::vector<std::string>>(),
                                    .sources = each["sources"].texts<std::set<std::string>>(),
                                    .marks = each["marks"].texts<std::set<std::string>>(),
                                    .pid = each["pid"].as<std::int64_t>(),
                                    .time = each["time"].textOrNull(),
                                    .test = each["test"].textOrNull(),
                                    .isIncomplete = each["incomplete"].as<bool>().value_or(false),
                                    .blindSpot = each["blind_spot"].textOrNull(),
                                    .symptoms = {symptomIn(group, group["kind"].text(), each)}});
    }
  }
  for (const JsonNode& file : document["unreadable"].items()) {
    evidence.unreadable.insert({file["path"].text(), file["message"].text()});
  }
  return evidence;
}

Incident fromOneDump(const JsonNode& document, const std::string& path) {
  const JsonNode crash = document["crash"];
  Incident incident;
  incident.paths = {path};
  // The report's dump may be among the inputs too. Leaving `sources` empty lets the two merge.
  incident.marks = document["marks"].texts<std::set<std::string>>();
  incident.pid = document["image"]["pid"].as<std::int64_t>();
  incident.time = document["time"].textOrNull();
  incident.test = crash["test"].textOrNull();
  // An older report lacks the key "incomplete", or took no account of unknown states.
  incident.isIncomplete = document["incomplete"].as<bool>() == true ||
                          document["runtime"].isNull() ||
                          document["image"]["truncated"].as<bool>() == true;
  for (const JsonNode& thread : document["threads"].items()) {
    const bool isWhole = thread["native"].as<bool>() == true ||
                         (thread["stack_end"].text() == "complete" && !thread["state"].isNull());
    incident.isIncomplete = incident.isIncomplete || !isWhole;
  }
  std::set<Symptom> findings;
  for (const JsonNode& finding : document["findings"].items()) {
    findings.insert(symptomIn(finding, finding["kind"].text(), finding));
  }
  if (const JsonNode signature = document["trigger"]["signature"]; !signature.isNull())
    findings.insert({std::string(analysis::kException), signature.text()});
  std::optional<Symptom> end;
  if (!crash.isNull())
    end = symptomIn(crash,
                    std::string(crash["cause"].text() == analysis::kExternal ? analysis::kExternal
                                                                             : analysis::kCrash),
                    crash);
  incident.symptoms = analysis::symptomsOf(std::move(findings), end);
  return incident;
}

}  // namespace

bool isSavedReport(std::string_view beginning) {
  const auto has = [&](std::string_view key) {
    return beginning.find(fmt::format("\"{}\"", key)) != std::string_view::npos;
  };
  const std::size_t first = beginning.find_first_not_of("\xef\xbb\xbf \t\r\n");
  if (first == std::string_view::npos || beginning[first] != '{') return false;
  const bool isTriage = has("schema") && has("groups") && (has("incidents") || has("unreadable"));
  return isTriage || has("signature_version") || has("running_tests") || has("contended_locks");
}

Evidence readSavedReport(std::istream& in, const std::string& path) {
  rapidjson::IStreamWrapper bytes(in);
  rapidjson::EncodedInputStream<rapidjson::UTF8<>, rapidjson::IStreamWrapper> text(bytes);
  rapidjson::Document parsed;
  if (parsed.ParseStream<rapidjson::kParseIterativeFlag>(text).HasParseError()) {
    throw std::runtime_error(fmt::format("it is a damaged report, at byte {}: {}",
                                         parsed.GetErrorOffset(),
                                         rapidjson::GetParseError_En(parsed.GetParseError())));
  }
  const JsonNode document(parsed);
  document["schema"].expect(!document["schema"].isNull());
  if (document["schema"].as<std::int64_t>() != 1)
    throw std::runtime_error("it is a report from a later release of jdump");
  return document["groups"].isNull() ? Evidence{{fromOneDump(document, path)}, {}}
                                     : fromTriage(document);
}

}  // namespace jdump::report
