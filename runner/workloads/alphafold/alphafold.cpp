#include "workloads/alphafold/alphafold.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>

#include "plan/task.hpp"
#include "support/console.hpp"
#include "support/places.hpp"
#include "workloads/alphafold/commands.hpp"
#include "workloads/alphafold/reading.hpp"
#include "workloads/alphafold/targets.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* probe_step = "release";  // the recipe's own
constexpr const char* searches_file = "searches.json";

// What planning needs to know of the machine.
struct AlphaFoldInstallation {
  std::vector<DatabaseFolder> folders;
  std::optional<DatabaseFolder> downloads;  // unless the user has named a folder
  std::string where_sought;
  std::string declared_release;  // by the image's entry in the catalog
  fs::path cache;
  std::vector<fs::path> other_caches;
  bool is_cache_shared = false;
  bool has_nvidia = false;
};

bool is_date(const std::string& text) {
  if (text.size() != 10 || text[4] != '-' || text[7] != '-') return false;
  const auto number = [&](std::size_t at, std::size_t size) {
    return static_cast<unsigned>(parse_integer(text.substr(at, size)).value_or(0));
  };
  using namespace std::chrono;
  return number(0, 4) > 0 &&
         (year(static_cast<int>(number(0, 4))) / month(number(5, 2)) / day(number(8, 2))).ok();
}

std::int64_t count_residues(const plan::Target& target) { return std::ssize(join(target.chains, "")); }

bool has_unknown_residue(const plan::Target& target) { return contains(join(target.chains, ""), "X"); }

// Plans the search, the prediction and the scoring of one target.
class PredictionPlanner {
 public:
  PredictionPlanner(const AlphaFoldInstallation& installation, const plan::WorkContext& context,
                    plan::Work& work)
      : installation_(installation),
        context_(context),
        work_(work),
        prediction_{.chains = context.target.chains, .release = AlphaFoldRelease("")} {}

  // Returns how many predictions that makes.
  std::int64_t plan() {
    read_params();
    choose_release_and_databases();
    fit_to_release();
    add_search();
    add_prediction();
    add_results();
    return 5 * prediction_.per_model;
  }

 private:
  void add_results() {
    work_.metrics = {{"residues", count_residues(context_.target)}};
    if (!results().contains("scores") ||
        !std::ranges::all_of(coverages_, [&](const auto& step) { return results().contains(step); })) {
      return;
    }
    double least_neff = HUGE_VAL;
    for (const std::string& step : coverages_) {
      least_neff = std::min(least_neff, to_number(results().at(step).at("neff")).value_or(0));
    }
    add_reading(results().at("scores"), least_neff, fs::path(prediction_folder) / "ranked_0.pdb", work_);
  }

  [[nodiscard]] const plan::Results& results() const { return context_.facts.results; }
  [[nodiscard]] std::string param(const std::string& name) const { return needed_in(context_.params, name); }
  [[nodiscard]] std::string target_name() const {
    return context_.params.contains("target") ? param("target") : "a target";
  }
  [[nodiscard]] bool is_probed() const { return results().contains(probe_step); }

  void read_params() {
    const bool is_complex = prediction_.chains.size() > 1;
    Presets& presets = prediction_.presets = {param("model_preset"), param("db_preset") == "reduced_dbs"};
    if (presets.model == "auto") presets.model = is_complex ? "multimer" : "monomer_ptm";
    if (is_complex && !presets.is_multimer()) {
      fail(Fault::usage,
           fmt::format("--model-preset {} takes one chain, and {} has {}", presets.model, target_name(),
                       prediction_.chains.size()),
           "leave the option out for a complex, or add --each to predict each record by itself");
    }
    prediction_.template_date = param("max_template_date");
    if (!is_date(prediction_.template_date)) {
      fail(Fault::usage, "--max-template-date cannot be '" + prediction_.template_date + "'",
           "write it as 2021-09-30");
    }
    prediction_.seed = std::stoll(param("seed"));
    prediction_.per_model = presets.is_multimer() ? std::stoll(param("predictions")) : 1;
    prediction_.relax = has_unknown_residue(context_.target) ? "none" : param("relax");
    prediction_.relaxes_on_gpu = installation_.has_nvidia && context_.gpus > 0;
  }

  // Until the image has told its release, any that some folder suits will do.
  void choose_release_and_databases() {
    const std::string known = is_probed() ? needed_in(results().at(probe_step), "alphafold_release")
                                          : installation_.declared_release;
    const auto releases = known.empty() ? alphafold_generations() : std::vector{AlphaFoldRelease(known)};
    Strings defects;
    for (const AlphaFoldRelease& release : releases) {
      for (const DatabaseFolder& folder : installation_.folders) {
        const std::string defect = take(folder, release);
        if (defect.empty()) {
          work_.notes.push_back(fmt::format("AlphaFold {}{} uses the databases in {}", release.name(),
                                            known.empty() ? ", if that is the image's," : "",
                                            folder.path.string()));
          if (!defects.empty()) work_.notes.push_back("others were passed over: " + defects.front());
          return;
        }
        if (&release == &releases.front()) defects.push_back(defect);
      }
    }
    const auto are_downloaded = [&](const AlphaFoldRelease& release) {
      return take(*installation_.downloads, release).empty();
    };
    if (installation_.downloads && std::ranges::any_of(releases, are_downloaded)) {
      return work_.notes.push_back("AlphaFold " + prediction_.release.name() +
                                   " uses the downloaded databases");
    }
    report_lack(releases, defects);
  }

  // An image that has not told its release may need any edition of the multimer's parameters.
  std::string ask_for_downloads(const std::vector<AlphaFoldRelease>& releases) {
    std::string damage;
    for (const AlphaFoldRelease& release : releases) {
      take(*installation_.downloads, release);
      for (const auto& [role, database] : prediction_.databases) {
        if (database.defect.empty()) continue;
        const Database& own_edition =
            installation_.downloads->by_role.at("params" + release.multimer_suffix()).front();
        work_.downloads.push_back(role == "params" ? own_edition.dataset : database.dataset);
        if (is_present(database.beyond.back())) damage = "; of the downloads, " + database.defect;
      }
      if (!prediction_.presets.is_multimer()) break;
    }
    take(*installation_.downloads, releases.front());
    return damage;
  }

  void report_lack(const std::vector<AlphaFoldRelease>& releases, const Strings& defects) {
    const AlphaFoldRelease& release = releases.front();
    const std::string damage = installation_.downloads ? ask_for_downloads(releases) : "";
    if (!installation_.folders.empty()) {
      take(installation_.folders.front(), release);
    } else if (!installation_.where_sought.empty()) {
      take(inspect_databases(installation_.where_sought), release);
    }
    const std::string or_download =
        installation_.downloads
            ? "; or download them, which takes terabytes: the same command with prepare for run"
            : "";
    work_.problems.push_back(
        defects.empty()
            ? Problem{"AlphaFold's databases are not " +
                          (installation_.where_sought.empty() ? "on this machine"
                                                              : "in " + installation_.where_sought) +
                          damage,
                      "name their folder with --databases, or as the dataset 'alphafold' in the site's "
                      "profile" +
                          or_download}
            : Problem{
                  fmt::format("no databases suit {} with {} in AlphaFold {}: {}", prediction_.presets.model,
                              param("db_preset"), release.name(), join(defects, "; ")),
                  "'molrun list datasets' says what each folder is good for; choose with --databases, "
                  "--db-preset or --image" +
                      or_download});
  }

  std::string take(const DatabaseFolder& folder, const AlphaFoldRelease& release) {
    prediction_.release = release;
    prediction_.databases = choose_databases(folder, prediction_.presets, release);
    prediction_.data_folder = prediction_.databases.at("params").path.parent_path().parent_path();
    return defect_of(prediction_.databases);
  }

  void fit_to_release() {
    const AlphaFoldRelease& release = prediction_.release;
    if (!release.repeats_predictions()) prediction_.per_model = 1;
    if (prediction_.relax == "none" && !release.can_skip_relaxation()) {
      fail(Fault::usage,
           "AlphaFold " + release.name() + " always relaxes, which --relax none or an X rules out",
           "use an image of 2.1.2 or later");
    }
    if (prediction_.relax == "best" && !release.can_relax_best()) {
      work_.notes.push_back("AlphaFold " + release.name() +
                            " relaxes every model or none; --relax none saves that time");
    }
    work_.notes.push_back(fmt::format("{}: {} of {}", target_name(),
                                      count_of(5 * prediction_.per_model, "prediction"),
                                      prediction_.presets.model));
  }

  [[nodiscard]] plan::Step step_in_image(const std::string& name, const std::string& script) const {
    plan::Step step{
        .name = name,
        .command = {{param("python"), "-B", plan::recipe_folder(context_.facts.folder) / "python" / script}},
        .inputs = {catalog::placeholder::recipe_dir},
        .mounts = {{prediction_.data_folder, prediction_.data_folder, true}},
        .waits_for = is_probed() ? "" : "the image's release of AlphaFold"};
    for (const auto& [role, database] : prediction_.databases) {
      for (const fs::path& path : database.beyond) step.mounts.push_back({path, path, true});
    }
    return step;
  }

  void add_analysis(const std::string& name, const std::string& summary, const Strings& args,
                    const std::string& after) {
    plan::make_analysis(work_.steps.emplace_back(
        plan::Step{.name = name, .summary = summary, .command = {args}, .needs = {after}}));
  }

  void add_search() {
    plan::Step step = step_in_image("search", "alphafold_search.py");
    step.summary = "Search the databases side by side, unless the cache has the alignments";
    append(step.command.argv, {searches_file, "--cache", installation_.cache});
    if (installation_.is_cache_shared) step.command.argv.emplace_back("--shared");
    step.mounts.push_back({installation_.cache, installation_.cache, false});
    for (const fs::path& other : installation_.other_caches) {
      append(step.command.argv, {"--also", other});
      step.mounts.push_back({other, other, true});
    }
    step.needs = {probe_step};
    step.fills_cache = !context_.target.chains.empty();
    step.cpus = context_.cpus;
    step.files = {{searches_file, searches_of(prediction_)}, {fasta_file, fasta_of(prediction_)}};
    step.outputs = {alignments_folder};
    step.metrics = {{"searched", Pattern(R"(^searched (\d+))")}};
    work_.steps.push_back(step);
    for (const auto& [letter, folder] : alignment_folders(prediction_)) {
      // Small letters are numbered, for file systems that do not tell them from capitals.
      const std::size_t index = chain_letters.find(letter);
      coverages_.push_back("coverage-" + (index < 26 ? std::string{letter} : std::to_string(index + 1)));
      add_analysis(coverages_.back(), fmt::format("Measure the alignment of chain {}", letter),
                   {"msa", folder / "uniref90_hits.sto"}, "search");
    }
  }

  void add_prediction() {
    plan::Step step = step_in_image("predict", "alphafold_start.py");
    step.gpus = std::min(context_.gpus, 1);
    step.summary = "Make " + count_of(5 * prediction_.per_model, "prediction");
    append(step.command.argv,
           {step.gpus > 0 ? "gpu" : "cpu", prediction_folder,
            is_probed() ? needed_in(results().at(probe_step), "alphafold_script") : "run_alphafold.py"});
    const Strings flags = flags_of(prediction_);
    for (const std::string& arg : context_.args) {
      const std::string flag = replace_all(split(arg, '=').front(), "--no", "--") + "=";
      if (std::ranges::none_of(flags, [&](const std::string& own) { return own.starts_with(flag); })) {
        continue;
      }
      fail(Fault::usage, "molrun sets AlphaFold's " + split(arg, '=').front() + " itself",
           "see its own options: molrun run alphafold --help");
    }
    append(step.command.argv, flags);
    append(step.command.argv, context_.args);
    // It lets a long sequence spill into the host's memory. On AMD's GPUs it is reported not to help.
    if (prediction_.relaxes_on_gpu) {
      step.command.env = {{"TF_FORCE_UNIFIED_MEMORY", "1"}, {"XLA_PYTHON_CLIENT_MEM_FRACTION", "4.0"}};
    }
    step.needs = {"search"};
    step.files = {{fasta_file, fasta_of(prediction_)}};
    step.outputs = {prediction_folder};
    work_.steps.push_back(step);
    add_analysis("scores", "Rank the models, and score them", {"fold", prediction_folder}, "predict");
  }

  const AlphaFoldInstallation& installation_;
  const plan::WorkContext& context_;
  plan::Work& work_;
  Prediction prediction_;
  Strings coverages_;  // the steps' names
};

// The memory that is needed grows with the square of the length. As a rule of thumb, 16 GiB hold 1,400
// residues.
void warn_of_length(const plan::Task& task, Strings& warnings) {
  const auto& gpus = task.execution.lease_request.candidates;
  if (gpus.empty() || !gpus.front().vram_bytes) return;
  const auto most =
      static_cast<std::int64_t>(350 * std::sqrt(static_cast<double>(*gpus.front().vram_bytes) / (1U << 30U)));
  const plan::Axis* batch = find_named(task.asked.sweep, "target");
  const auto count =
      std::ranges::count_if(batch != nullptr ? batch->targets : std::vector{task.request.target},
                            [&](const plan::Target& target) { return count_residues(target) > most; });
  if (count == 0) return;
  warnings.push_back(fmt::format(
      "{} of over {} residues may not fit the GPU's {}; predict the domains apart, or use a larger GPU",
      count_of(count, "target"), most, gibibytes(*gpus.front().vram_bytes)));
}

// The task is that of the first target, but a complex needs other databases than a monomer.
void inspect_batch(const plan::Axis& batch, const AlphaFoldInstallation& installation, const plan::Task& task,
                   plan::InspectedWorkload& found) {
  const Values params = plan::typed_params(task.request, task.recipe);
  std::int64_t predictions = 0;
  for (const bool is_complex : {false, true}) {
    const auto is_of_kind = [&](const plan::Target& target) {
      return (target.chains.size() > 1) == is_complex;
    };
    const auto first = std::ranges::find_if(batch.targets, is_of_kind);
    if (first == batch.targets.end()) continue;
    Values own = params;
    own["target"] = batch.values.begin()[first - batch.targets.begin()];
    const plan::WorkContext context{
        .params = own, .env = task.request.env, .facts = task.facts, .cpus = 1, .target = *first};
    plan::Work work;
    predictions += PredictionPlanner(installation, context, work).plan() *
                   std::ranges::count_if(batch.targets, is_of_kind);
    if (first != batch.targets.begin()) {
      std::ranges::copy(work.problems, std::back_inserter(found.problems));
    }
  }
  found.notes.push_back(fmt::format("the batch has {}, which take {}{}",
                                    count_of(std::ssize(batch.targets), "target"),
                                    count_of(predictions, "prediction"),
                                    task.asked.sweep.size() > 1 ? " at the sweep's first values" : ""));
}

// Where the site's storage is not mounted, as when planning from elsewhere, it is the folder that would be
// used.
std::string where_sought(const std::string& wanted, const std::string& root, const std::string& usual) {
  if (wanted.starts_with('/')) return wanted;
  if (root.empty() || is_present(root)) return root;
  return !wanted.empty() ? root + "/" + wanted : usual.empty() ? root : usual;
}

plan::InspectedWorkload inspect_alphafold(const plan::Task& task, const plan::World& world) {
  const Environment& environment = world.environment;
  plan::InspectedWorkload found;
  const plan::Request& request = task.request;
  const auto of_site = [&](const std::string& name) {
    return request.site.datasets.contains(name) ? request.site.datasets.at(name).string() : "";
  };
  const std::string wanted = variable(request.params, "databases");
  std::string shared =
      request.params.contains("msa_cache") ? request.params.at("msa_cache") : of_site("alphafold-msas");
  if (shared.empty()) shared = request.storage.class_store;
  const store::StorePaths stores = plan::stores_in(
      shared, request.storage.folder.empty() ? user_places(environment).cache : plan::cache_folder(request),
      request);
  const auto& gpus = task.execution.lease_request.candidates;
  AlphaFoldInstallation installation{
      .where_sought = where_sought(wanted, of_site("alphafold"), of_site("alphafold-default")),
      .declared_release = task.execution.image.empty() ? "" : task.execution.image.front().image.version,
      .cache = stores.destination("msas"),
      .other_caches = stores.folders("msas"),
      .has_nvidia = !gpus.empty() && gpus.front().vendor == host::Vendor::nvidia};
  const auto pinned = request.found_folders.find("databases");
  for (const fs::path& path : pinned != request.found_folders.end()
                                  ? pinned->second
                                  : find_databases(wanted, request.site.datasets)) {
    if (is_present(path)) installation.folders.push_back(inspect_databases(path));
  }
  if (wanted.empty()) {
    installation.downloads = inspect_downloads(world.catalog, request.site.datasets, task.execution.stores);
  }
  installation.is_cache_shared = !shared.empty() && is_within(installation.cache, shared);
  if (!shared.empty() && !installation.is_cache_shared && request.enrolment.course.empty()) {
    found.warnings.push_back("you cannot write to the cache " + shared +
                             ", so new alignments go to your own");
  }
  std::erase_if(installation.other_caches,
                [&](const fs::path& other) { return other == installation.cache || !is_present(other); });
  warn_of_length(task, found.warnings);
  if (const plan::Axis* batch = find_named(task.asked.sweep, "target")) {
    inspect_batch(*batch, installation, task, found);
  } else if (request.gpus > 1) {
    found.warnings.emplace_back("one prediction uses one GPU; more serve only a batch");
  }
  found.plan = [installation](const plan::WorkContext& context, plan::Work& work) {
    // `molrun prepare` may be given no sequence. Then it is for complexes too.
    if (context.target.chains.empty() && installation.folders.empty() &&
        needed_in(context.params, "model_preset") == "auto") {
      plan::WorkContext of_complex = context;
      of_complex.target.chains = {"A", "C"};
      plan::Work other;
      PredictionPlanner(installation, of_complex, other).plan();
      work.downloads = other.downloads;
    }
    PredictionPlanner(installation, context, work).plan();
  };
  return found;
}

void read_operands(const Strings& operands, plan::Request& request) {
  // Jobs, and a later resume, start in other folders.
  for (const std::string name : {"databases", "msa_cache"}) {
    if (!request.params.contains(name)) continue;
    std::string& text = request.params[name];
    if (name == "msa_cache" || contains(text, "/") || !request.site.datasets.contains("alphafold")) {
      text = absolute_path(text);
    }
  }
  // A version that appears later must not change a batch midway, or a run that is resumed.
  const std::vector<fs::path> folders =
      find_databases(variable(request.params, "databases"), request.site.datasets);
  if (!folders.empty() && find_named(request.sweep, "databases") == nullptr) {
    request.found_folders["databases"] = folders;
  }
  plan::Axis batch = read_targets(operands, request);
  if (const auto count = std::ranges::count_if(batch.targets, has_unknown_residue);
      count > 0 && variable(request.params, "relax") != "none") {
    warn(fmt::format("{}{} will not be relaxed, which an unknown residue (X) makes impossible",
                     batch.values.begin()[std::ranges::find_if(batch.targets, has_unknown_residue) -
                                          batch.targets.begin()],
                     count > 1 ? fmt::format(" and {} more", count - 1) : ""));
  }
  if (batch.targets.size() > 1 && find_named(request.sweep, "predictions") == nullptr) {
    request.params.emplace("predictions", "1");
  }
  give_targets(std::move(batch), request);
}

}  // namespace

plan::WorkloadKind alphafold_workload() {
  return {.inspect = inspect_alphafold,
          .takes_args = true,
          .operands = "FASTA...",
          .read_operands = read_operands,
          .list_datasets = list_databases};
}

}  // namespace molrun::workloads
