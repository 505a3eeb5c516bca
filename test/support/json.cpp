#include "test/support/json.h"

#include <stdexcept>

#include <rapidjson/document.h>
#include <rapidjson/schema.h>
#include <rapidjson/writer.h>

namespace jdump::test {

struct Json::Node {
  std::shared_ptr<const rapidjson::Document> document;
  const rapidjson::Value& value;
};

Json Json::parse(const std::string& text) {
  auto document = std::make_shared<rapidjson::Document>();
  if (document->Parse<rapidjson::kParseValidateEncodingFlag>(text.c_str()).HasParseError()) {
    throw std::runtime_error("not JSON: " + text.substr(0, 200));
  }
  return Json(std::make_shared<Node>(Node{document, *document}));
}

Json Json::operator[](std::string_view key) const {
  const std::string name(key);
  if (!node_->value.IsObject() || !node_->value.HasMember(name.c_str())) {
    throw std::runtime_error("no " + name + " in " + text().substr(0, 200));
  }
  return Json(std::make_shared<Node>(Node{node_->document, node_->value[name.c_str()]}));
}

std::vector<Json> Json::items() const {
  if (!node_->value.IsArray()) throw std::runtime_error("not a list: " + text().substr(0, 200));
  std::vector<Json> all;
  for (const rapidjson::Value& item : node_->value.GetArray()) {
    all.push_back(Json(std::make_shared<Node>(Node{node_->document, item})));
  }
  return all;
}

Json Json::itemWith(std::string_view key, std::string_view text) const {
  auto found = items();
  std::erase_if(found, [&](const Json& item) { return item[key].text() != text; });
  if (found.size() != 1) {
    throw std::runtime_error(std::to_string(found.size()) + " items have " + std::string(text));
  }
  return found.front();
}

bool Json::isNull() const { return node_->value.IsNull(); }

std::int64_t Json::integer() const { return std::stoll(text()); }

std::string Json::text() const {
  if (node_->value.IsString()) return {node_->value.GetString(), node_->value.GetStringLength()};
  rapidjson::StringBuffer buffer;
  rapidjson::Writer writer(buffer);
  node_->value.Accept(writer);
  return buffer.GetString();
}

std::string Json::texts(std::initializer_list<std::string_view> keys) const {
  std::string joined;
  for (const std::string_view key : keys) {
    joined += (joined.empty() ? "" : " ") + (*this)[key].text();
  }
  return joined;
}

std::string Json::violationOf(const Json& schema) const {
  const rapidjson::SchemaDocument compiled(schema.node_->value);
  rapidjson::SchemaValidator validator(compiled);
  if (node_->value.Accept(validator)) return "";
  rapidjson::StringBuffer where;
  validator.GetInvalidDocumentPointer().Stringify(where);
  return std::string(validator.GetInvalidSchemaKeyword()) + " at " + where.GetString();
}

}  // namespace jdump::test
