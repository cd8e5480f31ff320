#include "workloads/fold/engine_choice.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "plan/gpu_offer.hpp"
#include "plan/variant_choice.hpp"

namespace molrun::workloads {
namespace {

constexpr std::int64_t most_alphafold_chains = 62;  // the PDB format's ids

// Such as "folds only proteins, and X has DNA"; empty if it can.
std::string why_cannot_fold(const PredictionEngine& engine, const plan::Target& target) {
  if (!target.own_key.empty() && target.own_engine != engine.name) {
    return fmt::format("cannot be told of '{}' in the file of {}", target.own_key, target.name);
  }
  if (!engine.folds_only_proteins) return "";
  for (const plan::Entity& entity : target.entities) {
    if (is_protein(entity) && entity.modifications.empty()) continue;
    const std::string what = is_protein(entity)   ? "a modified residue"
                             : is_polymer(entity) ? upper_case(name_of(entity.kind))
                                                  : "a ligand";
    return fmt::format("folds only plain proteins, and {} has {} in chain {}", target.name, what,
                       entity.chains.front());
  }
  const std::int64_t chains = plan::count_chains(target);
  return chains <= most_alphafold_chains ? ""
                                         : fmt::format("takes {} chains, and {} would be one complex of {}",
                                                       most_alphafold_chains, target.name, chains);
}

std::string why_unable(const PredictionEngine& engine, const std::vector<const plan::Target*>& targets,
                       const plan::Request& request) {
  for (const plan::Target* target : targets) {
    if (std::string reason = why_cannot_fold(engine, *target); !reason.empty()) return reason;
  }
  const bool has_templates = !is_one_of(lower_case(variable(request.params, "templates")), {"", "none"});
  return has_templates && !engine.takes_templates ? "takes no templates of your own" : "";
}

// All jobs of a run on a cluster must come to the same choice, so there only the site's profile counts.
std::optional<host::Gpu> gpu_of(const plan::Request& request, const runtimes::Runtime& runtime,
                                const Environment& environment) {
  if (request.gpus == 0) return std::nullopt;
  const plan::GpuOffer offer =
      plan::uses_queue(request) ? plan::site_gpus(request) : plan::offer_gpus(request, runtime, environment);
  return offer.kinds.empty() ? std::nullopt : std::optional(offer.kinds.front().front());
}

// How well an engine's images suit the run. The worst comes first.
enum class ImageFit { none, needs_builder, unconfirmed, to_be_built, sure };

class EngineJudge {
 public:
  EngineJudge(const plan::Request& request, const plan::World& world) : request_(request), world_(world) {
    const auto runtime = runtimes::make_runtime(request.runtime, world.environment);
    chooses_image_ = runtimes::uses_images(*runtime) && request.image.empty();
    gpu_ = gpu_of(request, *runtime, world.environment);
  }

  [[nodiscard]] bool chooses_image() const { return chooses_image_; }
  [[nodiscard]] std::string hardware() const { return gpu_ ? describe(*gpu_) : "CPUs"; }

  [[nodiscard]] ImageFit image_fit(const std::string& image) const {
    if (!chooses_image_ || request_.site.images.contains(image)) return ImageFit::sure;
    const plan::VariantChoice choice = variant_of(image);
    if (choice.problem) return ImageFit::none;
    if (!choice.image.containerfile.empty() && !can_build()) return ImageFit::needs_builder;
    if (!gpu_) {
      return request_.gpus > 0 || is_one_of(catalog::cpu_target, choice.image.targets)
                 ? ImageFit::sure
                 : ImageFit::unconfirmed;
    }
    return !choice.warning.empty()          ? ImageFit::unconfirmed
           : choice.image.reference.empty() ? ImageFit::to_be_built
                                            : ImageFit::sure;
  }

  bool has_weights(const PredictionEngine& engine, const std::vector<const plan::Target*>& targets) {
    if (!databases_) databases_ = survey_databases(request_, world_);
    if (!engine.weights.patterns.empty()) {
      return !find_weights(engine.name, chooses_image_ ? variant_of(engine.name).image.version : "",
                           engine.weights, targets, request_, *databases_, world_)
                  .problem;
    }
    return !request_.params.contains("weights") &&
           std::ranges::any_of(databases_->folders, [](const DatabaseFolder& folder) {
             return defect_of(choose_databases(folder, Strings{"params_ptm"})).empty();
           });
  }

 private:
  [[nodiscard]] bool can_build() const {
    return std::ranges::any_of(runtimes::runtime_kinds(), [&](const runtimes::RuntimeKind& kind) {
      return kind.builds_images &&
             (kind.name == request_.runtime || runtimes::is_installed_runtime(kind.name, world_.environment));
    });
  }

  [[nodiscard]] plan::VariantChoice variant_of(const std::string& image) const {
    return plan::choose_variant(world_.catalog.variants(image), {.gpu = gpu_, .rocm = request_.rocm});
  }

  const plan::Request& request_;
  const plan::World& world_;
  bool chooses_image_ = false;
  std::optional<host::Gpu> gpu_;
  std::optional<DatabaseSurvey> databases_;
};

struct Candidate {
  const PredictionEngine* engine = nullptr;
  ImageFit fit = ImageFit::none;
  bool has_weights = false;
  bool is_of_input = false;  // the user's file is in its format
};

std::string reason_for(const Candidate& chosen, const std::string& first_obstacle, const EngineJudge& judge) {
  Strings reasons;
  if (chosen.is_of_input) reasons.emplace_back("the input is in its format");
  if (!first_obstacle.empty()) reasons.push_back(first_obstacle);
  if (judge.chooses_image() && chosen.fit != ImageFit::none) {
    reasons.push_back(fmt::format("it has an image that {} {}",
                                  chosen.fit <= ImageFit::unconfirmed ? "may suit" : "suits",
                                  judge.hardware()));
  }
  reasons.emplace_back(chosen.has_weights ? "its weights are here"
                                          : "no engine that could do it has its weights here yet");
  return fmt::format("the engine is {}: {}", chosen.engine->title, join(reasons, "; "));
}

}  // namespace

void require_able_engine(const PredictionEngine& engine, const std::vector<const plan::Target*>& targets,
                         const plan::Request& request) {
  const std::string reason = why_unable(engine, targets, request);
  if (reason.empty()) return;
  Strings able;
  for (const PredictionEngine& other : prediction_engines()) {
    if (why_unable(other, targets, request).empty()) able.push_back(other.name);
  }
  const std::string other_fix =
      contains(reason, "one complex") ? "to predict each sequence by itself, add --each; or " : "";
  fail(Fault::usage, engine.title + " " + reason,
       able.empty() ? "no one engine can fold all these targets: make a run for each kind of file"
                    : other_fix + "use molrun run fold, with --engine " + join(able, " or "));
}

plan::ImageChoice choose_engine(const plan::Request& request, const std::vector<const plan::Target*>& targets,
                                const plan::World& world) {
  std::string name = variable(request.params, "engine");
  const std::string image = split(request.image, '@').front();
  if (is_one_of(name, {"", "auto"}) && find_named(prediction_engines(), image) != nullptr) name = image;
  if (!is_one_of(name, {"", "auto"})) return {.image = engine_named(name).name, .params = {{"engine", name}}};

  EngineJudge judge(request, world);
  std::vector<Candidate> candidates;
  std::string first_obstacle;
  for (const PredictionEngine& engine : prediction_engines()) {
    const std::string obstacle = why_unable(engine, targets, request);
    if (!obstacle.empty() && candidates.empty() && first_obstacle.empty()) {
      first_obstacle = engine.title + " " + obstacle;
    }
    if (!obstacle.empty()) continue;
    candidates.push_back({&engine, judge.image_fit(engine.name), judge.has_weights(engine, targets),
                          !targets.empty() && targets.front()->own_engine == engine.name});
  }
  if (candidates.empty()) require_able_engine(prediction_engines().back(), targets, request);
  const Candidate& best = *std::ranges::max_element(candidates, {}, [](const Candidate& candidate) {
    return std::tuple(candidate.fit != ImageFit::none, candidate.has_weights,
                      candidate.has_weights && candidate.is_of_input, candidate.fit);
  });
  return {.image = best.engine->name,
          .params = {{"engine", best.engine->name}},
          .reason = reason_for(best, first_obstacle, judge)};
}

plan::ImageChoice choose_alphafold_image(const plan::Request& request,
                                         const std::vector<const plan::Target*>& /*targets*/,
                                         const plan::World& world) {
  const bool has_begun = request.preferred_variants && request.parent.empty();
  if (has_begun || request.params.contains("program")) return {};
  const EngineJudge judge(request, world);
  const ImageFit own = judge.image_fit("alphafold");
  if (own == ImageFit::sure || request.gpus == 0 || judge.image_fit("colabfold") != ImageFit::sure) return {};
  return {
      .image = "colabfold",
      .is_kept = true,
      .reason = fmt::format("no image of AlphaFold 2 is known to suit {}, so ColabFold runs the same models. "
                            "It uses no templates, "
                            "and names its files in its own way; --image alphafold insists on the original",
                            judge.hardware())};
}

}  // namespace molrun::workloads
