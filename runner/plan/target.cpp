#include "plan/target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace molrun::plan {
namespace {

std::string abridged(const std::string& text) {
  return text.size() <= 40 ? text : text.substr(0, 24) + "..." + text.substr(text.size() - 12);
}

std::string describe_entity(const Entity& entity) {
  if (!entity.ccd.empty()) return "code " + entity.ccd;
  if (!entity.smiles.empty()) return "SMILES " + entity.smiles;
  if (!entity.molecule_file.empty()) return "the molecule in its file";
  std::string text = count_of(std::ssize(entity.sequence), "residue") + ", " + abridged(entity.sequence);
  for (const auto& [position, ccd] : entity.modifications) text += fmt::format(", {} at {}", ccd, position);
  if (!entity.alignment.empty()) text += ", aligned in " + printable(entity.alignment.filename().string());
  if (entity.is_aligned_in_own_input) text += ", aligned as its file says";
  return entity.is_single_sequence ? text + ", without an alignment" : text;
}

}  // namespace

std::string name_of(EntityKind kind) {
  return std::array{"protein", "dna", "rna", "ligand"}.at(static_cast<std::size_t>(kind));
}

std::int64_t count_chains(const Target& target) {
  std::int64_t count = 0;
  for (const Entity& entity : target.entities) count += std::ssize(entity.chains);
  return count;
}

std::int64_t count_residues(const Target& target) {
  std::int64_t count = 0;
  for (const Entity& entity : target.entities) {
    count += std::ssize(entity.chains) * std::ssize(entity.sequence);
  }
  return count;
}

Strings sequences_of(const Target& target) {
  std::vector<std::tuple<std::size_t, std::string, const std::string*>> chains;
  for (const Entity& entity : target.entities) {
    if (entity.sequence.empty()) continue;
    for (const std::string& id : entity.chains) {
      chains.emplace_back(id.size(), std::string(id.rbegin(), id.rend()), &entity.sequence);
    }
  }
  std::ranges::sort(chains);
  Strings sequences;
  for (const auto& chain : chains) sequences.push_back(*std::get<2>(chain));
  return sequences;
}

std::string form_of(const Target& target) {
  std::string form = target.own_input + join(target.prey_chains, ",");
  for (const Entity& entity : target.entities) {
    form +=
        fmt::format(" {}:{}:{:d}{:d}{:d}", name_of(entity.kind), join(entity.chains, ","),
                    contains(entity.sequence, "X"), entity.modifications.empty(), entity.is_single_sequence);
  }
  return form;
}

std::string chain_id(std::size_t index) {
  return static_cast<char>('A' + index % 26) + (index < 26 ? "" : chain_id(index / 26 - 1));
}

Table describe_targets(const std::vector<const Target*>& targets) {
  Table table{.header = {"target", "chains", "kind", "molecule"}};
  for (const Target* target : targets) {
    for (const Entity& entity : target->entities) {
      table.rows.push_back({&entity == target->entities.data() ? target->name : "", join(entity.chains, " "),
                            name_of(entity.kind), describe_entity(entity)});
    }
  }
  return table;
}

}  // namespace molrun::plan
