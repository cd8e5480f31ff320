// The workload of the recipe fold, and of alphafold and alphafold3, which each have one engine.
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "analysis/formats/gzip.hpp"
#include "support/console.hpp"
#include "workloads/fold/batches.hpp"
#include "workloads/fold/engine_choice.hpp"
#include "workloads/fold/engines/alphafold_options.hpp"
#include "workloads/fold/input/targets.hpp"
#include "workloads/fold/prediction_steps.hpp"

namespace molrun::workloads {
namespace {

constexpr std::int64_t usual_batch_size = 32;

bool is_date(const std::string& text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
  const auto number = [&](std::size_t at, std::size_t size) {
    return static_cast<unsigned>(parse_integer(text.substr(at, size)).value_or(0));
  };
  using namespace std::chrono;
  return number(0, 4) > 0 &&
         (year(static_cast<int>(number(0, 4))) / month(number(5, 2)) / day(number(8, 2))).ok();
}

void require_structure(const fs::path& file) {
  const std::string text = analysis::read_unpacked(file, analysis::most_structure_bytes);
  if (text.starts_with("ATOM") || contains(text, "\nATOM") || contains(text, "\rATOM") ||
      contains(text, "_atom_site.")) {
    return;
  }
  fail(Fault::usage, "--templates: " + file.string() + " is not a protein structure",
       "give a PDB or mmCIF file");
}

// A record may hold nothing of a target but AlphaFold 3's JSON.
void complete_targets(plan::Targets& targets) {
  for (plan::Target& target : targets) {
    if (!target.entities.empty()) continue;
    target = finish_target(
        engine_named(target.own_engine).read_own_input(Json::parse(target.own_input), "/").at(0));
  }
}

// Reads what a prediction needs of the machine, and tells the user what to expect.
class PredictionInspector {
 public:
  PredictionInspector(const PredictionEngine& engine, const plan::Task& task, const plan::World& world)
      : engine_(engine),
        task_(task),
        world_(world),
        params_(task.request.params),
        targets_(plan::all_targets(task.asked.sweep.empty() ? task.request : task.asked)) {}

  plan::InspectedWorkload inspect() && {
    require_able_engine(engine_, targets_, task_.request);
    require_date();
    const auto facts = std::make_shared<PredictionFacts>(find_facts());
    const std::string image = search_image(facts->search);
    if (!image.empty()) found_.images = {image};
    found_.image_param = "engine";
    warn_of_length();
    warn_of_options();
    describe_batch(*facts);
    found_.plan = [&engine = engine_, facts, image](plan::WorkContext context, plan::Work& work) {
      plan::Targets targets;
      if (!context.targets.empty() && context.targets.front().entities.empty()) {
        complete_targets(targets = {context.targets.front()});
        context.targets = targets;
      }
      if (context.targets.empty()) ask_for_downloads_of_complexes(engine, *facts, context, work);
      plan_prediction(engine, *facts, image, context, work);
    };
    return std::move(found_);
  }

 private:
  // `molrun prepare` may be given no sequence. Then it is for complexes too.
  static void ask_for_downloads_of_complexes(const PredictionEngine& engine, const PredictionFacts& facts,
                                             plan::WorkContext context, plan::Work& work) {
    if (!facts.search.databases.folders.empty() ||
        !is_one_of(text_in(context.params, "model_preset"), {"", "auto"})) {
      return;
    }
    const plan::Targets dimer{
        {.entities = {{.chains = {"A"}, .sequence = "A"}, {.chains = {"B"}, .sequence = "C"}}}};
    context.targets = dimer;
    plan::Work other;
    plan_prediction(engine, facts, "", context, other);
    work.downloads = other.downloads;
  }

  void require_date() const {
    const std::string date = variable(params_, "max_template_date");
    if (date.empty() || is_date(date)) return;
    fail(Fault::usage, "--max-template-date cannot be '" + date + "'", "write it as 2021-09-30");
  }

  PredictionFacts find_facts() {
    PredictionFacts facts{.search = inspect_search(task_, world_, engine_.own_databases, found_)};
    const auto is_one_of_many = [](const plan::Target* target) {
      return !target->job.empty() || !target->prey_chains.empty();
    };
    facts.search.links = std::ranges::any_of(targets_, is_one_of_many) &&
                         (!task_.asked.sweep.empty() || !task_.request.parent.empty());
    if (!task_.execution.image.empty()) facts.image = task_.execution.image.front().image;
    if (!engine_.weights.patterns.empty()) {
      facts.weights = find_weights(engine_.name, facts.image.version, engine_.weights, targets_,
                                   task_.request, facts.search.databases, world_);
    }
    if (const auto& gpus = task_.execution.lease_request.candidates; !gpus.empty()) {
      facts.gpu = gpus.front().vendor;
    }
    facts.searches_templates = !params_.contains("templates");
    for (const std::string& file : items_of(variable(params_, "templates"), ",")) {
      if (lower_case(file) == "none") continue;
      keep_own_file(file, "template", task_, facts.search, found_);
      if (is_present(file)) require_structure(file);  // a resumed run may have only its copy
      facts.templates.push_back(facts.search.own_files.at(file));
    }
    return facts;
  }

  // Anything but a search of databases needs only Python.
  [[nodiscard]] std::string search_image(const SearchFacts& facts) const {
    const SearchMethod method = facts.method;
    const bool searches = targets_.empty() || std::ranges::any_of(targets_, [](const plan::Target* target) {
                            return std::ranges::any_of(target->entities, needs_search);
                          });
    const bool has_programs =
        method == SearchMethod::server || (method == SearchMethod::hmmer && !engine_.own_databases.empty());
    return searches && !has_programs ? image_for_searches(facts) : "";
  }

  // The memory that is needed grows with the square of the length. As a rule of thumb, 16 GiB hold 1,400
  // residues.
  void warn_of_length() {
    const auto& gpus = task_.execution.lease_request.candidates;
    if (gpus.empty() || !gpus.front().vram_bytes) return;
    const auto most = static_cast<std::int64_t>(
        350 * std::sqrt(static_cast<double>(*gpus.front().vram_bytes) / (1U << 30U)));
    const auto count = std::ranges::count_if(
        targets_, [&](const plan::Target* target) { return plan::count_residues(*target) > most; });
    if (count == 0) return;
    found_.warnings.push_back(fmt::format(
        "{} of over {} residues may not fit the GPU's {}; predict the domains apart, or use a larger GPU",
        count_of(count, "target"), most, gibibytes(*gpus.front().vram_bytes)));
  }

  void warn_of_options() {
    Strings& warnings = found_.warnings;
    if (find_named(task_.asked.sweep, "target") == nullptr && task_.request.gpus > 1) {
      warnings.emplace_back("one prediction uses one GPU; more GPUs help only with several targets");
    }
    const bool relaxes = !is_one_of(variable(params_, "relax"), {"", "none"});
    if (relaxes && !engine_.folds_only_proteins) {
      warnings.push_back(engine_.title + " relaxes no model, so --relax has no effect");
    }
    Strings unknown;
    for (const plan::Target* target : targets_) {
      if (relaxes && engine_.folds_only_proteins && has_unknown_residue(*target)) {
        unknown.push_back(target->name);
      }
    }
    if (!unknown.empty()) {
      warnings.push_back(first_few(unknown) +
                         " will not be relaxed, which an unknown residue (X) makes impossible");
    }
    if (engine_.name == "alphafold" && params_.contains("weights")) {
      warnings.emplace_back(
          "AlphaFold 2 takes the parameters from the folder of its databases, so --weights has no effect");
    }
    if (engine_.folds_only_proteins && !std::ranges::all_of(targets_, has_chains_in_order)) {
      warnings.push_back(engine_.title +
                         " names the chains A, B, C and so on, with the copies of each protein in a row");
    }
    if (engine_.name == "alphafold3" && task_.request.gpus == 0) {
      warnings.emplace_back("without a GPU, AlphaFold 3 needs release 3.0.4 or later");
    }
  }

  static bool has_chains_in_order(const plan::Target* target) {
    std::size_t index = 0;
    return std::ranges::all_of(target->entities, [&](const plan::Entity& entity) {
      return std::ranges::all_of(entity.chains,
                                 [&](const std::string& id) { return id == plan::chain_id(index++); });
    });
  }

  // A complex gets other models than a monomer.
  void describe_batch(const PredictionFacts& facts) {
    const plan::Axis* batch = find_named(task_.asked.sweep, "target");
    if (batch == nullptr) return;
    const Values params = plan::typed_params(task_.request, task_.recipe);
    std::int64_t models = 0;
    for (const bool is_complex : {false, true}) {
      const auto is_of_kind = [&](const plan::Target* target) {
        return (plan::count_chains(*target) > 1) == is_complex;
      };
      const auto first = std::ranges::find_if(targets_, is_of_kind);
      if (first == targets_.end()) continue;
      plan::Work work;
      models += std::ranges::count_if(targets_, is_of_kind) * engine_
                                                                  .plan(facts,
                                                                        {.params = params,
                                                                         .env = task_.request.env,
                                                                         .facts = task_.facts,
                                                                         .cpus = 1,
                                                                         .targets = {*first, 1}},
                                                                        work)
                                                                  .models;
    }
    found_.notes.push_back(fmt::format(
        "the batch has {}, which take {}{}", count_of(std::ssize(targets_), "target"),
        count_of(models, "prediction"), task_.asked.sweep.size() > 1 ? " at the sweep's first values" : ""));
  }

  const PredictionEngine& engine_;
  const plan::Task& task_;
  const plan::World& world_;
  const std::map<std::string, std::string>& params_;
  std::vector<const plan::Target*> targets_;
  plan::InspectedWorkload found_;
};

plan::InspectedWorkload inspect_with(const std::string& engine, const plan::Task& task,
                                     const plan::World& world) {
  return PredictionInspector(engine_named(engine), task, world).inspect();
}

void read_fold_operands(const Strings& operands, plan::Request& request) {
  pin_databases(request);
  const auto size = parse_integer(variable(request.params, "batch_size"));
  give_targets(read_targets(operands, request), std::max<std::int64_t>(1, size.value_or(usual_batch_size)),
               request);
}

// Each target has a run of its own.
void read_operands_of_one_engine(const Strings& operands, plan::Request& request) {
  pin_databases(request);
  give_targets(read_targets(operands, request), std::nullopt, request);
}

void read_alphafold_operands(const Strings& operands, plan::Request& request) {
  read_operands_of_one_engine(operands, request);
  if (request.targets.empty() && find_named(request.sweep, "predictions") == nullptr) {
    request.params.emplace("predictions", "1");
  }
}

}  // namespace

plan::WorkloadKind fold_workload() {
  return {.inspect =
              [](const plan::Task& task, const plan::World& world) {
                return inspect_with(variable(task.request.params, "engine"), task, world);
              },
          .takes_args = true,
          .operands = "FILE...",
          .read_operands = read_fold_operands,
          .choose_image = choose_engine};
}

plan::WorkloadKind alphafold_workload() {
  const auto inspect = [](const plan::Task& task, const plan::World& world) {
    return inspect_with(split(task.request.image, '@').front() == "colabfold" ? "colabfold" : "alphafold",
                        task, world);
  };
  return {.inspect = inspect,
          .takes_args = true,
          .operands = "FASTA...",
          .read_operands = read_alphafold_operands,
          .list_datasets = list_databases,
          .choose_image = choose_alphafold_image};
}

plan::WorkloadKind alphafold3_workload() {
  return {.inspect = std::bind_front(inspect_with, "alphafold3"),
          .takes_args = true,
          .operands = "FASTA|JSON...",
          .read_operands = read_operands_of_one_engine};
}

}  // namespace molrun::workloads
