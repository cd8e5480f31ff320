#include "workloads/fold/prediction_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "plan/target_json.hpp"
#include "report/screen.hpp"
#include "support/hash.hpp"
#include "workloads/fold/batch_scores.hpp"
#include "workloads/fold/batches.hpp"
#include "workloads/fold/fold_methods.hpp"
#include "workloads/fold/input/engine_input.hpp"
#include "workloads/fold/reading.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* prediction_file = "prediction.json";
constexpr const char* folder_of_one = "prediction";
constexpr const char* folder_of_batch = "predictions";
constexpr const char* best_model_name = "best";

class PredictionPlanner {
 public:
  PredictionPlanner(const PredictionEngine& engine, const PredictionFacts& facts,
                    const plan::WorkContext& context, plan::Work& work)
      : engine_(engine),
        facts_(facts),
        context_(context),
        work_(work),
        is_batch_(!context.targets.empty() && !context.targets.front().job.empty()),
        setup_(engine.plan(facts, context, work)),
        last_step_(setup_.first_step) {}

  std::int64_t plan(const std::string& search_image) {
    find_proteins();
    if (!proteins_.empty() || context_.targets.empty()) add_search(search_image);
    if (!setup_.data_pipeline.empty()) add_data_pipeline();
    add_prediction();
    add_scores();
    describe_prediction(engine_, facts_, setup_.models, context_, work_);
    is_batch_ ? add_results_of_batch() : add_results();
    if (facts_.weights.problem) work_.problems.push_back(*facts_.weights.problem);
    append(work_.downloads, facts_.weights.downloads);
    return setup_.models;
  }

 private:
  [[nodiscard]] const plan::Results& results() const { return context_.facts.results; }
  [[nodiscard]] fs::path output_folder() const { return is_batch_ ? folder_of_batch : folder_of_one; }
  [[nodiscard]] fs::path best_model() const {
    return setup_.best_model.empty() ? fs::path(best_model_name + engine_.model_extension)
                                     : folder_of_one / setup_.best_model;
  }

  // The chains of a batch that have one sequence and one source share a folder.
  [[nodiscard]] fs::path folder_of(const plan::Entity& protein) const {
    const fs::path all = alignments_folder;
    if (!is_batch_) return setup_.has_alignments_in_one_folder ? all : all / protein.chains.front();
    const std::string source =
        fmt::format("{} {} {}", protein.alignment.string(), protein.first_column, needs_search(protein));
    return all / digest_of({protein.sequence, source}).substr(0, 12);
  }

  void find_proteins() {
    for (const plan::Target& target : context_.targets) {
      const bool is_paired = std::ranges::count_if(target.entities, is_protein) > 1;
      for (const plan::Entity& entity : target.entities) {
        if (!is_protein(entity)) continue;
        const fs::path& folder = folders_[&entity] = folder_of(entity);
        const auto known = std::ranges::find(proteins_, folder, &AlignedProtein::folder);
        (known != proteins_.end() ? *known : proteins_.emplace_back(AlignedProtein{&entity, folder}))
            .is_paired |= is_paired;
      }
    }
  }

  plan::Step& add_step(plan::Step step) {
    if (!last_step_.empty()) step.needs = {last_step_};
    step.waits_for = step.is_analysis ? "" : setup_.waits_for;
    last_step_ = step.name;
    return work_.steps.emplace_back(std::move(step));
  }

  void add_search(const std::string& image) {
    // `molrun prepare` may be given no sequence.
    const bool is_for_any = context_.targets.empty();
    const bool searches = is_for_any || std::ranges::any_of(proteins_, [](const AlignedProtein& each) {
                            return needs_search(*each.protein);
                          });
    const bool pairs = is_for_any || std::ranges::any_of(proteins_, &AlignedProtein::is_paired);
    const SearchSet set = !searches         ? SearchSet{}
                          : setup_.searches ? *setup_.searches
                                            : choose_searches(facts_.search.method, facts_.search.databases,
                                                              context_.params, pairs, work_);
    plan::Step& step = add_step(search_step(proteins_, set, facts_.search, context_));
    step.image = image;
    describe_search(set, context_, work_);
    if (!image.empty()) step.command.argv.front() = "python3";
    for (const AlignedProtein& aligned : is_batch_ ? std::vector<AlignedProtein>{} : proteins_) {
      const plan::Entity& protein = *aligned.protein;
      if (protein.is_single_sequence || protein.is_aligned_in_own_input) continue;
      const bool has_uniref90 = needs_search(protein) && set.databases.contains("uniref90");
      plan::make_analysis(work_.steps.emplace_back(plan::Step{
          .name = coverages_.emplace_back("coverage-" + protein.chains.front()),
          .summary = "Measure the alignment of chain " + protein.chains.front(),
          .command = {{"msa", aligned.folder / (has_uniref90 ? "uniref90_hits.sto" : "unpaired.a3m")}},
          .needs = {search_step_name}}));
    }
  }

  [[nodiscard]] Json json_of(const plan::Target& target) const {
    Json json{{"name", target.name},
              {"job", is_batch_ ? target.job : folder_of_one},
              {"folder", is_batch_ ? output_folder() / target.job : output_folder()}};
    for (const plan::Entity& entity : target.entities) {
      Json molecule = entity;
      molecule.erase("alignment");
      if (is_protein(entity)) molecule["alignments"] = folders_.at(&entity);
      json["molecules"].push_back(std::move(molecule));
    }
    if (uses_own_input(target)) json["own_input"] = Json::parse(target.own_input);
    return json;
  }

  [[nodiscard]] bool uses_own_input(const plan::Target& target) const {
    return target.own_engine == engine_.name && !target.own_input.empty();
  }

  [[nodiscard]] plan::Step engine_step(const std::string& name, const Strings& options,
                                       const Strings& command) const {
    plan::Step step = script_step(name, "predict.py", facts_.search, context_.params);
    step.command.argv.emplace_back(prediction_file);
    append(step.command.argv, options);
    append(step.command.argv, command);
    step.inputs.emplace_back("template");
    Json json{{"format", 1},
              {"engine", engine_.name},
              {"device", context_.gpus > 0 ? "gpu" : "cpu"},
              {"seed", context_.params.at("seed")},
              {"weights", facts_.weights.folders},
              {"templates", facts_.templates},
              {"searches_templates", facts_.searches_templates},
              {"targets", Json::array()}};
    for (const plan::Target& target : context_.targets) {
      json["targets"].push_back(json_of(target));
      for (const fs::path& file :
           uses_own_input(target) ? files_named_in(target.own_input) : std::vector<fs::path>{}) {
        step.mounts.push_back({file, file, true});
      }
    }
    step.files = {{prediction_file, dump(json)}};
    add_cache_mounts(facts_.search, step.mounts);
    return step;
  }

  void add_data_pipeline() {
    plan::Step& step = add_step(engine_step("templates", {"--data-pipeline", "--"}, setup_.data_pipeline));
    step.summary = "Search for templates, and for the relatives of RNA";
    step.cpus = context_.cpus;
    step.outputs = {"templates"};
    std::ranges::copy(setup_.data_pipeline_mounts, std::back_inserter(step.mounts));
  }

  void add_prediction() {
    plan::Step& step = add_step(engine_step("predict", {"--"}, setup_.command));
    append(step.command.argv, context_.args);
    step.summary = fmt::format(
        "Make {}{} with {}", count_of(setup_.models, "model"),
        is_batch_ ? " of each of " + count_of(std::ssize(context_.targets), "target") : "", engine_.title);
    step.command.env = setup_.env;
    step.gpus = std::min(context_.gpus, 1);
    step.outputs = {output_folder()};
    step.logs_versions = true;
    std::ranges::copy(setup_.mounts, std::back_inserter(step.mounts));
    std::ranges::copy(facts_.weights.mounts, std::back_inserter(step.mounts));
    if (!is_batch_) return;
    // The targets that were finished are scored although others failed, and a resume tries only the others.
    static const Pattern finished(R"(^finished (\d+) of)");
    step.may_fail = true;
    step.metrics = {{"finished", finished}};
    step.progress = {finished, static_cast<double>(context_.targets.size())};
    step.checkpoint = {.file = output_folder(),
                       .is_far_enough = [](const Values& metrics) { return metrics.contains("finished"); }};
  }

  void add_scores() {
    const auto failure = context_.facts.failures.find("predict");
    if (failure != context_.facts.failures.end()) work_.failure = failure->second;
    plan::Step step{.name = "scores",
                    .summary = "Rank the models, and score them",
                    .command = {{"fold", output_folder()}}};
    step.may_fail = work_.failure.has_value();
    Strings& args = step.command.argv;
    if (const std::string partners = context_.targets.empty() ? "" : partners_of(context_.targets.front());
        !partners.empty()) {
      append(args, {"--between", partners});
    }
    if (const plan::Input* reference = find_named(context_.facts.inputs, "reference")) {
      append(args, {"--reference", reference->path});
      step.inputs = {reference->name};
    }
    if (!is_batch_ && setup_.best_model.empty()) {
      append(args, {"--best", best_model()});
      step.outputs = {best_model()};
    }
    if (is_batch_) {
      step.read_result = [](const fs::path& run) {
        return read_batch_scores(run / "scores/models.csv", run / folder_of_batch);
      };
    }
    plan::make_analysis(step);
    add_step(step);
  }

  void add_results() {
    if (context_.targets.empty()) return;
    const plan::Target& target = context_.targets.front();
    work_.metrics = {{"residues", plan::count_residues(target)}};
    work_.notes.push_back(
        fmt::format("{}: {} by {}", target.name, count_of(setup_.models, "prediction"), engine_.title));
    work_.named_outputs["model"] = best_model();
    const auto is_done = [&](const std::string& step) { return results().contains(step); };
    if (!is_done("scores") || !std::ranges::all_of(coverages_, is_done)) return;
    std::optional<double> least_neff;
    for (const std::string& step : coverages_) {
      least_neff = std::min(least_neff.value_or(HUGE_VAL), number_in(results().at(step), "neff").value_or(0));
    }
    if (std::ranges::any_of(target.entities, &plan::Entity::is_single_sequence)) {
      work_.sections.push_back({.findings = {report::no_alignment_finding()}, .is_result = true});
    }
    add_reading(results().at("scores"), least_neff, best_model(), work_);
  }

  void add_results_of_batch() {
    work_.metrics = {{"targets", std::ssize(context_.targets)}};
    work_.named_outputs = {{"models", output_folder()}};
    if (!results().contains("scores")) return;
    const Table& ranking =
        work_.sections
            .emplace_back(ranking_section(results().at("scores"), context_.targets, output_folder()))
            .table;
    work_.metrics["predicted"] = std::ssize(ranking.rows);
    work_.headline = fmt::format("{} of {} predicted", ranking.rows.size(),
                                 count_of(std::ssize(context_.targets), "target"));
    if (!work_.failure && ranking.rows.size() < context_.targets.size()) {
      work_.failure = {"the models of some targets could not be scored", "logs/scores.log says why"};
    }
  }

  const PredictionEngine& engine_;
  const PredictionFacts& facts_;
  const plan::WorkContext& context_;
  plan::Work& work_;
  bool is_batch_;
  EngineSetup setup_;
  std::string last_step_;  // that the next one needs
  std::vector<AlignedProtein> proteins_;
  std::map<const plan::Entity*, fs::path> folders_;
  Strings coverages_;  // the steps' names
};

}  // namespace

std::int64_t plan_prediction(const PredictionEngine& engine, const PredictionFacts& facts,
                             const std::string& search_image, const plan::WorkContext& context,
                             plan::Work& work) {
  return PredictionPlanner(engine, facts, context, work).plan(search_image);
}

}  // namespace molrun::workloads
