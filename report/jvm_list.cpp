#include "report/jvm_list.h"

#include "report/json/json_writer.h"
#include "report/wording/phrases.h"

namespace jdump::report {
namespace {

struct JvmList {
  std::span<const LiveJvm> jvms;
};

class JvmListDocument : public JsonWriter<JvmListDocument> {
 public:
  using JsonWriter::JsonWriter;

 private:
  friend JsonWriter;

  void members(const JvmList& list) {
    key("schema", 1);
    key("jvms", list.jvms);
  }

  void members(const LiveJvm& jvm) {
    key("pid", jvm.processId);
    key("parent", jvm.parentId);
    key("inner_pid", jvm.innerId);
    key("started_by", jvm.startedBy);
    key("application", jvm.application);
    key("vm", jvm.vm);
    key("version", jvm.version);
    key("age_ms", jvm.age);
    key("resident_bytes", jvm.residentBytes);
  }
};

}  // namespace

void writeJvmsText(std::span<const LiveJvm> jvms, std::ostream& out) {
  constexpr std::string_view kRow = "{:>7} {:>7}  {:<18} {:>11} {:>9}  {}\n";
  if (jvms.empty()) return void(out << "No JVM is running that this user may read.\n");
  out << fmt::format(kRow, "PID", "PARENT", "VM", "AGE", "MEMORY", "MAIN CLASS OR JAR");
  for (const LiveJvm& jvm : jvms) {
    std::string name = printable(jvm.application);
    if (jvm.startedBy) name += fmt::format(", started by the JVM {}", *jvm.startedBy);
    if (jvm.innerId) name += fmt::format(", pid {} in its container", *jvm.innerId);
    out << fmt::format(kRow, jvm.processId, jvm.parentId,
                       jvm.vm + " " + printable(jvm.version.value_or("")), durationText(jvm.age),
                       sizeText(jvm.residentBytes), name);
  }
}

void writeJvmsJson(std::span<const LiveJvm> jvms, std::ostream& out) {
  JvmListDocument(out).write(JvmList{jvms});
}

}  // namespace jdump::report
