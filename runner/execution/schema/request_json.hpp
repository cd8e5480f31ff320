// The stored form of a request: the key `request` of a run's record. Keys may be added, but never renamed.
#pragma once

#include "catalog/site_json.hpp"
#include "plan/request.hpp"
#include "support/json.hpp"

namespace molrun::plan {

// A target is stored as one text: its job, or else its chains with colons between them, as in FASTA for
// ColabFold.
inline void to_json(Json& json, const Target& target) {
  json = target.job.empty() ? join(target.chains, ":") : target.job;
}

inline void from_json(const Json& json, Target& target) {
  const auto text = json.get<std::string>();
  if (text.starts_with('{') || text.starts_with('[')) {
    target.job = text;
  } else if (!text.empty()) {
    target.chains = split(text, ':');
  }
}

inline void to_json(Json& json, const Axis& axis) {
  json = {{"name", axis.name}, {"values", axis.values}, {"items", axis.targets}};
  if (axis.are_replicas) json["are_replicas"] = true;
  if (!axis.sizes.empty()) json.update(Json{{"left_out", axis.left_out}, {"sizes", axis.sizes}});
}

inline void from_json(const Json& json, Axis& axis) {
  json.at("name").get_to(axis.name);
  json.at("values").get_to(axis.values);
  json.at("items").get_to(axis.targets);
  axis.are_replicas = json.value("are_replicas", false);
  if (json.contains("left_out")) json.at("left_out").get_to(axis.left_out);
  if (json.contains("sizes")) json.at("sizes").get_to(axis.sizes);
}

MOLRUN_JSON(OriginalRun, id, metrics, setting, outputs)
MOLRUN_JSON(Enrolment, course, hand_in, most_gpus, most_minutes, defaulted)

// Calls `key` with the name of each stored key and the field that it stands for.
template <typename AnyRequest, typename Visit>
void for_each_stored_field(AnyRequest& request, const Visit& key) {
  key("recipe", request.recipe);
  key("params", request.params);
  key("args", request.args);
  key("item", request.target);
  key("site", request.site.name);
  key("runtime", request.runtime);
  key("scheduler", request.scheduler);
  key("image", request.image);
  key("cpus", request.cpus);
  key("gpus", request.gpus);
  key("all_gpus", request.all_gpus);
  key("gpu_ids", request.gpu_ids);
  key("nodes", request.nodes);
  key("allow_busy_gpus", request.allow_busy_gpus);
  key("rocm", request.rocm);
  key("venv", request.venv);
  key("conda", request.conda);
  key("modules", request.modules);
  key("binds", request.binds);
  key("env", request.env);
  key("secrets", request.secrets);
  key("until", request.until);
  key("extended_length", request.extended_length);
  key("slurm", request.slurm);
  key("sweep", request.sweep);
  key("parent", request.parent);
  key("swept_sizes", request.swept_sizes);
  key("upstream", request.upstream);
  key("inherited_env", request.inherited_env);
  key("command_line", request.command_line.args);
  key("directory", request.command_line.directory);
  key("original", request.original);
  key("preferred_variants", request.preferred_variants);
  key("found_folders", request.found_folders);
  key("images", request.site.images);
  key("environments", request.site.environments);
  key("site_gpu", request.site.gpu);
  key("site_rocm", request.site.rocm);
  key("leases", request.site.leases);
  key("site_file", request.site.file);
  key("datasets", request.site.datasets);
  key("cluster", request.site.cluster);
  key("storage", request.storage.folder);
  key("store", request.storage.store);
  key("trusted", request.storage.trusted);
  key("shared", request.storage.shared);
  key("class_store", request.storage.class_store);
  key("enrolment", request.enrolment);
}

inline void to_json(Json& json, const Request& request) {
  for_each_stored_field(request, [&](const char* key, const auto& field) { json[key] = field; });
}

inline void from_json(const Json& json, Request& request) {
  for_each_stored_field(request, [&]<typename Field>(const char* key, Field& field) {
    if (json.contains(key)) field = json.at(key).get<Field>();
  });
}

}  // namespace molrun::plan
