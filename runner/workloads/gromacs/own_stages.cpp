#include "workloads/gromacs/own_stages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "preparation/structure_file.hpp"
#include "workloads/gromacs/md_operand.hpp"

namespace molrun::workloads {
namespace {

constexpr std::uint64_t most_mdp_bytes = 1'000'000;

OwnStage read_stage(const fs::path& file, plan::InspectedWorkload& found) {
  require_file(file);
  if (fs::file_size(file) > most_mdp_bytes) {
    fail(Fault::usage, file.string() + " has over 1 MB", "give an mdp file");
  }
  OwnStage stage{.name = "md",
                 .file_name = printable(file.filename().string()),
                 .mdp = {preparation::read_text(file), file}};
  for (const char* key : {"tcoupl", "pcoupl"}) {
    stage.expected_warnings += static_cast<int>(stage.mdp.get(key) == "berendsen");
  }
  if (stage.expected_warnings > 0) {
    found.notes.push_back(
        stage.file_name +
        " uses Berendsen's coupling, which suits only an equilibration; grompp's warning of it is allowed");
  }
  return stage;
}

// molrun's own equilibration aims for the production's temperature.
void check_temperature(const OwnStage& production, const plan::Task& task, plan::InspectedWorkload& found) {
  const auto own = production.mdp.temperature();
  const auto asked = parse_number(variable(task.request.params, "temperature"));
  if (!own || !asked) return;
  if (!is_given(task.asked, "temperature") || is_one_of("temperature", task.asked.enrolment.defaulted)) {
    found.defaults["temperature"] = to_text(std::clamp(*own, 250.0, 600.0));
  } else if (std::abs(*own - *asked) > 0.5) {
    fail(Fault::usage,
         fmt::format("--temperature is {} K, but {} has ref-t = {}", *asked, production.file_name, *own),
         "leave the option out, or change the file");
  }
}

void set_seeds(OwnStage& stage, std::int64_t seed) {
  for (const char* key : {"gen-seed", "ld-seed"}) stage.mdp.set(key, std::to_string(seed));
}

std::optional<std::int64_t> seed_of(const plan::Task& task) {
  return is_given(task.asked, "seed") ? parse_integer(variable(task.request.params, "seed")) : std::nullopt;
}

// With the same velocities and the same noise, replicas would be copies.
void make_independent(std::vector<OwnStage>& stages, std::int64_t seed, plan::InspectedWorkload& found) {
  const auto draws_velocities = [](const OwnStage& stage) {
    return !stage.mdp.is_minimisation() && stage.mdp.get("gen-vel") == "yes";
  };
  bool has_velocities = std::ranges::any_of(stages, draws_velocities);
  for (std::int64_t number = 0; OwnStage & stage : stages) {
    if (stage.mdp.is_minimisation()) continue;
    set_seeds(stage, (seed + ++number * 100'000'000) % INT32_MAX);
    if (std::exchange(has_velocities, true)) continue;
    stage.mdp.set("gen-temp", to_text(stage.mdp.temperature().value_or(300)));
    stage.mdp.set("gen-vel", "yes");
    stage.mdp.set("continuation", "no");
    found.notes.push_back(stage.file_name +
                          " is run with new velocities from the seed, since no stage draws any");
  }
}

}  // namespace

std::vector<OwnStage> read_own_stages(const std::vector<fs::path>& files, const plan::Task& task,
                                      plan::InspectedWorkload& found) {
  std::vector<OwnStage> stages;
  int minimisations = 0;
  int equilibrations = 0;
  for (const fs::path& file : files) {
    OwnStage& stage = stages.emplace_back(read_stage(file, found));
    if (stage.mdp.is_minimisation()) {
      const bool is_first = stages.size() == 1;
      minimisations += 1 + static_cast<int>(minimisations == 0 && !is_first);
      stage.name = is_first ? "em" : fmt::format("em{}", minimisations);
    } else if (stages.size() < files.size()) {
      stage.name = fmt::format("eq{}", ++equilibrations);
    }
  }
  if (stages.empty() || find_named(task.recipe.params, "length") == nullptr) return stages;
  OwnStage& last = stages.back();
  if (last.mdp.is_minimisation()) {
    fail(Fault::usage,
         last.file_name + " is a minimisation, and the last mdp file has to be the production's",
         "give the files in the order in which they run; gromacs-prepare only minimises");
  }
  check_temperature(last, task, found);
  if (const auto length = parse_number(variable(task.request.params, "length"))) {
    last.mdp.set("nsteps",
                 std::to_string(std::llround(std::min(1000 * *length / last.mdp.timestep(), 1e18))));
  }
  if (const auto seed = seed_of(task)) make_independent(stages, *seed, found);
  return stages;
}

OwnStage read_own_production(const fs::path& file, const plan::Task& task, plan::InspectedWorkload& found) {
  OwnStage stage = read_stage(file, found);
  check_temperature(stage, task, found);
  if (const auto seed = seed_of(task); seed && task.request.params.contains("replicas")) {
    set_seeds(stage, *seed + 400'000'000);
  }
  stage.is_unchanged = stage.mdp.text() == read_file(file);
  return stage;
}

}  // namespace molrun::workloads
