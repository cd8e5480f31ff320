// molrun analyze trajectory
#include "commands/analyze/trajectory.hpp"

#include <algorithm>

#include "cli/analyze/analyses.hpp"
#include "cli/settings.hpp"

namespace molrun::cli {
namespace {

constexpr const char* measure_group = "What to measure";

using analysis::OptionType;

Option command_option(const analysis::MeasureOption& option) {
  const std::map<OptionType, std::string> values{{OptionType::flag, ""},
                                                 {OptionType::selection, "SELECTION"},
                                                 {OptionType::selection_pair, "SEL SEL"},
                                                 {OptionType::selection_pairs, "SEL SEL"},
                                                 {OptionType::length, "NM"},
                                                 {OptionType::angle, "DEGREES"},
                                                 {OptionType::file, "FILE"}};
  return {option.name, values.at(option.type), option.help, measure_group};
}

bool takes_pairs(OptionType type) {
  return type == OptionType::selection_pair || type == OptionType::selection_pairs;
}

// Writes "-f a b" as "-f a -f b", and likewise the options that take two selections.
Strings with_one_value_each(const Strings& args) {
  std::map<std::string, std::size_t> most_values{{"-f", SIZE_MAX}, {"--trajectory", SIZE_MAX}};
  for (const analysis::MeasureKind& kind : analysis::measure_kinds()) {
    if (takes_pairs(kind.options[0].type)) most_values["--" + kind.options[0].name] = 2;
  }
  Strings spread;
  std::string option;
  std::size_t values = 0;
  for (const std::string& word : args) {
    if (word.starts_with('-')) {
      option = split(word, '=').front();
      values = contains(word, "=") ? 1 : 0;
    } else if (++values > 1 && most_values.contains(option) && values <= most_values.at(option)) {
      spread.push_back(option);
    }
    spread.push_back(word);
  }
  return spread;
}

std::vector<Option> gmx_options() {
  std::vector<Option> options{
      {"image", "NAME",
       std::string("The image of the GROMACS that reads the .tpr file. The default is ") +
           commands::default_gmx_image}};
  for (const Option& option : setting_options()) {
    if (is_one_of(option.name, {"runtime", "site"})) options.push_back(option);
  }
  for (Option& option : options) option.group = "For a tpr that takes a newer GROMACS";
  return options;
}

Usage trajectory_usage() {
  constexpr const char* in = "Input";
  Usage usage{
      .synopsis = "molrun analyze trajectory RUN|-s TOPOLOGY -f TRAJECTORY... [OPTIONS]",
      .description =
          "Analyze a GROMACS trajectory in one pass, with molecules made whole across the periodic "
          "boundaries.\n"
          "If you ask for no measure, you get RMSD, RMSF and radius of gyration. Units and conventions are\n"
          "those of the gmx tools: lengths are in nm, and times in ps.",
      .options = {{"topology", "FILE",
                   "A tpr, gro or pdb file. Its coordinates are the reference for fitting and RMSD", in,
                   "-s,--topology"},
                  {"trajectory", "FILE...",
                   "An xtc, trr, dcd, pdb, gro or tng file, or several parts of one simulation", in,
                   "-f,--trajectory"},
                  {"index", "FILE", "An index file (.ndx), whose groups replace the default groups", in,
                   "-n,--index"},
                  {"begin", "PS", "Leave out the frames before this time, in ps", in, "-b,--begin"},
                  {"end", "PS", "Leave out the frames after this time, in ps", in, "-e,--end"},
                  {"stride", "N", "Take every Nth frame", in},
                  {"all-frames", "",
                   "Keep frames whose time has already occurred, as when the files are separate runs", in},
                  {"no-join", "",
                   "Make each molecule whole separately, as gmx does; this can split a complex", in},
                  {"join", "",
                   "Also keep solvent and lipids next to their initial neighbours, as for a micelle", in},
                  {"no-whole", "", "Use the coordinates as stored, without making molecules whole", in},
                  {"select", "SELECTION",
                   "The atoms to measure: a group name or a GROMACS selection. The default is Backbone",
                   measure_group},
                  {"fit", "SELECTION", "The atoms used for fitting. The default is those of --select",
                   measure_group}},
      .examples =
          {"molrun analyze trajectory last --out analysis",
           "molrun analyze trajectory -s md.tpr -f md.xtc --hbonds Protein --sasa Protein --dssp --out "
           "analysis",
           "molrun analyze trajectory -s md.tpr -f md.part*.xtc --ligand 'resname LIG' --write solute.xtc",
           "molrun analyze trajectory -s md.tpr -f md.xtc --rdf 'name OW' --rmax 1.2 --out water"},
      .most_operands = 1};
  for (const analysis::MeasureKind& kind : analysis::measure_kinds()) {
    std::ranges::transform(kind.options, std::back_inserter(usage.options), command_option);
  }
  for (const Option& option : gmx_options()) usage.options.push_back(option);
  return usage;
}

// "--rdf SELECTION"
std::string how_to_ask_for(const analysis::MeasureKind& kind) {
  const Option option = command_option(kind.options.front());
  return "--" + option.name + (option.value.empty() ? "" : " " + option.value);
}

bool is_asked_for(const analysis::MeasureKind& kind, const Arguments& arguments) {
  const analysis::MeasureOption& option = kind.options.front();
  return option.type == analysis::OptionType::flag ? arguments.flag(option.name) : arguments.has(option.name);
}

// An option that would change nothing is a misunderstanding.
void reject_if_given(const Arguments& arguments, const std::string& option, const std::string& remedy) {
  if (arguments.has(option)) fail(Fault::usage, "--" + option + " has no effect here", remedy);
}

void read_option(const analysis::MeasureOption& option, const Arguments& arguments,
                 commands::TrajectoryRequest& request) {
  const std::string& name = option.name;
  const Strings values = arguments.all(name);
  if (option.type == OptionType::flag) {
    if (arguments.flag(name)) request.values[name] = true;
  } else if (option.type == OptionType::length || option.type == OptionType::angle) {
    request.values[name] =
        read_number(arguments, name, 1e-5, option.type == OptionType::angle ? 180 : 1000).value();
  } else if (takes_pairs(option.type) && values.size() % 2 != 0) {
    fail(Fault::usage, "--" + name + " takes two selections",
         "give each in its own quotes, as in: --" + name + " Protein 'resname LIG'");
  } else if (name.starts_with("rdf")) {  // the last has always counted
    request.selections[name] = values.back();
  } else if (option.type != OptionType::selection_pairs &&
             values.size() > (takes_pairs(option.type) ? 2 : 1)) {
    fail(Fault::usage, "--" + name + " is given twice", "run molrun once for each");
  } else if (option.type == OptionType::file) {
    request.values[name] = values.front();
  } else {
    for (std::size_t i = 0; i < values.size(); ++i) {
      request.selections[analysis::selection_key(name, i)] = values[i];
    }
  }
}

void read_measures(const Arguments& arguments, commands::TrajectoryRequest& request) {
  const bool has_any = std::ranges::any_of(analysis::measure_kinds(), [&](const analysis::MeasureKind& kind) {
    return is_asked_for(kind, arguments);
  });
  for (const analysis::MeasureKind& kind : analysis::measure_kinds()) {
    if (has_any ? !is_asked_for(kind, arguments) : !kind.is_default) {
      for (const analysis::MeasureOption& option : std::span(kind.options).subspan(1)) {
        reject_if_given(arguments, option.name, "add " + how_to_ask_for(kind));
      }
      continue;
    }
    request.measures.push_back(kind);
    for (const analysis::MeasureOption& option : kind.options) {
      if (arguments.has(option.name)) read_option(option, arguments, request);
    }
  }
}

void read_select_and_fit(const Arguments& arguments, commands::TrajectoryRequest& request) {
  if (std::ranges::none_of(request.measures, &analysis::MeasureKind::follows_select)) {
    reject_if_given(arguments, "select", request.measures.front().instead_of_select);
  }
  if (std::ranges::none_of(request.measures, &analysis::MeasureKind::follows_fit)) {
    Strings fitting;
    for (const analysis::MeasureKind& kind : analysis::measure_kinds()) {
      if (kind.follows_fit()) fitting.push_back(how_to_ask_for(kind));
    }
    reject_if_given(arguments, "fit", "add " + join(fitting, " or "));
  }
  for (const char* option : {"select", "fit"}) {
    if (arguments.has(option)) request.selections[option] = arguments.last(option);
  }
  if (arguments.has("fit")) request.values["fit"] = true;
}

analysis::FrameChoice read_frame_choice(const Arguments& arguments) {
  const analysis::FrameChoice frames{
      read_number(arguments, "begin", -HUGE_VAL, HUGE_VAL).value_or(-HUGE_VAL),
      read_number(arguments, "end", -HUGE_VAL, HUGE_VAL).value_or(HUGE_VAL),
      static_cast<std::size_t>(read_count(arguments, "stride", INT32_MAX).value_or(1)),
      arguments.flag("all-frames")};
  if (frames.begin > frames.end) fail(Fault::usage, "--begin is after --end", "swap them");
  return frames;
}

analysis::Unwrapping read_unwrapping(const Arguments& arguments) {
  if (arguments.flag("no-join")) reject_if_given(arguments, "join", "leave out --no-join");
  if (!arguments.flag("no-whole")) {
    if (arguments.flag("no-join")) return analysis::Unwrapping::molecules;
    return arguments.flag("join") ? analysis::Unwrapping::all : analysis::Unwrapping::complexes;
  }
  reject_if_given(arguments, "join", "leave out --no-whole");
  return analysis::Unwrapping::none;
}

}  // namespace

ParsedAnalysis read_trajectory_command(const Strings& args) {
  const Arguments arguments = parse_analysis(trajectory_usage(), with_one_value_each(args));
  const bool has_both = arguments.has("topology") && arguments.has("trajectory");
  if (has_both && !arguments.operands.empty()) {
    fail(Fault::usage, "unexpected argument '" + arguments.operands[0] + "'",
         "put a selection of several words in quotes");
  }
  if (!has_both && arguments.operands.empty()) {
    fail(Fault::usage, "this analysis needs a topology and a trajectory",
         "give both, as in: -s md.tpr -f md.xtc; or a run, such as last");
  }
  commands::TrajectoryRequest request{
      .topology = arguments.given("topology").value_or(arguments.operand(0, "")),
      .trajectories = arguments.has("trajectory") ? arguments.all("trajectory") : arguments.operands,
      .index_file = arguments.last("index"),
      .frames = read_frame_choice(arguments),
      .unwrapping = read_unwrapping(arguments),
      .gmx = {arguments.given("image"), read_setting_options(arguments)}};
  read_measures(arguments, request);
  read_select_and_fit(arguments, request);
  return {arguments, commands::trajectory_analysis(std::move(request))};
}

}  // namespace molrun::cli
