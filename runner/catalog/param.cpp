#include "catalog/param.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "catalog/names.hpp"
#include "catalog/yaml.hpp"
#include "support/error.hpp"

namespace molrun::catalog {
namespace {

// In the order of ParamType.
Strings type_names() { return {"string", "int", "float", "bool", "file", "directory"}; }

ParamType read_type(const Yaml& node) {
  const std::map<std::string, std::string> synonyms{{"integer", "int"},
                                                    {"number", "float"},
                                                    {"boolean", "bool"},
                                                    {"dir", "directory"},
                                                    {"folder", "directory"}};
  const Strings names = type_names();
  const auto found =
      std::ranges::find(names, synonyms.contains(node.text()) ? synonyms.at(node.text()) : node.text());
  if (found == names.end()) node.reject("unknown type '" + node.text() + "'", suggest(node.text(), names));
  return static_cast<ParamType>(found - names.begin());
}

template <typename T>
Value or_reject(const std::optional<T>& value, const std::string& text, const char* kind,
                const char* example) {
  if (!value) {
    fail(Fault::usage, fmt::format("'{}' is not {}", text, kind), fmt::format("write it as {}", example));
  }
  return *value;
}

Value parse_typed(ParamType type, const std::string& text) {
  switch (type) {
    case ParamType::integer:
      return or_reject(parse_integer(text), text, "a whole number", "digits alone, such as 5000");
    case ParamType::number:
      return or_reject(parse_number(text), text, "a number", "2.5 or 1e-3");
    case ParamType::boolean:
      return or_reject(parse_bool(text), text, "true or false", "true or false");
    default:
      return text;
  }
}

bool read_flag(const Yaml& node, const std::string& key, ParamType type, ParamType needed) {
  if (node.flag(key) && type != needed) {
    node.at(key).reject(fmt::format("only a {} can be '{}'", to_text(needed), key),
                        "add type: " + to_text(needed));
  }
  return node.flag(key);
}

std::optional<double> read_limit(const Yaml& node, const std::string& key, ParamType type) {
  const Yaml* limit = node.find(key);
  if (limit == nullptr) return std::nullopt;
  if (type != ParamType::integer && type != ParamType::number) {
    limit->reject("only a number has a " + key, "add type: int or type: float");
  }
  return limit->number();
}

}  // namespace

std::string to_text(ParamType type) { return type_names().at(static_cast<std::size_t>(type)); }

bool is_path(const Param& param) {
  return param.type == ParamType::file || param.type == ParamType::directory;
}

std::string option_name(const Param& param) { return "--" + replace_all(param.name, "_", "-"); }

Value parse_value(const Param& param, const std::string& text) {
  Value value = parse_typed(param.type, text);
  const auto number = to_number(value);
  if (number && param.min && *number < *param.min) {
    fail(Fault::usage, text + " is too small", fmt::format("give at least {}", *param.min));
  }
  if (number && param.max && *number > *param.max) {
    fail(Fault::usage, text + " is too large", fmt::format("give at most {}", *param.max));
  }
  if (!param.choices.empty() && !is_one_of(text, param.choices)) {
    fail(Fault::usage, "'" + text + "' is not one of the choices",
         "choose from: " + join(param.choices, ", "));
  }
  if (is_path(param) && text.empty()) {
    fail(Fault::usage, "the path is empty", "name a " + to_text(param.type));
  }
  return value;
}

Param read_param(const Yaml& node) {
  node.allow_keys({"type", "help", "default", "optional", "positional", "min", "max", "choices",
                   "with_folder", "writable", "list"});
  require_name(node, node.key());
  if (is_one_of(node.key(), {"help", "json", "set", "recipe"})) {
    node.reject("'" + node.key() + "' is molrun's own word", "give the parameter another name");
  }
  Param param{.name = node.key(), .help = node.text("help"), .positional = node.flag("positional")};
  if (const Yaml* type = node.find("type")) param.type = read_type(*type);
  param.with_folder = read_flag(node, "with_folder", param.type, ParamType::file);
  param.writable = read_flag(node, "writable", param.type, ParamType::directory);
  param.is_list = node.flag("list");
  param.min = read_limit(node, "min", param.type);
  param.max = read_limit(node, "max", param.type);
  for (const Yaml& choice : node.items("choices")) {
    at_place(choice.place(), [&] { parse_typed(param.type, choice.text()); });
    param.choices.push_back(choice.text());
  }
  if (const Yaml* fallback = node.find("default")) {
    param.default_text = fallback->text();
    at_place(fallback->place(), [&] { parse_value(param, *param.default_text); });
  } else if (param.type == ParamType::boolean) {
    param.default_text = "false";
  }
  param.required = !param.default_text && !node.flag("optional");
  return param;
}

}  // namespace molrun::catalog
