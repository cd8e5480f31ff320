// gromacs-md: from a structure or a ready system to a simulation and its analysis.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "workloads/gromacs/gromacs_methods.hpp"
#include "workloads/gromacs/md_analysis.hpp"
#include "workloads/gromacs/md_operand.hpp"
#include "workloads/gromacs/site_build.hpp"
#include "workloads/gromacs/system_results.hpp"
#include "workloads/gromacs/system_steps.hpp"
#include "workloads/gromacs/tuning.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* extension_step = "md-extension";
constexpr const char* extended_tpr = "md/extended.tpr";

Values read_simulation(const fs::path& folder, const fs::path& stem, int gpus) {
  const analysis::MdLog log = read_sound_log(folder, stem, gpus);
  if (log.status != analysis::MdStatus::completed && log.status != analysis::MdStatus::incomplete) {
    fail(Fault::work,
         fmt::format("mdrun exited with 0, but {}.log says: {}", stem.string(), to_text(log.status)),
         "molrun resume continues it");
  }
  Values result = read_conditions(log, folder / stem.parent_path() / "mdout.mdp");
  if (log.ns_per_day) result["ns_per_day"] = *log.ns_per_day;
  if (log.constraint_warnings > 0) result["constraint_warnings"] = log.constraint_warnings;
  return result;
}

// mdrun ends a checkpoint with the number 171819, in four bytes.
bool is_whole_checkpoint(const fs::path& file) {
  return read_tail(file, 4) == std::string("\x00\x02\x9f\x2b", 4);
}

class SimulationPlanner {
 public:
  SimulationPlanner(const SimulationInputs& inputs, const plan::WorkContext& context, plan::Work& work)
      : steps_(inputs, context, work),
        inputs_(inputs),
        context_(context),
        work_(work),
        input_(likely_run_input(likely_atoms(inputs))) {}

  void plan() {
    if (const plan::Input* tpr = find_named(context_.facts.inputs, "tpr")) {
      take_run_input(*tpr);
    } else {
      add_system_steps(steps_);
      inputs_.stages.empty() ? equilibrate() : run_own_stages();
      give_overview(steps_, all_settings());
    }
    produce();
    add_md_analysis(steps_, input_);
    report_system(steps_);
    describe_simulation(steps_);
    steps_.finish();
  }

 private:
  [[nodiscard]] const plan::Results& results() const { return context_.facts.results; }

  [[nodiscard]] std::vector<preparation::MdpFile> all_settings() const {
    std::vector<preparation::MdpFile> all;
    for (const OwnStage& stage : inputs_.stages) all.push_back(stage.mdp);
    for (const Stage stage :
         all.empty() ? std::vector{Stage::em, Stage::nvt, Stage::npt, Stage::md} : std::vector<Stage>{}) {
      all.emplace_back(inputs_.settings.mdp(stage, context_.params), "the recipe's mdp file");
    }
    if (inputs_.production) all.back() = inputs_.production->mdp;
    if (const auto length = context_.extended_length) {
      all.back().set("nsteps", to_text(1000 * *length / all.back().timestep()));
    }
    return all;
  }

  // The MD steps of the simulations that follow this one.
  [[nodiscard]] double steps_after(const std::string& name) const {
    if (name == "md") return 0;
    const Strings names =
        inputs_.stages.empty() ? Strings{"em", "nvt", "npt", "md"} : names_of(inputs_.stages);
    const std::vector<preparation::MdpFile> settings = all_settings();
    double steps = 0;
    for (std::size_t i = names.size() - 1; i > 0 && names[i] != name; --i) {
      if (!settings[i].is_minimisation()) steps += std::max(0.0, settings[i].steps());
    }
    return steps;
  }

  void minimise() {
    steps_.add_grompp(Stage::em, "em");
    steps_.add_minimisation("em");
  }

  void equilibrate() {
    minimise();
    steps_.keep_gpus(true);
    steps_.add_grompp(Stage::nvt, "nvt");
    read("nvt");
    simulate("nvt", "Warm it up, with the protein held in place");
    steps_.add_grompp(Stage::npt, "npt");
    simulate("npt", "Let the box shrink or grow to 1 bar, with the protein still held");
    steps_.add_grompp(Stage::md, "md");
  }

  void run_own_stages() {
    if (!inputs_.ready && inputs_.stages.front().name != "em") minimise();
    for (const OwnStage& stage : inputs_.stages) {
      if (!stage.mdp.is_minimisation()) steps_.keep_gpus(true);
      steps_.add_grompp(stage);
      if (stage.mdp.is_minimisation()) {
        steps_.add_minimisation(stage.name);
      } else if (stage.name != "md") {
        read(stage.name);
        simulate(stage.name, "Equilibrate it, as " + stage.file_name + " says");
      }
    }
  }

  void take_run_input(const plan::Input& tpr) {
    if (plan::is_at_hand(tpr)) {
      input_ = likely_run_input(check_tpr(tpr, inputs_.gromacs, results()));
    }
    const auto length = number_in(context_.params, "length");
    plan::Step& step = length ? steps_.add_tool("md-input", "Give the .tpr file its length",
                                                {"convert-tpr", "-s", tpr.path, "-until",
                                                 to_text(1000 * *length), "-o", production_tpr},
                                                {production_tpr})
                              : steps_.add({.name = "md-input",
                                            .summary = "Take the .tpr file as it is",
                                            .command = {{"cp", "-f", tpr.path, production_tpr}},
                                            .outputs = {production_tpr}});
    step.inputs = {"tpr"};
  }

  void read(const std::string& stage) {
    const std::string name =
        steps_.add(reading_step(stage + "-read", steps_.gmx, stage + "/" + stage + ".tpr")).name;
    is_read_ = results().contains(name);
    if (is_read_) input_ = run_input_of(results().at(name));
  }

  // Only the production is worth several nodes, and the user's own options.
  [[nodiscard]] Mdrun mdrun_of(const std::string& name, const fs::path& tpr) const {
    plan::WorkContext context = context_;
    if (name != "md") context.nodes = 1;
    Mdrun mdrun = mdrun_for(inputs_.gromacs, context, tpr, input_);
    if (name != "md") mdrun.own_args.clear();
    return mdrun;
  }

  plan::Step& add_simulation(const std::string& name, const Mdrun& mdrun, const Layout& layout) {
    const std::string stem = name + "/" + name;
    const std::int64_t steps = input_.steps;
    plan::Step step = mdrun.step(name, layout, stem,
                                 {"-cpi", "-cpt", "5", "-v", "-stepout", steps > 1'000'000 ? "5000" : "100"});
    step.checkpoint = {stem + ".cpt", stem + "_prev.cpt", is_whole_checkpoint};
    // Of the equilibration only what is read later, so that the rest can be deleted without a resume redoing
    // it all.
    step.outputs = {step.checkpoint.file, stem + ".gro"};
    if (name == "md") step.outputs.insert(step.outputs.end(), {stem + ".log", stem + ".edr"});
    if (name == "md" && input_.writes_xtc) step.outputs.emplace_back(stem + ".xtc");
    step.definition = mdrun.own_args;
    step.definition.push_back(name);
    if (steps > 0) step.progress = {Pattern(R"(step (\d+))"), static_cast<double>(steps), steps_after(name)};
    const auto extension = name == "md" ? context_.extended_length : std::nullopt;
    step.read_result = [stem, gpus = mdrun.gpus, extension](const fs::path& folder) {
      Values result = read_simulation(folder, stem, gpus);
      if (extension) result["extended_length"] = *extension;
      return result;
    };
    if (extension) {
      step.checkpoint.is_far_enough = [extension](const Values& result) {
        return number_in(result, "extended_length") >= extension;
      };
    }
    if (!is_read_) step.waits_for = "the build and the .tpr file";
    steps_.continue_from(stem, true);
    return steps_.add(step);
  }

  void simulate(const std::string& name, const std::string& summary) {
    const Mdrun mdrun = mdrun_of(name, name + "/" + name + ".tpr");
    add_simulation(name, mdrun,
                   remembered_layout(mdrun, inputs_.gromacs, context_).value_or(choose_layout(mdrun.wanted)))
        .summary = summary;
  }

  // The first .tpr file stays as it is, since a change to it would start the production afresh.
  void add_extension(double length) {
    if (is_read_) input_.steps = std::llround(1000 * length / input_.timestep);
    plan::Step& step = steps_.add_tool(
        extension_step, fmt::format("Lengthen the .tpr file to {} ns", length),
        {"convert-tpr", "-s", production_tpr, "-nsteps", std::to_string(input_.steps), "-o", extended_tpr},
        {extended_tpr});
    if (!is_read_) step.waits_for = "the .tpr file";
    work_.named_outputs["tpr"] = extended_tpr;
  }

  void produce() {
    read("md");
    if (is_read_ && input_.steps < 0) {
      fail(Fault::usage, "the .tpr file has no end (nsteps = -1)",
           "give it one, with --length or in the mdp file");
    }
    if (!input_.is_dynamics) {
      fail(Fault::usage, "the .tpr file is not for molecular dynamics",
           "use the integrator md; for another, run gmx mdrun yourself with molrun exec");
    }
    const Mdrun first = mdrun_of("md", production_tpr);
    const plan::Step pattern{.needs = {work_.steps.back().name},
                             .waits_for = is_read_ ? "" : "the build and the .tpr file"};
    const bool tunes = steps_.param("tune") == "true";
    const auto tuned = tunes ? tune_layout(first, inputs_.gromacs, context_, pattern, work_)
                             : remembered_layout(first, inputs_.gromacs, context_);
    if (context_.extended_length) add_extension(*context_.extended_length);
    const Mdrun mdrun = context_.extended_length ? mdrun_of("md", extended_tpr) : first;
    const Layout layout = tuned.value_or(choose_layout(mdrun.wanted));
    plan::Step& step = add_simulation("md", mdrun, layout);
    step.summary = fmt::format("Simulate it freely, with {}{}", describe(layout), tuned ? ", as tuned" : "");
    step.needs = pattern.needs;  // a tuning or an extension must not start it afresh
    if (tunes && !tuned) step.waits_for = "the tuning";
    if (context_.extended_length && !results().contains(extension_step)) {
      step.waits_for = "the longer .tpr file";
    }
    const report::Section launch = launch_section(layout, mdrun);
    if (is_read_) work_.sections.push_back(launch);
    steps_.keep_gpus(false);
  }

  StepSequence steps_;
  const SimulationInputs& inputs_;
  const plan::WorkContext& context_;
  plan::Work& work_;
  RunInput input_;  // the one that was last read, or else a guess
  bool is_read_ = false;
};

plan::InspectedWorkload inspect_md(const plan::Task& task, const plan::World& world) {
  plan::InspectedWorkload found;
  const auto inputs = inspect_simulation(task, world, found);
  append(found.warnings, inputs->gromacs.warnings);
  found.plan = [inputs](const plan::WorkContext& context, plan::Work& work) {
    SimulationPlanner(*inputs, context, work).plan();
  };
  return found;
}

// A site's build that runs without a container would leave the preparation without its image.
void choose_md_software(plan::Request& request, const catalog::Recipe& recipe, bool may_change_runtime,
                        const plan::World& world) {
  const bool keeps_container =
      !request.site.gpu.empty() && plan::names_gpus(request) && needs_preparation_image(request);
  prefer_site_build(request, recipe, may_change_runtime && !keeps_container, world);
}

}  // namespace

plan::WorkloadKind gromacs_md_workload() {
  return {.inspect = inspect_md,
          .takes_args = true,
          .operands = "STRUCTURE|FOLDER|RUN|TPR",
          .read_operands = read_md_operands,
          .choose_software = choose_md_software,
          .foresee_images = foresee_preparation_image};
}

}  // namespace molrun::workloads
