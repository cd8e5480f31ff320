// gromacs-md: from a structure to a simulation and its analysis.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "analysis/simulation/start_structure.hpp"
#include "plan/task.hpp"
#include "workloads/gromacs/md_operand.hpp"
#include "workloads/gromacs/md_settings.hpp"
#include "workloads/gromacs/other_load.hpp"
#include "workloads/gromacs/site_build.hpp"
#include "workloads/gromacs/tuning.hpp"

namespace molrun::workloads {
namespace {

// Until the box is filled.
constexpr int atoms_per_residue = 200;

// What gromacs-md has read before it plans.
struct SimulationInputs {
  GromacsInstallation gromacs;
  MdSettings settings;
  analysis::StartStructure structure;
};

Values read_minimisation(const fs::path& folder) {
  const std::string tail = read_tail(folder / "em/em.log", 8192);
  const auto force = parse_number(Pattern(R"(Maximum force\s+=\s+(\S+))").find_in(tail).value_or(""));
  if (!force || *force > 1e5) {
    fail(Fault::work, "the minimisation has left a force that no simulation would survive",
         "two atoms overlap; em/em.log names one, to be found in em/em.gro");
  }
  return {{"maximum_force", *force}};
}

Values read_simulation(const fs::path& folder, const fs::path& stem, int gpus) {
  const analysis::MdLog log = read_sound_log(folder, stem, gpus);
  if (log.status != analysis::MdStatus::completed && log.status != analysis::MdStatus::incomplete) {
    fail(Fault::work,
         fmt::format("mdrun exited with 0, but {}.log says: {}", stem.string(), to_text(log.status)),
         "molrun resume carries on");
  }
  Values result;
  if (log.ns_per_day) result["ns_per_day"] = *log.ns_per_day;
  if (log.constraint_warnings > 0) result["constraint_warnings"] = log.constraint_warnings;
  return result;
}

// mdrun ends a checkpoint with the number 171819, in four bytes.
bool is_whole_checkpoint(const fs::path& file) {
  return read_tail(file, 4) == std::string("\x00\x02\x9f\x2b", 4);
}

void require_known_models(const Values& params, int year, const std::string& way_to_newer) {
  const std::string water = text_in(params, "water");
  if (year > 0 && year < 2026 && is_one_of(water, {"tip4pew", "opc", "opc3"})) {
    fail(Fault::usage, "--water " + water + " needs GROMACS 2026", way_to_newer + "; or choose another");
  }
  if (text_in(params, "force_field").starts_with("gromos")) {
    fail(Fault::usage, "molrun has no settings for GROMOS's force fields",
         "choose another, or bring your own run input (.tpr)");
  }
}

class SimulationPlanner {
 public:
  SimulationPlanner(const SimulationInputs& inputs, const plan::WorkContext& context, plan::Work& work)
      : inputs_(inputs),
        context_(context),
        work_(work),
        gmx_(inputs.gromacs.gmx(context)),
        input_(likely_run_input(atoms_per_residue * std::max(inputs.structure.residues, 500))) {}

  void plan() {
    if (const plan::Input* tpr = find_named(context_.facts.inputs, "tpr")) {
      take_run_input(*tpr);
    } else {
      build_system();
      equilibrate();
    }
    produce();
    analyze();
    sum_up();
    for (const std::string& name : borrowers_) define_without_gpus(*find_named(work_.steps, name));
  }

 private:
  [[nodiscard]] std::string param(const std::string& name) const { return text_in(context_.params, name); }
  [[nodiscard]] const plan::Results& results() const { return context_.facts.results; }

  // Each step follows the one before.
  plan::Step& add(plan::Step step) {
    if (!work_.steps.empty()) step.needs = {work_.steps.back().name};
    if (is_between_simulations_ && step.checkpoint.file.empty()) {
      step.gpus = context_.gpus;
      borrowers_.push_back(step.name);
    }
    return work_.steps.emplace_back(std::move(step));
  }

  // Or a job with another number of them would start the simulations afresh.
  void define_without_gpus(plan::Step& step) const {
    for (const std::string& arg : step.command.argv) {
      step.definition.push_back(replace_all(arg, context_.facts.folder.string(), ""));
    }
    for (const auto& [file, content] : step.files) step.definition.push_back(content);
  }

  // `before` is shell text that leads up to the tool, for one that asks a question, edits its input, or
  // writes its paths into a file.
  plan::Step& add_tool(const std::string& name, const std::string& summary, const Strings& args,
                       const std::vector<fs::path>& outputs, const std::string& before = "") {
    Strings argv = before.empty() ? Strings{} : Strings{"sh", "-c", before + R"( "$@")", "sh"};
    append(argv, {gmx_, "-quiet"});
    append(argv, args);
    return add({.name = name, .summary = summary, .command = {argv}, .outputs = outputs});
  }

  plan::Step& add_grompp(Stage stage, const std::string& name, const std::string& start,
                         const std::string& topology = "system/topol.top") {
    const plan::Input* own = stage == Stage::md ? find_named(context_.facts.inputs, "mdp") : nullptr;
    const std::string mdp = name + "/" + name + ".mdp";
    Strings args{"grompp",
                 "-f",
                 mdp,
                 "-c",
                 start + ".gro",
                 "-p",
                 topology,
                 "-po",
                 name + "/mdout.mdp",
                 "-o",
                 name + "/" + name + ".tpr"};
    if (stage > Stage::em) append(args, {"-r", "em/em.gro"});
    if (stage > Stage::nvt) append(args, {"-t", start + ".cpt"});
    if (param("allow_warnings") != "0") append(args, {"-maxwarn", param("allow_warnings")});
    // GROMACS reads it only under a name that ends in .mdp.
    const std::string copy = own != nullptr ? shell_line({{"cp", "-f", own->path, mdp}}) + " &&" : "";
    plan::Step& step =
        add_tool(name + "-input", "Make the run input for " + name, args, {name + "/" + name + ".tpr"}, copy);
    if (own != nullptr) {
      step.inputs = {"mdp"};
    } else {
      step.files = {{mdp, inputs_.settings.mdp(stage, context_.params)}};
    }
    return step;
  }

  void build_system() {
    require_known_models(context_.params, inputs_.gromacs.build(results()).year(),
                         inputs_.gromacs.way_to_newer);
    add_tool("topology", "Add hydrogens, and describe the molecules in " + param("force_field"),
             {"pdb2gmx", "-f", "start.pdb", "-ff", param("force_field"), "-water", param("water"), "-ignh",
              "-merge", inputs_.structure.has_bridged_chains ? "all" : "no", "-o", "protein.gro", "-p",
              "protein.top"},
             {"system/protein.gro", "system/protein.top"}, "cd system &&")
        .files = {{"system/start.pdb", inputs_.structure.pdb}};
    add_tool("box", "Put it in a dodecahedron, which takes less water than a cube",
             {"editconf", "-f", "system/protein.gro", "-bt", "dodecahedron", "-d", param("margin"), "-o",
              "system/box.gro"},
             {"system/box.gro"});
    add_tool("solvate", "Fill the box with water",
             {"solvate", "-cp", "system/box.gro", "-cs",
              is_one_of(param("water"), {"tip4p", "tip4pew", "opc"}) ? "tip4p.gro" : "spc216.gro", "-p",
              "system/water.top", "-o", "system/water.gro"},
             {"system/water.gro", "system/water.top"}, "cp system/protein.top system/water.top &&");
    add_grompp(Stage::ions, "ions", "system/water", "system/water.top");
    add_tool("ions", "Replace some water by ions, until the box is neutral and salty",
             {"genion", "-s", "ions/ions.tpr", "-neutral", "-conc", param("salt"), "-seed", param("seed"),
              "-p", "system/topol.top", "-o", "system/conf.gro"},
             {"system/conf.gro", "system/topol.top"}, "cp system/water.top system/topol.top && echo SOL |");
  }

  void equilibrate() {
    add_grompp(Stage::em, "em", "system/conf");
    minimise();
    // The short steps in between keep the GPUs, or Slurm would need a job for each.
    is_between_simulations_ = true;
    add_grompp(Stage::nvt, "nvt", "em/em");
    read("nvt", "nvt/nvt.tpr");
    simulate("nvt", "Warm it up, with the protein held in place", "nvt/nvt.tpr");
    add_grompp(Stage::npt, "npt", "nvt/nvt");
    simulate("npt", "Let the box shrink or grow to 1 bar, with the protein still held", "npt/npt.tpr");
    add_grompp(Stage::md, "md", "npt/npt");
  }

  void take_run_input(const plan::Input& tpr) {
    if (plan::is_at_hand(tpr)) {
      input_ = likely_run_input(check_tpr(tpr, inputs_.gromacs, results()));
    }
    const auto length = number_in(context_.params, "length");
    plan::Step& step =
        length
            ? add_tool("md-input", "Give the run input its length",
                       {"convert-tpr", "-s", tpr.path, "-until", to_text(1000 * *length), "-o", production},
                       {production})
            : add({.name = "md-input",
                   .summary = "Take the run input as it is",
                   .command = {{"cp", "-f", tpr.path, production}},
                   .outputs = {production}});
    step.inputs = {"tpr"};
  }

  void read(const std::string& stage, const fs::path& tpr) {
    const std::string name = add(reading_step(stage + "-read", gmx_, tpr)).name;
    is_read_ = results().contains(name);
    if (is_read_) input_ = run_input_of(results().at(name));
  }

  // Only the production is worth several nodes, and the user's own options.
  [[nodiscard]] Mdrun mdrun_of(const fs::path& tpr, const RunInput& input) const {
    plan::WorkContext context = context_;
    if (tpr != production) context.nodes = 1;
    Mdrun mdrun = mdrun_for(inputs_.gromacs, context, tpr, input);
    if (tpr != production) mdrun.own_args.clear();
    return mdrun;
  }

  // It is short, and a GPU can do little of it.
  void minimise() {
    plan::WorkContext context = context_;
    context.nodes = 1;
    context.gpus = 0;
    context.args.clear();
    Mdrun mdrun = mdrun_for(inputs_.gromacs, context, "em/em.tpr", input_);
    mdrun.wanted.ranks = 1;
    plan::Step& step = add(mdrun.step("em", choose_layout(mdrun.wanted), "em/em", {"-v"}));
    step.summary = "Minimise the energy, to remove clashes";
    step.outputs = {"em/em.gro"};
    step.definition = {"em"};
    step.read_result = read_minimisation;
    if (!results().contains(version_step)) step.waits_for = "the build";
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
    if (mdrun.tpr == production) step.outputs.insert(step.outputs.end(), {stem + ".log", stem + ".edr"});
    if (mdrun.tpr == production && input_.writes_xtc) step.outputs.emplace_back(stem + ".xtc");
    step.definition = mdrun.own_args;
    step.definition.push_back(name);
    if (steps > 0) step.progress = {Pattern(R"(step (\d+))"), static_cast<double>(steps)};
    step.read_result = [stem, gpus = mdrun.gpus](const fs::path& folder) {
      return read_simulation(folder, stem, gpus);
    };
    if (!is_read_) step.waits_for = "the build and the run input";
    return add(step);
  }

  void simulate(const std::string& name, const std::string& summary, const fs::path& tpr) {
    const Mdrun mdrun = mdrun_of(tpr, input_);
    add_simulation(name, mdrun,
                   remembered_layout(mdrun, inputs_.gromacs, context_).value_or(choose_layout(mdrun.wanted)))
        .summary = summary;
  }

  void produce() {
    read("md", production);
    if (is_read_ && input_.steps < 0) {
      fail(Fault::usage, "the run input has no end (nsteps = -1)",
           "give it one, with --length or in the mdp file");
    }
    if (!input_.is_dynamics) {
      fail(Fault::usage, "the run input is not one of dynamics",
           "use the integrator md; gmx mdrun runs any other, with molrun exec");
    }
    const Mdrun mdrun = mdrun_of(production, input_);
    const plan::Step pattern{.needs = {work_.steps.back().name},
                             .waits_for = is_read_ ? "" : "the build and the run input"};
    const bool tunes = param("tune") == "true";
    const auto tuned = tunes ? tune_layout(mdrun, inputs_.gromacs, context_, pattern, work_)
                             : remembered_layout(mdrun, inputs_.gromacs, context_);
    const Layout layout = tuned.value_or(choose_layout(mdrun.wanted));
    plan::Step& step = add_simulation("md", mdrun, layout);
    step.summary = fmt::format("Simulate it freely, with {}{}", describe(layout), tuned ? ", as tuned" : "");
    step.needs = pattern.needs;  // a tuning that is repeated must not start it afresh
    if (tunes && !tuned) step.waits_for = "the tuning";
    const report::Section launch = launch_section(layout, mdrun);
    if (is_read_) work_.sections.push_back(launch);
    is_between_simulations_ = false;
  }

  void analyze() {
    add_tool("terms", "Take the main terms out of the energy file",
             {"energy", "-f", "md/md.edr", "-o", "md/energy.xvg"}, {"md/energy.xvg"},
             R"(printf '%s\n' Potential Total-Energy Temperature Pressure Density |)");
    plan::make_analysis(
        add({.name = "energy", .summary = "Plot them", .command = {{"energy", "md/energy.xvg"}}}));
    const std::string& group = input_.saved_groups;
    if (!input_.writes_xtc || !input_.has_protein ||
        !is_one_of(group, {"", "Protein", "Protein-H", "Backbone", "MainChain", "non-Water"})) {
      return work_.sections.push_back({.title = "Motion",
                                       .note = "There is no RMSD or RMSF, since the run input writes no xtc "
                                               "file with a standard group of a protein."});
    }
    // Unlike the .tpr file, any release can read this.
    add_tool("reference", "Write the structure that the production began with",
             {"editconf", "-f", production, "-ndef", "-o", "md/start.gro"}, {"md/start.gro"},
             "echo " + (group.empty() ? "System" : group) + " |");
    Strings args{"trajectory", "-s",     "md/start.gro", "-f",    "md/md.xtc",
                 "--rmsd",     "--rmsf", "--gyration",   "--join"};
    plan::make_analysis(
        add({.name = "motion", .summary = "Measure how the backbone has moved", .command = {args}}));
  }

  void sum_up() {
    if (!results().contains(work_.steps.back().name)) return;
    Values found;
    for (const char* step : {"md", "energy", "motion"}) {
      if (results().contains(step)) found.insert(results().at(step).begin(), results().at(step).end());
    }
    for (const std::string& name :
         words("constraint_warnings ns_per_day temperature temperature_error density density_error "
               "frames rmsd_mean rmsd_last rmsf_mean gyration_mean")) {
      if (found.contains(name)) work_.metrics[name] = found.at(name);
    }
    const double length = std::round(static_cast<double>(input_.steps) * input_.timestep * 1e3) / 1e6;
    work_.metrics.insert({{"atoms", input_.atoms}, {"length_ns", length}});
    work_.headline = fmt::format("{} ns of {} atoms", length, input_.atoms);
    for (const auto& [name, format] : {std::pair("temperature", " at {:.1f} K"),
                                       {"density", " and {:.0f} kg/m3"},
                                       {"rmsd_last", "; the backbone ends {:.2f} nm from its start"}}) {
      if (const auto value = number_in(found, name)) {
        work_.headline += fmt::format(fmt::runtime(format), *value);
      }
    }
    if (found.contains("constraint_warnings")) {
      work_.headline += "; md/md.log warns that constraints could not be kept, so distrust it";
    }
    report_other_load({found}, work_);
    if (const Strings& changes = inputs_.structure.changes; !changes.empty()) {
      work_.sections.push_back({.title = "Changes to the structure", .note = join(changes, "\n")});
    }
  }

  static constexpr const char* production = "md/md.tpr";

  const SimulationInputs& inputs_;
  const plan::WorkContext& context_;
  plan::Work& work_;
  std::string gmx_;
  RunInput input_;  // the one that was last read, or else a guess
  bool is_read_ = false;
  bool is_between_simulations_ = false;
  Strings borrowers_;  // the steps that hold GPUs without using them
};

plan::InspectedWorkload inspect_md(const plan::Task& task, const plan::World& world) {
  SimulationInputs inputs{inspect_gromacs(task, world), MdSettings(task.recipe)};
  Strings warnings = inputs.gromacs.warnings;
  if (const plan::Input* input = find_named(task.facts.inputs, "structure");
      input != nullptr && plan::is_at_hand(*input)) {
    inputs.structure = analysis::read_start_structure(is_present(input->source) ? input->source : input->path,
                                                      split(variable(task.request.params, "leave_out"), ','));
    for (const std::string& change : inputs.structure.changes) {
      warnings.push_back(input->source.filename().string() + ": " + change);
    }
  }
  return {.plan = [inputs](const plan::WorkContext& context,
                           plan::Work& work) { SimulationPlanner(inputs, context, work).plan(); },
          .warnings = warnings};
}

}  // namespace

plan::WorkloadKind gromacs_md_workload() {
  return {.inspect = inspect_md,
          .takes_args = true,
          .operands = "STRUCTURE|RUN|TPR",
          .read_operands = read_md_operand,
          .choose_software = prefer_site_build};
}

}  // namespace molrun::workloads
