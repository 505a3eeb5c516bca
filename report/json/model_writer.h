#pragma once

#include <functional>

#include "analysis/threads/native_frames.h"
#include "analysis/verdict.h"
#include "report/json/enum_names.h"
#include "report/json/json_writer.h"

namespace jdump::report {

template <typename T>
std::optional<T> valueIfKnown(const Result<T>& result) {
  return result ? std::optional<T>(*result) : std::nullopt;
}

/// Applies `get` to the value, if there is one.
template <typename T>
auto mapOptional(const std::optional<T>& whole, const auto& get) {
  using Part = std::remove_cvref_t<std::invoke_result_t<decltype(get), const T&>>;
  return whole ? std::optional<Part>(std::invoke(get, *whole)) : std::nullopt;
}

inline std::optional<Hex> hex(std::optional<Address> address) {
  return mapOptional(address, [](Address value) { return Hex{value}; });
}

struct WordedVerdict {
  const analysis::Verdict& verdict;
  std::string headline;
};

/// Adds the parts of the model that several documents have.
template <typename Format>
class ModelWriter : public JsonWriter<Format> {
 public:
  using JsonWriter<Format>::JsonWriter;

 protected:
  using JsonWriter<Format>::key;
  using JsonWriter<Format>::value;

  void value(JavaThread thread) { value(thread.id()); }
  void value(JavaClass type) { value(type.name()); }

  void members(const WordedVerdict& worded) {
    key("kind", worded.verdict.name());
    key("headline", worded.headline);
  }

  void members(const JavaObject& object) {
    key("address", Hex{object.address()});
    key("class", object.javaClass());
    key("represents", object.representedClass());
  }

  void members(const JavaLocation& location) {
    key("class", location.method.declaringClass());
    key("method", location.method.name());
    const std::string& descriptor = location.method.descriptor();
    key("descriptor",
        descriptor.empty() ? std::nullopt : std::optional<std::string_view>(descriptor));
    key("file", location.method.sourceFile());
    key("line", location.line);
    key("bci", location.bci);
  }

  void members(const NativeFrame& frame) {
    key("kind", nameOf(frame.kind));
    key("symbol", frame.location.function);
    key("module", analysis::moduleName(frame));
    key("offset", hex(frame.offset));
    key("file", frame.location.file);
    key("line", frame.location.line);
    key("inlined", frame.location.isInlined);
    key("pc", hex(frame.pc));
    key("trust", nameOf(frame.trust));
    key("caller_unknown", frame.callerUnknown);
  }

  void members(const Problem& problem) {
    key("kind", nameOf(problem.kind));
    key("message", problem.message);
    key("hint", problem.hint.empty() ? std::nullopt : std::optional(problem.hint));
  }
};

}  // namespace jdump::report
