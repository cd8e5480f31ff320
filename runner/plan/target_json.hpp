// A target as JSON: in a run's record, and for the scripts that start the engines. Empty keys are left out.
#pragma once

#include "plan/target.hpp"
#include "support/json.hpp"

namespace molrun::plan {

NLOHMANN_JSON_SERIALIZE_ENUM(EntityKind, {{EntityKind::protein, "protein"},
                                          {EntityKind::dna, "dna"},
                                          {EntityKind::rna, "rna"},
                                          {EntityKind::ligand, "ligand"}})
MOLRUN_JSON(Modification, position, ccd)

// Calls `key` with the name of each key and the field that it stands for.
template <typename AnyEntity, typename Visit>
void for_each_entity_field(AnyEntity& entity, const Visit& key) {
  key("chains", entity.chains);
  key("sequence", entity.sequence);
  key("ccd", entity.ccd);
  key("smiles", entity.smiles);
  key("molecule_file", entity.molecule_file);
  key("modifications", entity.modifications);
  key("alignment", entity.alignment);
  key("first_column", entity.first_column);
  key("is_aligned_in_own_input", entity.is_aligned_in_own_input);
  key("is_single_sequence", entity.is_single_sequence);
}

template <typename AnyTarget, typename Visit>
void for_each_target_field(AnyTarget& target, const Visit& key) {
  key("name", target.name);
  key("prey_chains", target.prey_chains);
  key("job", target.job);
  key("own_engine", target.own_engine);
  key("own_input", target.own_input);
  key("own_key", target.own_key);
}

inline auto write_unless_empty(Json& json) {
  return [&]<typename Field>(const char* key, const Field& field) {
    if (field != Field{}) json[key] = field;
  };
}

inline auto read_if_present(const Json& json) {
  return [&]<typename Field>(const char* key, Field& field) {
    if (json.contains(key)) field = json.at(key).get<Field>();
  };
}

inline void to_json(Json& json, const Entity& entity) {
  json["kind"] = entity.kind;
  for_each_entity_field(entity, write_unless_empty(json));
}

inline void from_json(const Json& json, Entity& entity) {
  json.at("kind").get_to(entity.kind);
  for_each_entity_field(entity, read_if_present(json));
}

inline void to_json(Json& json, const Target& target) {
  for_each_target_field(target, write_unless_empty(json));
  json["entities"] = target.entities;
}

inline void from_json(const Json& json, Target& target) {
  for_each_target_field(target, read_if_present(json));
  json.at("entities").get_to(target.entities);
}

}  // namespace molrun::plan
