#include "model/backend.h"

namespace jdump {
namespace {

std::optional<JavaClass> handleOf(const backend::Class* record) {
  return record != nullptr ? std::optional(JavaClass(*record)) : std::nullopt;
}

}  // namespace

const std::string& JavaClass::name() const { return record_->name; }
const std::optional<JavaModule>& JavaClass::module() const { return record_->module; }

Address JavaMethod::id() const { return record_->id; }
JavaClass JavaMethod::declaringClass() const { return JavaClass(*record_->declaringClass); }
const std::string& JavaMethod::name() const { return record_->name; }
const std::string& JavaMethod::descriptor() const { return record_->descriptor; }
const std::optional<std::string>& JavaMethod::sourceFile() const { return record_->sourceFile; }
bool JavaMethod::isNative() const { return record_->isNative; }
bool JavaMethod::isHidden() const { return record_->isHidden; }
const backend::MethodTraits& JavaMethod::traits() const { return record_->traits; }

std::optional<JavaClass> JavaObject::javaClass() const { return handleOf(type_); }
std::optional<JavaClass> JavaObject::representedClass() const { return handleOf(represented_); }

}  // namespace jdump
