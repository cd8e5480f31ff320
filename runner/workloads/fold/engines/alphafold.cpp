// AlphaFold 2, from release 2.1 on. Its flags and its databases depend on the image's release.
#include <fmt/core.h>

#include <algorithm>

#include "workloads/fold/engine.hpp"
#include "workloads/fold/engines/alphafold_options.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* probe_step = "release";

class AlphaFoldPlanner {
 public:
  AlphaFoldPlanner(const PredictionFacts& facts, const plan::WorkContext& context, plan::Work& work)
      : facts_(facts),
        survey_(facts.search.databases),
        context_(context),
        work_(work),
        options_(read_alphafold_options(context)),
        presets_{options_.model, uses_reduced_databases(context.params, survey_)} {}

  EngineSetup plan() {
    // A recipe of the user's own may have that step itself.
    if (find_named(work_.steps, probe_step) == nullptr) add_probe();
    choose_release_and_databases();
    fit_to_release();
    EngineSetup setup{.command = {is_probed() ? probed("alphafold_script") : "run_alphafold.py"},
                      .models = 5 * options_.per_model,
                      .best_model = "ranked_0.pdb",
                      .first_step = probe_step,
                      .waits_for = is_probed() ? "" : "the image's release of AlphaFold",
                      .has_alignments_in_one_folder = !presets_.is_multimer()};
    Strings own_flags{"--fasta_paths", "--output_dir"};
    for (const auto& [name, value] : flags()) {
      setup.command.push_back(own_flags.emplace_back("--" + name) + ("=" + value));
    }
    reject_own_flags(context_.args, own_flags, "AlphaFold");
    add_mounts(databases_, setup.mounts);
    if (facts_.search.method == SearchMethod::hmmer) {
      setup.searches = alphafold_searches(databases_, release_);
    }
    // It lets a long sequence spill into the host's memory. On AMD's GPUs it is reported not to help.
    if (facts_.gpu == host::Vendor::nvidia) {
      setup.env = {{"TF_FORCE_UNIFIED_MEMORY", "1"}, {"XLA_PYTHON_CLIENT_MEM_FRACTION", "4.0"}};
    }
    return setup;
  }

 private:
  [[nodiscard]] bool is_probed() const { return context_.facts.results.contains(probe_step); }
  [[nodiscard]] std::string probed(const std::string& metric) const {
    return is_probed() ? text_in(context_.facts.results.at(probe_step), metric) : "";
  }

  void add_probe() {
    static const std::vector<plan::MetricRule> metrics{
        {.name = "alphafold_script", .pattern = Pattern("^script: (.+)"), .is_text = true},
        {.name = "alphafold_release", .pattern = Pattern("^release: (.+)"), .is_text = true},
        {.name = "relaxation_platform", .pattern = Pattern("^relaxes with: (.+)"), .is_text = true}};
    plan::Step& step = work_.steps.emplace_back(
        script_step(probe_step, "alphafold_probe.py", facts_.search, context_.params));
    step.summary = "Ask which AlphaFold the image has";
    step.command.argv.push_back("--script=" + text_in(context_.params, "program"));
    append(step.command.argv, context_.args);
    step.metrics = metrics;
  }

  // Until the image has told its release, any that some folder suits will do.
  void choose_release_and_databases() {
    const std::string known = is_probed() ? probed("alphafold_release") : facts_.image.version;
    const auto releases = known.empty() ? alphafold_generations() : std::vector{AlphaFoldRelease(known)};
    Strings defects;
    for (const AlphaFoldRelease& release : releases) {
      for (const DatabaseFolder& folder : survey_.folders) {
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
      return take(*survey_.downloads, release).empty();
    };
    if (survey_.downloads && std::ranges::any_of(releases, are_downloaded)) {
      return work_.notes.push_back("AlphaFold " + release_.name() + " uses the downloaded databases");
    }
    report_lack(releases, defects);
  }

  // An image that has not told its release may need any edition of the multimer's parameters.
  std::string ask_for_editions(const DatabaseFolder& downloads,
                               const std::vector<AlphaFoldRelease>& releases) {
    std::string damage;
    for (const AlphaFoldRelease& release : releases) {
      take(downloads, release);
      databases_.at("params").dataset =
          downloads.by_role.at("params" + release.multimer_suffix()).front().dataset;
      ask_for_downloads(databases_, work_);
      for (const auto& [role, database] : databases_) {
        if (!database.defect.empty() && is_present(database.mounts.front())) {
          damage = "; of the downloads, " + database.defect;
        }
      }
      if (!presets_.is_multimer()) break;
    }
    take(downloads, releases.front());
    return damage;
  }

  void report_lack(const std::vector<AlphaFoldRelease>& releases, const Strings& defects) {
    const AlphaFoldRelease& release = releases.front();
    const std::string damage = survey_.downloads ? ask_for_editions(*survey_.downloads, releases) : "";
    if (!survey_.folders.empty()) take(survey_.folders.front(), release);
    if (survey_.sought) take(*survey_.sought, release);
    const std::string or_download =
        survey_.downloads
            ? "; or download them, which takes terabytes: repeat the command with prepare in place of run"
            : "";
    if (defects.empty()) {
      work_.problems.emplace_back(no_databases(survey_, or_download)).message += damage;
      return;
    }
    work_.problems.push_back({fmt::format("no databases suit {} with {} in AlphaFold {}: {}", presets_.model,
                                          db_preset(), release.name(), join(defects, "; ")),
                              "'molrun list datasets' says what each folder is good for; choose with "
                              "--databases, --db-preset or --image" +
                                  or_download});
  }

  std::string take(const DatabaseFolder& folder, const AlphaFoldRelease& release) {
    release_ = release;
    databases_ = choose_databases(folder, presets_, release);
    return defect_of(databases_);
  }

  void fit_to_release() {
    if (!release_.repeats_predictions()) options_.per_model = 1;
    if (options_.relax == "none" && !release_.can_skip_relaxation()) {
      fail(Fault::usage,
           "AlphaFold " + release_.name() +
               " always relaxes, which is not possible with --relax none or an unknown residue (X)",
           "use an image of 2.1.2 or later");
    }
    if (options_.relax == "best" && !release_.can_relax_best()) {
      work_.notes.push_back("AlphaFold " + release_.name() +
                            " relaxes every model or none; --relax none saves that time");
    }
  }

  [[nodiscard]] std::string db_preset() const { return presets_.is_reduced ? "reduced_dbs" : "full_dbs"; }

  // AlphaFold asks OpenMM for CUDA, unless the image has changed that.
  [[nodiscard]] bool relaxes_on_gpu() const {
    return facts_.gpu == (probed("relaxation_platform") == "HIP" ? host::Vendor::amd : host::Vendor::nvidia);
  }

  [[nodiscard]] std::vector<std::pair<std::string, std::string>> flags() const {
    std::vector<std::pair<std::string, std::string>> flags;
    const auto add = [&](const std::string& name, const auto& value) {
      flags.emplace_back(name, fmt::format("{}", value));
    };
    add("model_preset", presets_.model);
    add("db_preset", db_preset());
    add("use_precomputed_msas", true);
    add("max_template_date",
        facts_.searches_templates ? text_in(context_.params, "max_template_date") : "1900-01-01");
    add("random_seed", text_in(context_.params, "seed"));
    if (presets_.is_multimer() && release_.repeats_predictions()) {
      add("num_multimer_predictions_per_model", options_.per_model);
    }
    if (release_.can_relax_best()) {
      add("models_to_relax", options_.relax);
    } else if (release_.can_skip_relaxation()) {
      add("run_relax", options_.relax != "none");
    }
    if (release_.can_skip_relaxation()) add("use_gpu_relax", relaxes_on_gpu());
    add("data_dir", databases_.at("params").path.parent_path().parent_path().string());
    const std::map<std::string, std::string> odd_names{
        {"mmcif", "template_mmcif_dir"},
        {"obsolete", "obsolete_pdbs_path"},
        {"uniref30", release_.has_uniref30() ? "uniref30_database_path" : "uniclust30_database_path"}};
    for (const auto& [role, database] : databases_) {
      if (role != "params") {
        add(odd_names.contains(role) ? odd_names.at(role) : role + "_database_path", database.path.string());
      }
    }
    return flags;
  }

  const PredictionFacts& facts_;
  const DatabaseSurvey& survey_;
  const plan::WorkContext& context_;
  plan::Work& work_;
  AlphaFoldOptions options_;
  Presets presets_;
  AlphaFoldRelease release_{""};
  Databases databases_;
};

EngineSetup plan_alphafold(const PredictionFacts& facts, const plan::WorkContext& context, plan::Work& work) {
  return AlphaFoldPlanner(facts, context, work).plan();
}

}  // namespace

PredictionEngine alphafold_engine() {
  return {.name = "alphafold",
          .title = "AlphaFold 2",
          .citation = "@jumper2021",
          .model_extension = ".pdb",
          .folds_only_proteins = true,
          .takes_templates = false,
          .own_databases = "alphafold-default",
          .plan = plan_alphafold};
}

}  // namespace molrun::workloads
