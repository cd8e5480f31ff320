// The stored form of a request: the key `request` of a run's record. Keys may be added, but never renamed.
#pragma once

#include <algorithm>

#include "catalog/site_json.hpp"
#include "plan/request.hpp"
#include "plan/target_json.hpp"

namespace molrun::plan {

// Under `item`, a run's only target is also stored as one text: its engine's own JSON, or else its sequences
// with colons between them. Records without the key `targets` have nothing else.
inline std::string item_of(const Targets& targets) {
  if (targets.size() != 1) return "";
  return targets[0].own_input.empty() ? join(sequences_of(targets[0]), ":") : targets[0].own_input;
}

inline Targets targets_in_item(const std::string& item) {
  if (item.empty()) return {};
  if (item.starts_with('{') || item.starts_with('[')) {
    return {{.own_engine = "alphafold3", .own_input = item}};
  }
  Target target;
  for (std::size_t index = 0; const std::string& sequence : split(item, ':')) {
    auto entity = std::ranges::find(target.entities, sequence, &Entity::sequence);
    if (entity == target.entities.end()) entity = target.entities.insert(entity, {.sequence = sequence});
    entity->chains.push_back(chain_id(index++));
  }
  return {target};
}

inline void to_json(Json& json, const Axis& axis) {
  json = {{"name", axis.name}, {"values", axis.values}, {"items", Json::array()}};
  for (const Targets& targets : axis.targets) json["items"].push_back(item_of(targets));
  if (!axis.targets.empty()) json["targets"] = axis.targets;
  if (axis.are_replicas) json["are_replicas"] = true;
  if (!axis.sizes.empty()) json.update(Json{{"left_out", axis.left_out}, {"sizes", axis.sizes}});
}

inline void from_json(const Json& json, Axis& axis) {
  json.at("name").get_to(axis.name);
  json.at("values").get_to(axis.values);
  if (json.contains("targets")) {
    json.at("targets").get_to(axis.targets);
  } else {
    for (const Json& item : json.at("items")) axis.targets.push_back(targets_in_item(item));
  }
  axis.are_replicas = json.value("are_replicas", false);
  if (json.contains("left_out")) json.at("left_out").get_to(axis.left_out);
  if (json.contains("sizes")) json.at("sizes").get_to(axis.sizes);
}

MOLRUN_JSON(OriginalRun, id, metrics, setting, outputs)
MOLRUN_JSON(Enrolment, course, hand_in, most_gpus, most_minutes, most_cpus, most_bytes, defaulted)

// Calls `key` with the name of each stored key and the field that it stands for.
template <typename AnyRequest, typename Visit>
void for_each_stored_field(AnyRequest& request, const Visit& key) {
  key("recipe", request.recipe);
  key("params", request.params);
  key("args", request.args);
  key("targets", request.targets);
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
  json["item"] = item_of(request.targets);
}

inline void from_json(const Json& json, Request& request) {
  for_each_stored_field(request, [&]<typename Field>(const char* key, Field& field) {
    if (json.contains(key)) field = json.at(key).get<Field>();
  });
  if (!json.contains("targets")) request.targets = targets_in_item(json.value("item", ""));
}

}  // namespace molrun::plan
