#include "workloads/fold/input/input_target.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "support/error.hpp"

namespace molrun::workloads {

bool is_same_molecule(const plan::Entity& a, const plan::Entity& b) {
  const auto identity = [](const plan::Entity& entity) {
    return std::tie(entity.kind, entity.sequence, entity.ccd, entity.smiles, entity.molecule_file,
                    entity.modifications);
  };
  return identity(a) == identity(b);
}

void add_copies(InputTarget& target, const InputChain& chain, std::int64_t copies) {
  if (std::ssize(target.chains) + copies > most_chains) {
    fail(Fault::usage,
         fmt::format("{} would be one complex of over {} chains", target.target.name, most_chains),
         "to predict each sequence by itself, add --each");
  }
  target.chains.insert(target.chains.end(), static_cast<std::size_t>(copies), chain);
}

std::int64_t read_copies(const std::string& text) {
  const double copies = parse_number(trim(text)).value_or(0);
  if (copies < 1 || copies > most_chains || copies != std::floor(copies)) {
    fail(Fault::usage, "'" + printable(text) + "' is not a valid number of copies",
         fmt::format("give one from 1 to {}", most_chains));
  }
  return static_cast<std::int64_t>(copies);
}

Strings chain_ids(const InputTarget& input) {
  const auto is_capital = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
  std::set<std::string> taken;
  const bool keeps_ids = std::ranges::all_of(input.chains, [&](const InputChain& chain) {
    return chain.id.empty() || (chain.id.size() <= 2 && std::ranges::all_of(chain.id, is_capital) &&
                                taken.insert(chain.id).second);
  });
  if (!keeps_ids) taken.clear();
  Strings ids;
  std::size_t next = 0;
  for (const InputChain& chain : input.chains) {
    while (taken.contains(plan::chain_id(next))) ++next;
    ids.push_back(keeps_ids && !chain.id.empty() ? chain.id : plan::chain_id(next++));
  }
  return ids;
}

plan::Target finish_target(const InputTarget& input) {
  plan::Target target = input.target;
  const Strings ids = chain_ids(input);
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const InputChain& chain = input.chains[i];
    auto entity = std::ranges::find_if(
        target.entities, [&](const plan::Entity& other) { return is_same_molecule(other, chain.molecule); });
    if (entity == target.entities.end()) entity = target.entities.insert(entity, chain.molecule);
    if (entity->alignment.empty() && !chain.molecule.alignment.empty()) {
      std::tie(entity->alignment, entity->first_column) =
          std::tie(chain.molecule.alignment, chain.molecule.first_column);
    }
    entity->chains.push_back(ids[i]);
    if (chain.is_prey) target.prey_chains.push_back(ids[i]);
  }
  return target;
}

}  // namespace molrun::workloads
