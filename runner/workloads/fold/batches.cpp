#include "workloads/fold/batches.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "workloads/fold/engines/alphafold_options.hpp"

namespace molrun::workloads {
namespace {

// The time that a prediction takes grows at least with the square of its length. A batch of targets longer
// than this has fewer, so that it takes no longer.
constexpr std::int64_t usual_residues = 800;

// The targets of one run share the engine's flags, and the options of their analysis.
std::string shape_of(const plan::Target& target) {
  return fmt::format("{} {} {}", plan::count_chains(target) > 1, has_unknown_residue(target),
                     partners_of(target));
}

std::vector<plan::Targets> pack(plan::Targets targets, std::int64_t size) {
  std::map<std::string, std::vector<std::pair<std::int64_t, std::size_t>>> by_shape;  // lengths, and places
  for (std::size_t i = 0; i < targets.size(); ++i) {
    by_shape[shape_of(targets[i])].emplace_back(plan::count_residues(targets[i]), i);
  }
  std::vector<plan::Targets> batches;
  for (auto& [shape, members] : by_shape) {
    std::ranges::sort(members);
    std::int64_t room = 0;
    for (const auto& [residues, place] : members) {
      const std::int64_t longer = std::max(residues, usual_residues);
      if (room < longer * longer) {
        batches.emplace_back();
        room = size * usual_residues * usual_residues;
      }
      room -= longer * longer;
      batches.back().push_back(std::move(targets[place]));
    }
  }
  return batches;
}

}  // namespace

// In a model, the copies of a molecule follow each other.
std::string partners_of(const plan::Target& target) {
  if (target.prey_chains.empty()) return "";
  Strings bait;
  Strings prey;
  for (const plan::Entity& entity : target.entities) {
    for (const std::string& chain : entity.chains) {
      (is_one_of(chain, target.prey_chains) ? prey : bait)
          .push_back(plan::chain_id(bait.size() + prey.size()));
    }
  }
  return join(bait, ",") + ":" + join(prey, ",");
}

void name_jobs(plan::Targets& targets) {
  constexpr std::size_t longest = 60;
  std::map<std::string, int> uses;
  for (plan::Target& target : targets) {
    std::string plain = lower_case(target.name.substr(0, longest));
    std::ranges::replace_if(
        plain, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '_'; }, ' ');
    const std::string job = trim(plain).empty() ? "target" : join(words(plain), "-");
    // No name has two hyphens in a row by itself.
    const int use = ++uses[job];
    target.job = use == 1 ? job : fmt::format("{}--{}", job, use);
  }
}

void give_targets(plan::Targets targets, std::optional<std::int64_t> batch_size, plan::Request& request) {
  plan::Axis axis{.name = "target"};
  if (targets.size() == 1) {
    targets.front().name = request.params.emplace(axis.name, targets.front().name).first->second;
    request.targets = std::move(targets);
    return;
  }
  if (request.params.contains(axis.name)) {
    fail(Fault::usage, "--target names one prediction, and these are several", "leave it out");
  }
  if (batch_size) {
    // Smaller batches are better than idle GPUs.
    const std::int64_t gpus = std::max(1, request.gpus.value_or(request.all_gpus ? 8 : 1));
    const std::int64_t size = std::min(*batch_size, (std::ssize(targets) + gpus - 1) / gpus);
    name_jobs(targets);
    axis.targets = pack(std::move(targets), size);
  } else {
    for (plan::Target& target : targets) axis.targets.emplace_back().push_back(std::move(target));
  }
  for (const plan::Targets& batch : axis.targets) {
    axis.values.push_back(batch.front().name +
                          (batch.size() > 1 ? fmt::format(" and {} more", batch.size() - 1) : ""));
  }
  request.sweep.insert(request.sweep.begin(), std::move(axis));
}

}  // namespace molrun::workloads
