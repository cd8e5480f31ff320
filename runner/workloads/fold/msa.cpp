// The workload of the recipe msa: the search alone, whose alignments every engine then finds in the cache.
#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "workloads/fold/batches.hpp"
#include "workloads/fold/fold_methods.hpp"
#include "workloads/fold/input/input_target.hpp"
#include "workloads/fold/input/targets.hpp"
#include "workloads/fold/search_step.hpp"

namespace molrun::workloads {
namespace {

constexpr std::size_t most_measured = 10;

void plan_msa(const SearchFacts& facts, const plan::WorkContext& context, plan::Work& work) {
  const bool pairs = text_in(context.params, "pairing") != "false";
  std::vector<AlignedProtein> proteins;
  for (const plan::Target& target : context.targets) {
    proteins.push_back({&target.entities.front(), fs::path(alignments_folder) / target.job, pairs});
  }
  const SearchSet set = choose_searches(facts.method, facts.databases, context.params, pairs, work);
  work.steps.push_back(search_step(proteins, set, facts, context));
  describe_search(set, context, work);
  work.metrics = {{"sequences", std::ssize(proteins)}};
  const plan::Results& results = context.facts.results;
  if (results.contains(search_step_name)) {
    work.metrics["searched"] = results.at(search_step_name).at("searched");
    work.headline =
        "the alignments of " + count_of(std::ssize(proteins), "protein") + " are in msas/, and in the cache";
  }
  if (proteins.size() > most_measured) return;

  Table table{.header = {"protein", "sequences", "Neff"}};
  for (std::size_t i = 0; i < proteins.size(); ++i) {
    const plan::Target& target = context.targets[i];
    plan::Step& step =
        work.steps.emplace_back(plan::Step{.name = "coverage-" + std::to_string(i + 1),
                                           .summary = "Measure the alignment of " + target.name,
                                           .command = {{"msa", proteins[i].folder / "unpaired.a3m"}},
                                           .needs = {search_step_name}});
    plan::make_analysis(step);
    if (!results.contains(step.name)) continue;
    const Values& measured = results.at(step.name);
    table.rows.push_back({target.name, text_in(measured, "depth"),
                          fmt::format("{:.1f}", number_in(measured, "neff").value_or(0))});
  }
  if (!table.rows.empty()) {
    work.sections.push_back({.title = "Alignments", .table = table, .is_result = true});
  }
}

plan::InspectedWorkload inspect_msa(const plan::Task& task, const plan::World& world) {
  plan::InspectedWorkload found;
  found.plan = std::bind_front(plan_msa, inspect_search(task, world, "", found));
  return found;
}

plan::ImageChoice choose_msa_image(const plan::Request& request,
                                   const std::vector<const plan::Target*>& /*targets*/,
                                   const plan::World& world) {
  SearchFacts facts{.databases = survey_databases(request, world)};
  facts.method = choose_search_method(request.params, facts.databases, false);
  return {.image = image_for_searches(facts)};
}

// Each distinct protein is a target.
void read_msa_operands(const Strings& operands, plan::Request& request) {
  pin_databases(request);
  request.params["each"] = "true";
  if (!parse_bool(variable(request.params, "protein")).value_or(false)) request.params["dna"] = "true";
  std::set<std::string> seen;
  for (const plan::Target& target : read_targets(operands, request)) {
    for (const plan::Entity& entity : target.entities) {
      if (!is_protein(entity) || !seen.insert(entity.sequence).second) continue;
      request.targets.push_back(
          {.name = target.name + (target.entities.size() > 1 ? "_" + entity.chains.front() : ""),
           .entities = {{.chains = {"A"}, .sequence = entity.sequence}}});
    }
  }
  if (request.targets.empty()) {
    fail(Fault::usage, "no protein is among the sequences",
         "give at least one protein; molrun makes alignments only for proteins");
  }
  name_jobs(request.targets);
}

}  // namespace

plan::WorkloadKind msa_workload() {
  return {.inspect = inspect_msa,
          .operands = "FILE...",
          .read_operands = read_msa_operands,
          .choose_image = choose_msa_image};
}

}  // namespace molrun::workloads
