#include "workloads/gromacs/bench.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/formats/tpr.hpp"
#include "support/error.hpp"
#include "workloads/gromacs/bench_results.hpp"
#include "workloads/gromacs/layout.hpp"

namespace molrun {
namespace {

// What the recipe's own steps provide.
constexpr const char* version_step = "version";
constexpr const char* water_tpr = "water.tpr";
constexpr int water_atoms = 6495;

template <typename T>
std::optional<T> value_in(const Values& values, const std::string& name) {
  const auto found = values.find(name);
  const T* value = found == values.end() ? nullptr : std::get_if<T>(&found->second);
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

std::optional<int> count_in(const Values& params, const std::string& name) {
  const auto count = value_in<std::int64_t>(params, name);
  return count ? std::optional(static_cast<int>(*count)) : std::nullopt;
}

struct Benchmark {
  std::string gmx;
  std::string tpr = water_tpr;
  int atoms = water_atoms;
  int steps = 0;
  int warmup = 0;
  int repeats = 1;
};

std::optional<std::string> told_by_gromacs(const Results& results, const std::string& metric) {
  return results.contains(version_step) ? value_in<std::string>(results.at(version_step), metric)
                                        : std::nullopt;
}

// Each yearly release has a new format. A development version may still have the last one.
void require_readable(const TprHeader& header, const Results& results) {
  const auto year = [](const std::string& release) {
    return parse_integer(release.substr(0, release.find_first_of(".-")));
  };
  const std::string reader = told_by_gromacs(results, "gromacs_version").value_or("");
  if (year(reader) && year(header.release) > year(reader) && !contains(header.release, "-dev")) {
    fail(Fault::usage,
         fmt::format("GROMACS {} made it, and GROMACS {} cannot read it", header.release, reader),
         "use a newer GROMACS with --image or --runtime host, or make the run input again with this one");
  }
}

Benchmark read_benchmark(const WorkContext& context) {
  const Values& params = context.params;
  const auto steps = count_in(params, "steps");
  if (!steps) {
    fail(Fault::usage, "the workload gromacs-bench needs the int parameter 'steps'",
         "see: molrun show gromacs-bench");
  }
  Benchmark bench{.gmx = value_in<std::string>(params, "gmx").value_or("gmx"),
                  .steps = *steps,
                  .warmup = count_in(params, "warmup").value_or(*steps / 4),
                  .repeats = count_in(params, "repeats").value_or(1)};
  if (bench.warmup >= bench.steps) {
    fail(Fault::usage,
         fmt::format("--warmup {} leaves none of the {} steps to time", bench.warmup, bench.steps),
         "make --warmup smaller than --steps");
  }
  if (contains(bench.gmx, "/") && !bench.gmx.starts_with('/')) {
    fail(Fault::usage, "--gmx: " + bench.gmx + " would be looked for in the run folder",
         "give its absolute path");
  }
  if (const Input* input = find_named(context.facts.inputs, "tpr")) {
    bench.tpr = input->path;
    if (!input->absent_dataset.empty()) return bench;
    at_place(input->source, [&] {
      const TprHeader header = parse_tpr_header(input->head, input->bytes);
      require_readable(header, context.facts.results);
      bench.atoms = header.atoms;
    });
    if (input->source.extension() != ".tpr") {
      fail(Fault::usage,
           input->source.string() + ": GROMACS reads a run input only under a name that ends in .tpr",
           "rename it, or make a link of such a name");
    }
  }
  return bench;
}

// mdrun refuses to start if the variable and its option disagree.
std::optional<int> wished_threads(const WorkContext& context) {
  const auto option = count_in(context.params, "threads");
  if (!context.env.contains("OMP_NUM_THREADS")) return option;
  const std::string& text = context.env.at("OMP_NUM_THREADS");
  const std::int64_t threads = parse_integer(text).value_or(0);
  if (threads < 1 || threads > context.cpus || option.value_or(threads) != threads) {
    fail(Fault::usage, "OMP_NUM_THREADS=" + text + " does not fit --threads or the CPUs",
         "take it out of --env or the site's profile, and use --threads");
  }
  return static_cast<int>(threads);
}

Layout layout_for(const Benchmark& bench, const WorkContext& context, bool thread_mpi) {
  LayoutWish wish{context.cpus, bench.atoms, count_in(context.params, "ranks"), wished_threads(context)};
  if (context.nodes > 1) {
    wish.atoms /= context.nodes;
  } else if (!thread_mpi) {
    if (wish.ranks > 1) {
      fail(Fault::usage, "--ranks: this GROMACS has no thread-MPI, so it cannot start ranks by itself",
           "leave --ranks out, or use a thread-MPI build");
    }
    wish.ranks = 1;
  }
  return choose_layout(wish);
}

Strings mdrun_command(const Benchmark& bench, const Layout& layout, bool thread_mpi, bool pin) {
  Strings argv{bench.gmx, "-quiet", "mdrun", "-s", bench.tpr, "-nsteps", std::to_string(bench.steps)};
  // Resetting the counters while PME is being tuned is fatal, and the final coordinates are of no use.
  if (bench.warmup > 0) append(argv, {"-resetstep", std::to_string(bench.warmup)});
  append(argv, {"-notunepme", "-noconfout", "-v", "-stepout",
                std::to_string(std::clamp(bench.steps / 100, 10, 100))});
  if (thread_mpi) append(argv, {"-ntmpi", std::to_string(layout.ranks)});
  append(argv, {"-ntomp", std::to_string(layout.threads), "-pin", pin ? "on" : "off"});
  return argv;
}

}  // namespace

void plan_gromacs_bench(const WorkContext& context, Work& work) {
  const Facts& facts = context.facts;
  Benchmark bench = read_benchmark(context);
  // Until the version step has told, the usual build is assumed.
  bool thread_mpi = told_by_gromacs(facts.results, "mpi_library").value_or("thread_mpi") == "thread_mpi";
  // Thread-MPI cannot leave its node. A build with an MPI library is installed beside it under this name.
  if (context.nodes > 1 && std::exchange(thread_mpi, false)) bench.gmx += "_mpi";
  const Layout layout = layout_for(bench, context, thread_mpi);
  // mdrun pins from the first CPU on, whatever the affinity mask says, and so would other runs.
  const bool pin = context.nodes == 1 && layout.ranks * layout.threads == facts.machine.cpus;
  const std::string shape = count_of(std::int64_t{layout.ranks} * context.nodes, "rank") + " of " +
                            count_of(layout.threads, "thread");
  work.notes.push_back(fmt::format("{} for {} atoms on {}, {}", shape, bench.atoms,
                                   count_of(std::int64_t{context.cpus} * context.nodes, "CPU"),
                                   pin ? "pinned" : "not pinned since they are not the whole machine"));

  const bool awaits_version =
      find_named(work.steps, version_step) != nullptr && !facts.results.contains(version_step);
  Strings needs = names_of(work.steps);
  std::vector<Values> timings;
  for (int repeat = 1; repeat <= bench.repeats; ++repeat) {
    const std::string name = fmt::format("mdrun-{}", repeat);
    const fs::path log = name + "/md.log";
    Step step{.name = name,
              .summary = fmt::format("Simulate {} steps on {}, and time all but the first {}", bench.steps,
                                     shape, bench.warmup),
              .command = {mdrun_command(bench, layout, thread_mpi, pin),
                          {{"OMP_NUM_THREADS", std::to_string(layout.threads)}}},
              .needs = needs,
              .inputs = {"tpr"},
              .is_timing = true,
              .cpus = context.cpus,  // all of them, so that repeats do not disturb each other
              .nodes = context.nodes,
              .ranks = thread_mpi ? 1 : layout.ranks,
              .mpi = true,
              .outputs = {log},
              .progress = {{Pattern(R"(step (\d+))"), static_cast<double>(bench.steps)}},
              .read_result = [log, warmup = bench.warmup](
                                 const fs::path& folder) { return read_timing(folder, log, warmup); },
              .waits_for = awaits_version ? "the kind of GROMACS build" : ""};
    append(step.command.argv, {"-deffnm", name + "/md"});
    work.steps.push_back(step);
    if (facts.results.contains(name)) timings.push_back(facts.results.at(name));
  }
  if (std::ssize(timings) == bench.repeats) summarise_timings(timings, work);
}

}  // namespace molrun
