// molrun analyze
#include "cli/analyze/analyses.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "report/terminal.hpp"

namespace molrun::cli {
namespace {

struct AnalysisKind {
  std::string name;
  ParsedAnalysis (*read)(const Strings&);
  std::string summary;
};

const std::vector<AnalysisKind> analysis_kinds{
    {"trajectory", read_trajectory_command,
     "RMSD, hydrogen bonds, surface, DSSP, contacts and more of a simulation"},
    {"energy", read_energy_command,
     "Means and plots of a simulation's energies, and whether they have settled"},
    {"fold", read_fold_command, "Ranking, confidence and interfaces of predicted structures"},
    {"msa", read_msa_command, "Depth, coverage and Neff of an alignment"},
    {"kernels", read_kernels_command, "Check that the CPU or GPU code of these analyses gives known answers"},
    {"mdlog", nullptr, "How runs of gmx mdrun ended, and their speed"}};

// Takes its name out of the arguments.
const AnalysisKind& take_kind(Strings& args) {
  const auto word = std::ranges::find_if(args, [](const std::string& arg) { return !arg.starts_with('-'); });
  if (word == args.end()) {
    const Usage usage{.synopsis = "molrun analyze " + join(names_of(analysis_kinds), "|") + " ...",
                      .description = "Analyze what a simulation or a prediction wrote.\n\nAnalyses:\n" +
                                     summaries_of(analysis_kinds),
                      .examples = {"molrun analyze trajectory --help", "molrun analyze msa hits.a3m"},
                      .fewest_operands = 1};
    fail(Fault::usage, "cannot analyze '" + parse_arguments(usage, args).operands.front() + "'",
         suggest("", names_of(analysis_kinds)));
  }
  const AnalysisKind* kind = find_named(analysis_kinds, *word);
  if (kind == nullptr) {
    fail(Fault::usage, "cannot analyze '" + *word + "'", suggest(*word, names_of(analysis_kinds)));
  }
  args.erase(word);
  return *kind;
}

commands::AnalysisSettings read_analysis_settings(const Arguments& arguments) {
  const std::map<std::string, analysis::DeviceChoice> choices{{"auto", analysis::DeviceChoice::automatic},
                                                              {"cpu", analysis::DeviceChoice::cpu},
                                                              {"hip", analysis::DeviceChoice::hip}};
  const std::string name = arguments.has("device") ? arguments.last("device") : "auto";
  if (!choices.contains(name)) {
    fail(Fault::usage, "--device: there is no device '" + name + "'", suggest(name, keys_of(choices)));
  }
  commands::AnalysisSettings settings{.folder = arguments.given("out"), .device = choices.at(name)};
  if (const auto threads = read_count(arguments, "threads", 1024)) {
    settings.threads = static_cast<int>(*threads);
  }
  return settings;
}

}  // namespace

int analyze_command(const Strings& args, const plan::World& world) {
  Strings rest = args;
  const AnalysisKind& kind = take_kind(rest);
  if (kind.read == nullptr) return analyze_mdlog_command(rest);
  const auto [arguments, analysis] = kind.read(rest);
  const commands::AnalysisSettings settings = read_analysis_settings(arguments);
  const auto [report, json] = commands::run_analysis(analysis, settings, world);
  const std::string next = settings.folder
                               ? "Report: " + printable((*settings.folder / "report.html").string())
                               : "Add --out DIR for the tables and plots.";
  print(arguments.flag("json") ? json : report::render_text(report.document) + "\n" + next + "\n");
  return 0;
}

void check_analysis(const Strings& args, bool has_gpu) {
  if (is_one_of("--help", args) || is_one_of("-h", args) || is_one_of("--", args)) {
    fail(Fault::usage, "an analysis takes no --help and no -- here", "leave it out");
  }
  Strings rest = args;
  const AnalysisKind& kind = take_kind(rest);
  if (kind.read == nullptr) {
    fail(Fault::usage, kind.name + " cannot be a step", "read the log with 'metrics'");
  }
  const Arguments arguments = kind.read(rest).arguments;
  if (read_analysis_settings(arguments).device == analysis::DeviceChoice::hip && !has_gpu) {
    fail(Fault::usage, "--device hip: the step has no GPU", "give the recipe gpus: 1, or the run --gpus 1");
  }
  if (arguments.all("out").size() > 1) {
    fail(Fault::usage, "an analysis writes to the folder that has its step's name", "leave out --out");
  }
}

Arguments parse_analysis(Usage usage, const Strings& args) {
  usage.options.insert(
      usage.options.end(),
      {{"out", "DIR", "Write the tables, the plots and an HTML report to this folder"},
       {"device", "NAME", "Where to compute: cpu, hip (a GPU), or auto, the default, which chooses"},
       {"threads", "N", "The number of CPU threads. The default is all the CPUs that molrun may use"}});
  return parse_arguments(usage, args);
}

std::optional<double> read_number(const Arguments& arguments, const std::string& name, double least,
                                  double most) {
  if (!arguments.has(name)) return std::nullopt;
  const auto number = parse_number(arguments.last(name));
  if (!number || *number < least || *number > most) {
    fail(Fault::usage, fmt::format("--{} cannot be '{}'", name, arguments.last(name)),
         std::isinf(least) ? "give a number, without a unit"
                           : fmt::format("give a number from {:g} to {:g}, without a unit", least, most));
  }
  return number;
}

std::optional<std::int64_t> read_count(const Arguments& arguments, const std::string& name,
                                       std::int64_t most) {
  if (!arguments.has(name)) return std::nullopt;
  const std::int64_t count = parse_integer(arguments.last(name)).value_or(0);
  if (count < 1 || count > most) {
    fail(Fault::usage, fmt::format("--{} cannot be '{}'", name, arguments.last(name)),
         fmt::format("give a whole number from 1 to {}", most));
  }
  return count;
}

}  // namespace molrun::cli
