#include "execution/schema/migrations.hpp"

#include "execution/record.hpp"

namespace molrun::execution {
namespace {

// The folders that AlphaFold's workload had found were kept in its parameter, with a mark at the end.
void migrate_found_folders(Json& request) {
  const std::string mark = ":downloads";
  const std::string list = request.value("params", Json::object()).value("databases", "");
  if (!list.ends_with(mark)) return;
  request["found_folders"]["databases"] = split(list.substr(0, list.size() - mark.size()), ':');
  request["params"].erase("databases");
}

// Only the report knew a prediction's best model.
void add_named_outputs(Json& record) {
  record["named_outputs"] = Json::object();
  for (const Json& section : record.value("sections", Json::array())) {
    if (const std::string model = section.value("structure", ""); !model.empty()) {
      record["named_outputs"]["model"] = model;
    }
  }
}

// A job did exactly one part.
void add_range(Json& job) {
  const Json part = Json::array({job.value("part", 0)});
  job["range"] = {{"first", part}, {"last", job.value("is_last", true) ? Json::array() : part}};
}

}  // namespace

void migrate_record(Json& record) {
  if (record.contains("named_outputs") || !record.contains("request")) return;
  add_named_outputs(record);
  Json& request = record["request"];
  migrate_found_folders(request);
  if (request["preferred_variants"].is_null()) request["preferred_variants"] = Json::array();
  if (!record.contains("jobs")) return;
  for (Json& job : record["jobs"]) add_range(job);
}

// Format 1 named each dependency by the words in which a change of it was reported.
void migrate_attempt_start(Json& start) {
  if (start.contains("format")) return;
  const std::map<std::string, std::string> kinds{{"file ", "file"},
                                                 {"input ", "input"},
                                                 {"its definition", "definition"},
                                                 {"its environment", "environment"},
                                                 {"the image", "image"},
                                                 {"the processor", "processor"},
                                                 {"the result of ", "step"},
                                                 {"the variable ", "variable"}};
  Json dependencies = Json::array();
  for (const auto& entry : start.at("basis").items()) {
    for (const auto& [phrase, kind] : kinds) {
      if (!entry.key().starts_with(phrase)) continue;
      dependencies.push_back(
          {{"kind", kind}, {"name", entry.key().substr(phrase.size())}, {"state", entry.value()}});
    }
  }
  start["dependencies"] = dependencies;
}

}  // namespace molrun::execution
