// JSON for plain structs. This header is slow to compile: include it in few source files.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>

#include "support/error.hpp"
#include "support/files.hpp"
#include "support/table.hpp"
#include "support/value.hpp"

namespace molrun {
inline namespace support {

// A JSON value that keeps its keys in the order in which they were added.
using Json = nlohmann::ordered_json;

inline std::string dump(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace support
}  // namespace molrun

// Maps the named fields to keys of the same names. Reading ignores unknown keys and leaves a field
// alone if its key is absent, so a format can gain keys without a new version.
#define MOLRUN_JSON_WRITE(field) json[#field] = value.field;
#define MOLRUN_JSON_READ(field) \
  if (json.contains(#field)) value.field = json.at(#field).get<decltype(value.field)>();
#define MOLRUN_JSON(Type, ...)                                                \
  inline void to_json(Json& json, const Type& value) {                        \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(MOLRUN_JSON_WRITE, __VA_ARGS__)) \
  }                                                                           \
  inline void from_json(const Json& json, Type& value) {                      \
    NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(MOLRUN_JSON_READ, __VA_ARGS__))  \
  }

// Converts an optional to and from JSON. An empty one is null.
template <typename T>
struct nlohmann::adl_serializer<std::optional<T>> {
  static void to_json(molrun::Json& json, const std::optional<T>& value) {
    json = value ? molrun::Json(*value) : molrun::Json(nullptr);
  }
  static void from_json(const molrun::Json& json, std::optional<T>& value) {
    value = json.is_null() ? std::nullopt : std::optional<T>(json.get<T>());
  }
};

// Converts a Value to and from the JSON type that matches it.
template <>
struct nlohmann::adl_serializer<molrun::Value> {
  static void to_json(molrun::Json& json, const molrun::Value& value) {
    std::visit([&](const auto& held) { json = held; }, value);
  }
  static void from_json(const molrun::Json& json, molrun::Value& value) {
    if (json.is_boolean()) {
      value = json.get<bool>();
    } else if (json.is_number_integer()) {
      value = json.get<std::int64_t>();
    } else if (json.is_number()) {
      value = json.get<double>();
    } else {
      value = json.get<std::string>();
    }
  }
};

// Converts a path to and from a JSON string.
template <>
struct nlohmann::adl_serializer<std::filesystem::path> {
  static void to_json(molrun::Json& json, const std::filesystem::path& path) { json = path.string(); }
  static void from_json(const molrun::Json& json, std::filesystem::path& path) {
    path = json.get<std::string>();
  }
};

namespace molrun {
inline namespace support {
MOLRUN_JSON(Table, header, rows)
MOLRUN_JSON(Problem, message, hint, excerpt, cause)
}  // namespace support
}  // namespace molrun
