// Reading the few keys of a run.json that a list of runs shows.
#include <simdjson.h>

#include "execution/record.hpp"

namespace molrun::execution {

std::optional<Record> decode_head(const fs::path& file) {
  static simdjson::dom::parser parser;
  try {
    const simdjson::dom::object json = parser.load(file.string());
    const auto text = [](simdjson::dom::element value) { return std::string(value.get_string().value()); };
    const auto status = parse_status(text(json["status"]));
    if (!status) return std::nullopt;
    return Record{.format = static_cast<int>(json["format"].get_int64().value()),
                  .id = text(json["id"]),
                  .status = *status,
                  .headline = text(json["headline"]),
                  .created = text(json["created"]),
                  .ended = text(json["ended"]),
                  .recipe = {.name = text(json["recipe"]["name"])}};
  } catch (const simdjson::simdjson_error&) {
    return std::nullopt;
  }
}

}  // namespace molrun::execution
