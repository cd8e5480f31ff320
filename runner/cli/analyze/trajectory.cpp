// molrun analyze trajectory
#include "commands/analyze/trajectory.hpp"

#include <algorithm>

#include "cli/analyze/analyses.hpp"
#include "cli/settings.hpp"

namespace molrun::cli {
namespace {

constexpr const char* measure_group = "What to measure";

Option command_option(const analysis::MeasureOption& option) {
  const std::map<analysis::OptionType, std::string> values{{analysis::OptionType::flag, ""},
                                                           {analysis::OptionType::selection, "SELECTION"},
                                                           {analysis::OptionType::length, "NM"}};
  return {option.name, values.at(option.type), option.help, measure_group};
}

std::vector<Option> gmx_options() {
  std::vector<Option> options{
      {"image", "NAME", std::string("Its image. The default is ") + commands::default_gmx_image}};
  for (const Option& option : setting_options()) {
    if (is_one_of(option.name, {"runtime", "site"})) options.push_back(option);
  }
  for (Option& option : options) option.group = "For a tpr that takes a newer GROMACS";
  return options;
}

Usage trajectory_usage() {
  constexpr const char* in = "Input";
  Usage usage{
      .synopsis = "molrun analyze trajectory -s TOPOLOGY -f TRAJECTORY [OPTIONS]",
      .description =
          "Measure a GROMACS trajectory in one pass, with molecules made whole. Unless others are named, it\n"
          "gives RMSD, RMSF and radius of gyration. Units and conventions are those of the gmx tools.",
      .options = {{"topology", "FILE", "A tpr, gro or pdb. Its structure is the reference", in,
                   "-s,--topology"},
                  {"trajectory", "FILE", "An xtc or trr; or a pdb, gro or tng", in, "-f,--trajectory"},
                  {"index", "FILE", "An index file, whose groups replace the usual ones", in, "-n,--index"},
                  {"begin", "PS", "Leave out the frames before this time", in, "-b,--begin"},
                  {"end", "PS", "Leave out the frames after this time", in, "-e,--end"},
                  {"stride", "N", "Take every Nth frame", in},
                  {"join", "", "Keep molecules that touch in the topology side by side", in},
                  {"no-whole", "", "Take the positions as they are", in},
                  {"select", "SELECTION", "A group, or GROMACS's selection syntax. The default is Backbone",
                   measure_group},
                  {"fit", "SELECTION", "The atoms used for fitting, if not the selection itself",
                   measure_group}},
      .examples =
          {"molrun analyze trajectory -s md.tpr -f md.xtc --out analysis",
           "molrun analyze trajectory -s md.tpr -f md.xtc --rmsd --select 'resname LIG' --fit Backbone",
           "molrun analyze trajectory -s md.tpr -f md.xtc --rdf 'name OW' --rmax 1.2 --out water"},
      .most_operands = 0};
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
    for (const auto& [name, type, help] : kind.options) {
      if (!arguments.has(name)) continue;
      if (type == analysis::OptionType::selection) request.selections[name] = arguments.last(name);
      if (type == analysis::OptionType::length) {
        request.values[name] = read_number(arguments, name, 1e-5, 1000).value();
      }
    }
  }
}

void read_select_and_fit(const Arguments& arguments, commands::TrajectoryRequest& request) {
  if (std::ranges::none_of(request.measures, &analysis::MeasureKind::uses_selection)) {
    reject_if_given(arguments, "select", request.measures.front().instead_of_select);
  }
  if (std::ranges::none_of(request.measures, &analysis::MeasureKind::uses_fit)) {
    Strings fitting;
    for (const analysis::MeasureKind& kind : analysis::measure_kinds()) {
      if (kind.uses_fit()) fitting.push_back(how_to_ask_for(kind));
    }
    reject_if_given(arguments, "fit", "add " + join(fitting, " or "));
  }
  for (const char* option : {"select", "fit"}) {
    if (arguments.has(option)) request.selections[option] = arguments.last(option);
  }
}

analysis::FrameChoice read_frame_choice(const Arguments& arguments) {
  const analysis::FrameChoice frames{
      read_number(arguments, "begin", -HUGE_VAL, HUGE_VAL).value_or(-HUGE_VAL),
      read_number(arguments, "end", -HUGE_VAL, HUGE_VAL).value_or(HUGE_VAL),
      static_cast<std::size_t>(read_count(arguments, "stride", INT32_MAX).value_or(1))};
  if (frames.begin > frames.end) fail(Fault::usage, "--begin is after --end", "swap them");
  return frames;
}

analysis::Unwrapping read_unwrapping(const Arguments& arguments) {
  if (!arguments.flag("no-whole")) {
    return arguments.flag("join") ? analysis::Unwrapping::complexes : analysis::Unwrapping::molecules;
  }
  reject_if_given(arguments, "join", "leave out --no-whole");
  return analysis::Unwrapping::none;
}

}  // namespace

ParsedAnalysis read_trajectory_command(const Strings& args) {
  const Arguments arguments = parse_analysis(trajectory_usage(), args);
  if (!arguments.has("topology") || !arguments.has("trajectory")) {
    fail(Fault::usage, "it takes a topology and a trajectory", "give both, as in: -s md.tpr -f md.xtc");
  }
  commands::TrajectoryRequest request{.topology = arguments.last("topology"),
                                      .trajectory = arguments.last("trajectory"),
                                      .index_file = arguments.last("index"),
                                      .frames = read_frame_choice(arguments),
                                      .unwrapping = read_unwrapping(arguments),
                                      .gmx = {arguments.given("image"), read_setting_options(arguments)}};
  read_measures(arguments, request);
  read_select_and_fit(arguments, request);
  return {arguments, commands::trajectory_analysis(std::move(request))};
}

}  // namespace molrun::cli
