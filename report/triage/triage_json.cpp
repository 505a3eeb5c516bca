#include "report/json/json_writer.h"
#include "report/triage/triage.h"

namespace jdump::report {
namespace {

class TriageDocument : public JsonWriter<TriageDocument> {
 public:
  using JsonWriter::JsonWriter;

 private:
  friend JsonWriter<TriageDocument>;

  void members(const analysis::Triage& triage) {
    key("schema", 1);
    key("complete", !triage.isIncomplete());
    key("groups", triage.groups);
    key("unreadable", triage.unreadable);
  }

  void members(const analysis::Group& group) {
    key("kind", group.symptom.kind);
    key("signature", group.symptom.signature);
    key("signature_version", group.symptom.version);
    key("signature_complete", group.symptom.isComplete);
    key("known", group.isKnown);
    std::vector<IncidentInGroup> incidents;
    incidents.reserve(group.incidents.size());
    for (const analysis::Incident& incident : group.incidents) {
      incidents.push_back({incident, group.symptomOf(incident)});
    }
    key("incidents", incidents);
  }

  struct IncidentInGroup {
    const analysis::Incident& incident;
    const analysis::Symptom& symptom;
  };

  void members(const IncidentInGroup& member) {
    const analysis::Incident& incident = member.incident;
    key("paths", incident.paths);
    key("pid", incident.pid);
    key("time", incident.time);
    key("test", incident.test);
    for (std::size_t i = 0; i < member.symptom.earlier.size(); ++i) {
      key(analysis::keyOfEarlierSignature(i), member.symptom.earlier.at(i));
    }
    key("incomplete", incident.isIncomplete);
    key("blind_spot", incident.blindSpot);
    key("sources", std::vector(incident.sources.begin(), incident.sources.end()));
    key("marks", std::vector(incident.marks.begin(), incident.marks.end()));
  }

  void members(const analysis::Unreadable& file) {
    key("path", file.path);
    key("message", file.message);
  }
};

}  // namespace

void writeTriageJson(const analysis::Triage& triage, std::ostream& out) {
  TriageDocument(out).write(triage);
}

}  // namespace jdump::report
