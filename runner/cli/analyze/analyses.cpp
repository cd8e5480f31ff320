// molrun analyze
#include "cli/analyze/analyses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "host/machine.hpp"
#include "report/terminal.hpp"
#include "support/places.hpp"

namespace molrun {

int analyze_command(const Strings& args, const World& world) {
  const std::vector<CommandEntry> kinds{
      {"trajectory", analyze_trajectory_command, "RMSD, RMSF, gyration, RDF and clusters of a simulation"},
      {"msa", analyze_msa_command, "Depth, coverage and Neff of an alignment"},
      {"mdlog", analyze_mdlog_command, "How runs of gmx mdrun ended, and their speed"}};
  Strings rest = args;
  const auto word = std::ranges::find_if(rest, [](const std::string& arg) { return !arg.starts_with('-'); });
  if (word == rest.end()) {
    const Usage usage{
        .synopsis = "molrun analyze " + join(names_of(kinds), "|") + " ...",
        .description = "Analyze what a simulation or a prediction wrote.\n\n" + summaries_of(kinds),
        .examples = {"molrun analyze trajectory --help", "molrun analyze msa hits.a3m"},
        .fewest_operands = 1};
    rest = parse_arguments(usage, args).operands;
    fail(Fault::usage, "cannot analyze '" + rest.front() + "'", suggest("", names_of(kinds)));
  }
  const CommandEntry* kind = find_named(kinds, *word);
  if (kind == nullptr) fail(Fault::usage, "cannot analyze '" + *word + "'", suggest(*word, names_of(kinds)));
  rest.erase(word);
  return kind->function(rest, world);
}

Arguments parse_analysis(Usage usage, const Strings& args) {
  usage.options.insert(usage.options.end(),
                       {{"out", "DIR", "Write the tables, the plots and a report there"},
                        {"device", "NAME", "auto (the default), cpu or hip"},
                        {"threads", "N", "The default is all the CPUs that molrun may use"}});
  Arguments arguments = parse_arguments(usage, args);
  if (arguments.has("out")) {
    const fs::path folder = arguments.last("out");
    if (folder.empty() || (is_present(folder) && !fs::is_directory(folder))) {
      fail(Fault::usage, "--out: '" + folder.string() + "' is not a folder",
           "name one, which need not exist yet");
    }
    if (is_present(folder / "run.json")) {
      fail(Fault::usage, "--out: " + folder.string() + " is a run's folder, whose report would be lost",
           "name a folder in it: --out " + (folder / "analysis").string());
    }
  }
  return arguments;
}

BackendOptions read_backend(const Arguments& arguments, const World& world) {
  const std::map<std::string, DeviceChoice> choices{
      {"auto", DeviceChoice::automatic}, {"cpu", DeviceChoice::cpu}, {"hip", DeviceChoice::hip}};
  const std::string name = arguments.has("device") ? arguments.last("device") : "auto";
  if (!choices.contains(name)) {
    fail(Fault::usage, "--device: there is no '" + name + "'", suggest(name, keys_of(choices)));
  }
  const std::string module = variable(world.environment, "MOLRUN_GPU_MODULE");
  const auto threads = read_count(arguments, "threads", 1024);
  return {.choice = choices.at(name),
          .threads = threads ? static_cast<int>(*threads) : read_machine().usable_cpus,
          .module = module.empty() ? own_library("molrun-hip.so") : absolute_path(module)};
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

int deliver(AnalysisReport report, const std::string& json, const Backend& backend,
            const Arguments& arguments) {
  std::string& subtitle = report.document.subtitle;
  subtitle += (subtitle.empty() ? "on " : "\non ") + backend.account();
  const fs::path folder = arguments.last("out");
  if (!folder.empty()) save(report, folder);
  const std::string next = folder.empty() ? "Add --out DIR for the tables and plots."
                                          : "Report: " + printable((folder / "report.html").string());
  print(arguments.flag("json") ? json : render_text(report.document) + "\n" + next + "\n");
  return 0;
}

}  // namespace molrun
