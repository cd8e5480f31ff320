// molrun analyze trajectory
#include <fmt/core.h>

#include "cli/analyze/analyses.hpp"
#include "cli/analyze/topology.hpp"
#include "host/machine.hpp"
#include "report/analyses/trajectory_report.hpp"
#include "support/console.hpp"
#include "support/json.hpp"
#include "support/pattern.hpp"
#include "support/places.hpp"

namespace molrun {
namespace {

Usage usage() {
  constexpr const char* in = "Input";
  constexpr const char* what = "What to measure";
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
                   what},
                  {"fit", "SELECTION", "What to lay on the reference, if not the selection itself", what},
                  {"rmsd", "", "Deviation from the reference, frame by frame", what},
                  {"rmsf", "", "Fluctuation of each atom and residue", what},
                  {"gyration", "", "Radius of gyration, frame by frame", what},
                  {"rmsd-matrix", "", "RMSD of each frame from every other, and their clusters", what},
                  {"cluster-cutoff", "NM", "Frames this close are neighbours. The default is 0.1", what},
                  {"rdf", "SELECTION", "Radial distribution of these atoms", what},
                  {"rdf-ref", "SELECTION", "Around these, if not around themselves", what},
                  {"rmax", "NM", "How far. The default is nearly half the box", what},
                  {"bin", "NM", "The width of a bin. The default is 0.002", what}},
      .examples =
          {"molrun analyze trajectory -s md.tpr -f md.xtc --out analysis",
           "molrun analyze trajectory -s md.tpr -f md.xtc --rmsd --select 'resname LIG' --fit Backbone",
           "molrun analyze trajectory -s md.tpr -f md.xtc --rdf 'name OW' --rmax 1.2 --out water"},
      .most_operands = 0};
  for (const Option& option : topology_options()) usage.options.push_back(option);
  return usage;
}

// An option that would change nothing is a misunderstanding.
void require_use(const Arguments& arguments, const Strings& options, bool has_use,
                 const std::string& remedy) {
  for (const std::string& option : options) {
    if (!has_use && arguments.has(option)) fail(Fault::usage, "--" + option + " has no effect here", remedy);
  }
}

// All but the atoms.
TrajectoryJob read_job(const Arguments& arguments) {
  TrajectoryJob job{
      .frames = {read_number(arguments, "begin", -HUGE_VAL, HUGE_VAL).value_or(-HUGE_VAL),
                 read_number(arguments, "end", -HUGE_VAL, HUGE_VAL).value_or(HUGE_VAL),
                 static_cast<std::size_t>(read_count(arguments, "stride", INT32_MAX).value_or(1))},
      .rmsd = arguments.flag("rmsd"),
      .rmsf = arguments.flag("rmsf"),
      .gyration = arguments.flag("gyration"),
      .matrix = arguments.flag("rmsd-matrix")};
  const auto read_length = [&](const std::string& name, float& length) {
    length = static_cast<float>(read_number(arguments, name, 1e-5, 1000).value_or(length));
  };
  read_length("cluster-cutoff", job.cluster_cutoff);
  if (arguments.has("rdf")) {
    read_length("rmax", job.rdf.emplace().rmax);
    read_length("bin", job.rdf->bin);
  } else if (!job.rmsd && !job.rmsf && !job.gyration && !job.matrix) {
    job.rmsd = job.rmsf = job.gyration = true;
  }
  if (arguments.flag("join")) job.mending = Mending::complexes;
  if (arguments.flag("no-whole")) job.mending = Mending::none;
  if (job.frames.begin > job.frames.end) fail(Fault::usage, "--begin is after --end", "swap them");
  for (const std::string option : {"select", "fit", "rdf", "rdf-ref"}) {
    if (arguments.has(option) && contains(arguments.last(option), "-") &&
        Pattern(R"(\b(?:res(?:id|nr|idue|index)|atomnr|mol(?:index|ecule))\s[\s\d]*\d\s*-\s*\d)",
                Pattern::Use::match)
            .matches(arguments.last(option))) {
      fail(Fault::usage, "--" + option + ": GROMACS would take that dash for a minus sign",
           "write a range as: 1 to 10");
    }
  }
  require_use(arguments, {"rdf-ref", "rmax", "bin"}, job.rdf.has_value(), "add --rdf SELECTION");
  require_use(arguments, {"select"}, job.rmsd || job.rmsf || job.gyration || job.matrix,
              "for the atoms around which to count, use --rdf-ref");
  require_use(arguments, {"cluster-cutoff"}, job.matrix, "add --rmsd-matrix");
  require_use(arguments, {"fit"}, job.rmsd || job.rmsf, "add --rmsd or --rmsf");
  require_use(arguments, {"join"}, job.mending != Mending::none, "leave out --no-whole");
  return job;
}

// Reads the topology, and gives the job its atoms.
Topology select_atoms(TrajectoryJob& job, const Arguments& arguments, const World& world) {
  const auto text = [&](const std::string& option, const std::string& fallback) {
    const std::string given = arguments.last(option);
    // The syntax would take C-alpha for a subtraction.
    const bool is_odd_name = Pattern(R"(^\w*[-+&!.*'][-+&!.*'\w]*$)", Pattern::Use::match).matches(given);
    return !arguments.has(option) ? fallback : is_odd_name ? "group \"" + given + '"' : given;
  };
  std::multimap<std::string, AtomList*> wanted;
  if (job.rmsd || job.rmsf || job.gyration || job.matrix) {
    wanted = {{text("select", "Backbone"), &job.atoms},
              {text("fit", text("select", "Backbone")), &job.fitted}};
  }
  if (job.rdf) {
    wanted.insert(
        {{text("rdf", ""), &job.rdf->atoms}, {text("rdf-ref", text("rdf", "")), &job.rdf->centres}});
  }
  TopologyQuery query{arguments.last("topology"), arguments.last("index"), keys_of(wanted)};
  query.selections.erase(std::unique(query.selections.begin(), query.selections.end()),
                         query.selections.end());
  Topology topology = read_topology(query, arguments, world);
  for (std::size_t i = 0; i < query.selections.size(); ++i) {
    for (const auto& [selection, atoms] : wanted) {
      if (selection == query.selections[i]) *atoms = topology.selections[i];
    }
  }
  return topology;
}

TrajectoryFile open_trajectory(const fs::path& path, const World& world) {
  require_file(path);
  if (is_one_of(path.extension().string(), {".pdb", ".gro", ".g96", ".tng"})) {
    const WorkFolder work(user_places(world.environment).cache);
    convert_frames(own_library(bridge_name), path, work.path() / "frames.trr");
    return {work.path() / "frames.trr", path};  // it lasts while it is open
  }
  if (!fs::is_empty(path) && !starts_a_frame(read_head(path, 4))) {
    fail(Fault::usage, path.string() + ": not a trajectory that molrun reads", "give an xtc or a trr file");
  }
  return {path, path};
}

TrajectoryResult analyze_in_sight(const Topology& topology, const TrajectoryFile& file, TrajectoryJob job,
                                  Backend& backend) {
  ProgressLine line;
  job.progress = [&, watch = Stopwatch(), next = 1.0](double share) mutable {
    if (watch.seconds() < next) return;
    next = watch.seconds() + 0.25;
    line.show(fmt::format("{}: {:.0f}%", file.name(), 100 * share));
  };
  return analyze_trajectory(topology, file, job, backend);
}

Conclusions conclude_trajectory(TrajectoryJob job, const Arguments& arguments, Backend& backend,
                                const World& world) {
  const TrajectoryFile file = open_trajectory(arguments.last("trajectory"), world);
  const Topology topology = select_atoms(job, arguments, world);
  if ((job.rmsd || job.rmsf) && job.fitted.size() < 3) {
    fail(Fault::usage, "a fit takes at least three atoms, and has " + std::to_string(job.fitted.size()),
         "name more with --fit, such as Backbone");
  }
  if (job.matrix) job.free_bytes = usable_bytes();
  const auto result =
      std::make_shared<const TrajectoryResult>(analyze_in_sight(topology, file, job, backend));
  for (const std::string& warning : result->warnings) warn(warning);

  AnalysisReport report = trajectory_report(*result, job, topology);
  report.source = result;
  report.document.title = fs::path(file.name()).filename();
  if (!job.atoms.empty()) {
    report.document.subtitle =
        fmt::format("{}, {}", arguments.has("select") ? arguments.last("select") : "Backbone",
                    count_of(std::ssize(job.atoms), "atom"));
  }
  Json json = report.metrics;
  json.update({{"warnings", result->warnings}, {"device", backend.account()}});
  return {std::move(report), dump(json)};
}

}  // namespace

Analysis read_trajectory_command(const Strings& args) {
  const Arguments arguments = parse_analysis(usage(), args);
  if (!arguments.has("topology") || !arguments.has("trajectory")) {
    fail(Fault::usage, "it takes a topology and a trajectory", "give both, as in: -s md.tpr -f md.xtc");
  }
  return {arguments, std::bind_front(conclude_trajectory, read_job(arguments), arguments)};
}

}  // namespace molrun
