#include "javalib/classfile/values.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "util/text.h"

namespace jdump::javalib {
namespace {

std::string floatingText(auto number) {
  if (std::isnan(number)) return "NaN";
  if (std::isinf(number)) return number < 0 ? "-Infinity" : "Infinity";
  std::string text = fmt::format("{}", number);
  return text.find_first_of(".e") == std::string::npos ? text + ".0" : text;
}

}  // namespace

std::string typeName(std::string_view descriptor) {
  static const std::map<std::string_view, std::string_view> kPrimitives{
      {"Z", "boolean"}, {"B", "byte"}, {"C", "char"},  {"S", "short"},
      {"I", "int"},     {"J", "long"}, {"F", "float"}, {"D", "double"}};
  const std::size_t dimensions = std::min(descriptor.find_first_not_of('['), descriptor.size());
  descriptor.remove_prefix(dimensions);
  std::string name(descriptor);
  if (const auto primitive = kPrimitives.find(descriptor); primitive != kPrimitives.end()) {
    name = primitive->second;
  } else if (descriptor.starts_with('L')) {
    name = descriptor.substr(1, descriptor.size() - 2);
    std::replace(name.begin(), name.end(), '/', '.');
  }
  for (std::size_t i = 0; i < dimensions; ++i) {
    name += "[]";
  }
  return name;
}

std::string primitiveText(char type, std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  switch (type) {
    case 'Z': return low != 0 ? "true" : "false";
    case 'C': return util::fromUtf16(std::u16string(1, static_cast<char16_t>(low)));
    case 'J': return std::to_string(static_cast<std::int64_t>(bits));
    case 'F': return floatingText(std::bit_cast<float>(low));
    case 'D': return floatingText(std::bit_cast<double>(bits));
    default: return std::to_string(static_cast<std::int32_t>(low));
  }
}

}  // namespace jdump::javalib
