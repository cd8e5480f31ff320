#include "workloads/gromacs/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/error.hpp"

namespace molrun::workloads {
namespace {

constexpr int most_threads = 64;  // GMX_OPENMP_MAX_THREADS in many builds

// OpenMP alone is as fast as ranks up to here, and cannot fail to decompose the box.
constexpr int cpus_for_one_rank = 16;

// Beyond this a rank's threads wait on each other, and more ranks do better.
constexpr int good_threads = 4;

// The most threads in a rank whose GPU does all the work. mdrun advises 2 to 8; AMD and LUMI give each of
// eight GPUs 8 and 7.
constexpr int threads_for_resident_gpu = 8;

// The most where the CPUs have a part in every step: as far as mdrun expects OpenMP to scale on an EPYC.
constexpr int threads_beside_gpu = 16;

// mdrun's own limit, beyond which the ranks spend their time waiting for the GPU.
constexpr int most_ranks_per_gpu = 4;

constexpr int fewest_atoms_per_rank = 2000;

// mdrun refuses a number of ranks with a large prime factor.
bool has_only_small_factors(int number) {
  for (const int prime : {2, 3, 5, 7}) {
    while (number % prime == 0) number /= prime;
  }
  return number == 1;
}

// mdrun's cells have to be wider than an atom can move in the lifetime of a pair list, with a quarter to
// spare for load balancing. It puts that distance at about 3.1 nm for each ps in solvated proteins.
double cell_width_for(const RunInput& input, double nstlist) {
  return std::max(input.list_radius + 0.2, 1.25 * 3.4 * nstlist * std::max(input.timestep, 0.002));
}

// On CPUs the cells get a wider margin, since smaller ones would be slow.
double narrowest_cell(const Layout& layout, const LayoutRequest& wanted) {
  const RunInput& input = wanted.input;
  const auto nstlist = parse_number(variable(layout.options, "-nstlist"));
  const double legal = cell_width_for(input, nstlist.value_or(0));
  return wanted.gpus > 0 ? legal : std::max(legal, 1.25 * (input.list_radius + 0.2));
}

bool can_decompose(const RunInput& input, int cells, double narrowest) {
  const auto most = [&](std::size_t axis) {
    const double width = input.box.at(axis) * input.skew.at(axis);
    const bool holds_two_lists = width >= 2 * (input.list_radius + 0.6);
    return holds_two_lists ? std::max(1, static_cast<int>(width / narrowest)) : 1;
  };
  const bool is_slanted = std::ranges::min(input.skew) < 1;
  for (int x = 1; x <= std::min(most(0), cells); ++x) {
    for (int y = 1; y <= most(1) && x * y <= cells; ++y) {
      const int z = cells / (x * y);
      const bool skips_an_axis = (x == 1 && y * z > 1) || (y == 1 && z > 1);
      if (x * y * z == cells && z <= most(2) && !(is_slanted && skips_an_axis)) {
        return has_only_small_factors(cells);
      }
    }
  }
  return false;
}

Obstacles obstacles_of(const LayoutRequest& wanted, int ranks) {
  Obstacles obstacles = wanted.build.obstacles();
  obstacles.insert(wanted.input.obstacles.begin(), wanted.input.obstacles.end());
  // Only in groups can atoms be updated across domains, and mdrun forms none in a small box.
  if (ranks * wanted.nodes > 1 && std::ranges::min(wanted.input.box) < 4 * wanted.input.list_radius) {
    obstacles.emplace("-update", "the box is too small for that with several ranks");
  }
  return obstacles;
}

bool is_on_gpu(const LayoutOptions& options, const std::string& task) {
  return variable(options, task) == "gpu";
}

// GROMACS's manual advises 200 steps of 2 fs. Where eight GPUs could not share the box with that, it is 150,
// as AMD has for ADH. The buffer of the list grows with that time, and has to fit the box.
std::optional<int> nstlist_on_gpus(const RunInput& input) {
  if (input.has_fixed_list || std::ranges::min(input.box) < 3 * input.list_radius) return std::nullopt;
  const auto steps_in = [&](double ps) {
    return 10 * std::max(1, static_cast<int>(std::lround(ps / std::max(input.timestep, 0.002) / 10)));
  };
  return steps_in(can_decompose(input, 7, cell_width_for(input, steps_in(0.4))) ? 0.4 : 0.3);
}

// As LUMI launches it: a rank for each GPU, one of them for PME, and all else offloaded. Apart from the rank
// for PME, nothing depends on the number of GPUs, so that the points of a scaling curve do the same work.
Layout fill_in(const LayoutRequest& wanted, int ranks) {
  Layout layout{ranks, wanted.threads.value_or(std::min(wanted.cpus / ranks, most_threads)), wanted.options};
  LayoutOptions& options = layout.options;
  if (wanted.gpus == 0) {
    if (wanted.build.has_gpu()) options.emplace("-nb", "cpu");
    return layout;
  }
  const Obstacles obstacles = obstacles_of(wanted, ranks);
  const auto offload = [&](const std::string& task, bool is_worthwhile) {
    options.emplace(task, is_worthwhile && !obstacles.contains(task) ? "gpu" : "cpu");
  };
  const bool has_several = ranks * wanted.nodes > 1;
  offload("-nb", true);
  offload("-pme", !has_several || is_one_of(variable(options, "-npme"), {"", "1"}));
  offload("-bonded", true);
  offload("-update", is_on_gpu(options, "-pme") || !wanted.input.has_pme);
  if (has_several) options.emplace("-npme", is_on_gpu(options, "-pme") ? "1" : "0");
  if (const auto nstlist = nstlist_on_gpus(wanted.input)) {
    options.emplace("-nstlist", std::to_string(*nstlist));
  }
  if (!wanted.threads && !wanted.uses_all_cpus) {
    const bool is_resident = is_on_gpu(options, "-update") && variable(wanted.options, "-bonded") != "cpu";
    layout.threads = std::min(layout.threads, is_resident ? threads_for_resident_gpu : threads_beside_gpu);
  }
  return layout;
}

bool is_legal(const Layout& layout, const LayoutRequest& wanted) {
  const int all = layout.ranks * wanted.nodes;
  const int for_pme =
      std::max(0, static_cast<int>(parse_integer(variable(layout.options, "-npme")).value_or(0)));
  const auto is_ruled_out = [&](const auto& obstacle) { return is_on_gpu(layout.options, obstacle.first); };
  return layout.threads >= 1 && layout.ranks * layout.threads <= wanted.cpus &&
         (layout.ranks == 1 || wanted.can_start_ranks) && 2 * for_pme <= all &&
         (for_pme == 0 || wanted.input.has_pme) &&
         can_decompose(wanted.input, all - for_pme, narrowest_cell(layout, wanted)) &&
         !(layout.options.contains("-nstlist") && wanted.input.has_fixed_list) &&
         std::ranges::none_of(obstacles_of(wanted, layout.ranks), is_ruled_out);
}

void require_possible(const LayoutRequest& wanted) {
  const int ranks = wanted.ranks.value_or(std::max(1, wanted.gpus));
  if (const auto needed = std::int64_t{ranks} * wanted.threads.value_or(1); needed > wanted.cpus) {
    fail(Fault::usage,
         fmt::format("ranks times threads is {}, but only {} can be used", needed,
                     count_of(wanted.cpus, "CPU")),
         "ask for fewer ranks or threads; each GPU needs at least one rank");
  }
  if (ranks > 1 && !wanted.can_start_ranks) {
    fail(Fault::usage, "this GROMACS has no thread-MPI, so without Slurm it has one rank, for one GPU",
         "ask for one rank and at most one GPU, or use a build with thread-MPI");
  }
  if (wanted.gpus == 0) {
    const auto asked = std::ranges::find(wanted.options, "gpu", &LayoutOptions::value_type::second);
    if (asked != wanted.options.end()) {
      fail(Fault::usage, asked->first + " gpu: the run has no GPU", "add --gpus 1");
    }
    return;
  }
  if (const Obstacles obstacles = obstacles_of(wanted, ranks); obstacles.contains("-nb")) {
    fail(wanted.build.has_gpu() ? Fault::usage : Fault::machine,
         "the GPUs would be idle: " + obstacles.at("-nb"),
         wanted.build.has_gpu() ? "make the .tpr file again without that setting, or add --gpus 0"
                                : "if molrun gpus shows no GPU, add --gpus 0; otherwise leave out any "
                                  "--image, --gmx or --runtime host, so that molrun picks a build for them");
  }
  if (variable(wanted.options, "-nb") == "cpu") {
    fail(Fault::usage, "-nb cpu would leave the GPUs idle", "use --gpus 0 instead");
  }
  if (ranks % wanted.gpus != 0 && !wanted.options.contains("-gputasks")) {
    fail(Fault::usage,
         fmt::format("{} cannot share {} evenly", count_of(ranks, "rank"), count_of(wanted.gpus, "GPU")),
         "make the ranks a multiple of the GPUs, or give mdrun's -gputasks");
  }
}

Layout layout_on_cpus(const LayoutRequest& wanted) {
  Layout best = fill_in(wanted, wanted.ranks.value_or(1));
  if (wanted.ranks || (!wanted.threads && wanted.cpus <= cpus_for_one_rank)) return best;
  const int most_ranks = std::min(wanted.cpus / wanted.threads.value_or(good_threads),
                                  wanted.input.atoms / wanted.nodes / fewest_atoms_per_rank);
  // Fewer ranks with more threads each are worth it if that leaves fewer CPUs idle, but only down to half.
  for (int ranks = std::max(1, most_ranks / 2); ranks <= most_ranks; ++ranks) {
    const Layout layout = fill_in(wanted, ranks);
    const bool is_better = best.ranks == 1 || layout.ranks * layout.threads >= best.ranks * best.threads;
    if (is_better && is_legal(layout, wanted)) best = layout;
  }
  return best;
}

// PME on the CPUs needs all of them, and so may need several ranks for each GPU.
int best_ranks_per_gpu(const LayoutRequest& wanted) {
  if (!wanted.input.has_pme || is_on_gpu(fill_in(wanted, wanted.gpus).options, "-pme")) return 1;
  const int for_cpus = wanted.cpus / wanted.gpus / wanted.threads.value_or(threads_beside_gpu);
  const int for_atoms = wanted.input.atoms / wanted.nodes / wanted.gpus / fewest_atoms_per_rank;
  return std::clamp(std::min(for_cpus, for_atoms), 1, most_ranks_per_gpu);
}

// A rank for PME may leave a number of others that the box cannot be split among.
Layout layout_on_gpus(const LayoutRequest& wanted) {
  LayoutRequest without_pme = wanted;
  without_pme.options.emplace("-pme", "cpu");
  for (const LayoutRequest& one : {wanted, without_pme}) {
    for (const int each : {best_ranks_per_gpu(one), 1, 2, 3, most_ranks_per_gpu}) {
      if (Layout layout = fill_in(one, wanted.ranks.value_or(each * wanted.gpus)); is_legal(layout, wanted)) {
        return layout;
      }
    }
  }
  if (wanted.ranks || !wanted.options.empty()) {
    return fill_in(wanted, wanted.ranks.value_or(wanted.gpus));  // for mdrun to judge
  }
  fail(Fault::usage,
       fmt::format("the box of these {} atoms cannot be split among {}", wanted.input.atoms,
                   count_of(std::int64_t{wanted.gpus} * wanted.nodes, "GPU")),
       "use fewer ranks, and a number with no prime factor above 7; --copies measures many small runs at "
       "once");
}

std::vector<int> rank_choices(const LayoutRequest& wanted, int expert) {
  std::vector<int> choices{expert};
  if (wanted.ranks) return choices;
  for (const int factor : {1, 2, 4, 8, 16}) {
    const int ranks = wanted.gpus > 0 ? wanted.gpus * factor : wanted.cpus / wanted.threads.value_or(factor);
    const bool is_sensible = wanted.gpus > 0
                                 ? factor <= most_ranks_per_gpu
                                 : ranks * wanted.nodes * (fewest_atoms_per_rank / 2) <= wanted.input.atoms;
    if (ranks >= 1 && is_sensible) choices.push_back(ranks);
  }
  if (wanted.gpus == 0 && wanted.cpus <= most_threads) choices.push_back(1);
  return choices;
}

// Every combination of the options that the user has left open.
std::vector<LayoutRequest> variations(const LayoutRequest& wanted, int ranks) {
  const int all = ranks * wanted.nodes;
  std::map<std::string, Strings> choices{
      {"-nstlist", wanted.gpus > 0 ? Strings{"100", "300"} : Strings{"25", "50", "100"}}};
  if (wanted.gpus > 0) {
    for (const char* task : {"-pme", "-bonded", "-update"}) choices[task] = {"gpu", "cpu"};
  } else if (all > 1) {
    choices["-npme"] = {std::to_string(std::max(1, all / 4))};
    if (all >= ranks_for_separate_pme) choices["-npme"].emplace_back("0");
  }
  std::vector<LayoutRequest> wishes{wanted};
  if (wanted.gpus > 0) wishes.emplace_back(wanted).uses_all_cpus = true;
  for (const auto& [option, values] : choices) {
    for (LayoutRequest other : wanted.options.contains(option) ? std::vector<LayoutRequest>{} : wishes) {
      for (const std::string& value : values) {
        other.options[option] = value;
        wishes.push_back(other);
      }
    }
  }
  return wishes;
}

}  // namespace

Layout choose_layout(const LayoutRequest& wanted) {
  require_possible(wanted);
  return wanted.gpus > 0 ? layout_on_gpus(wanted) : layout_on_cpus(wanted);
}

std::vector<Layout> candidate_layouts(const LayoutRequest& wanted) {
  const Layout expert = choose_layout(wanted);
  const int launched = wanted.build.has_thread_mpi ? 1 : expert.ranks;
  std::vector<Layout> layouts{
      {.ranks = launched, .threads = wanted.cpus / launched, .options = wanted.options, .is_default = true},
      expert};
  for (const int ranks : rank_choices(wanted, expert.ranks)) {
    for (const LayoutRequest& other : variations(wanted, ranks)) {
      const Layout layout = fill_in(other, ranks);
      if (is_legal(layout, wanted) && std::ranges::count(layouts, layout) == 0) layouts.push_back(layout);
    }
  }
  std::ranges::stable_sort(layouts.begin() + 2, layouts.end(), {}, [&](const Layout& layout) {
    const auto differs = [&](const auto& option) {
      return variable(expert.options, option.first) != option.second;
    };
    return std::ranges::count_if(layout.options, differs) +
           static_cast<int>(layout.ranks != expert.ranks || layout.threads != expert.threads);
  });
  return layouts;
}

Strings explain_offloads(const Layout& layout, const LayoutRequest& wanted) {
  const Obstacles obstacles = obstacles_of(wanted, layout.ranks);
  const bool is_experts = layout == choose_layout(wanted);
  Strings lines;
  for (const auto& [task, name, otherwise] :
       {std::tuple("-pme", "PME", "on a GPU it needs one rank of its own, which does not fit this layout"),
        {"-bonded", "the bonded terms", "they cannot be offloaded in this layout"},
        {"-update", "the update", "with PME there, the positions would have to come back at every step"}}) {
    if (variable(layout.options, task) != "cpu") continue;
    const std::string reason = wanted.options.contains(task) ? "you asked for that"
                               : obstacles.contains(task)    ? obstacles.at(task)
                               : is_experts                  ? otherwise
                                                             : "that was measured to be faster";
    lines.push_back(fmt::format("on the CPU: {}, since {}", name, reason));
  }
  return lines;
}

Strings flags_of(const Layout& layout, const LayoutRequest& wanted) {
  Strings flags;
  const bool is_mdruns_choice = layout.is_default && wanted.build.has_thread_mpi;
  if (is_mdruns_choice) {
    flags = {"-nt", std::to_string(wanted.cpus)};
  } else {
    if (wanted.build.has_thread_mpi) flags = {"-ntmpi", std::to_string(layout.ranks)};
    append(flags, {"-ntomp", std::to_string(layout.threads)});
  }
  for (const auto& [option, value] : layout.options) append(flags, {option, value});
  return flags;
}

Environment environment_of(const Layout& layout, const LayoutRequest& wanted) {
  Environment env{{"OMP_NUM_THREADS", std::to_string(layout.threads)}};
  if (layout.is_default || wanted.gpus == 0) return env;
  if (wanted.build.gpu_api == "HIP") {
    env.insert({{"ROC_ACTIVE_WAIT_TIMEOUT", "0"}, {"AMD_DIRECT_DISPATCH", "1"}});
  }
  // Only OpenCL times its kernels by default, which slows a fast run.
  if (wanted.build.gpu_api == "OpenCL") env["GMX_DISABLE_GPU_TIMING"] = "1";
  // From 2025 on, GPUs talk to each other directly by default.
  if (const int year = wanted.build.year();
      layout.ranks * wanted.nodes > 1 && wanted.build.gpu_api != "OpenCL") {
    if (year == 2020 || year == 2021) env.insert({{"GMX_GPU_DD_COMMS", "1"}, {"GMX_GPU_PME_PP_COMMS", "1"}});
    if (year >= 2022 && year <= 2024) env["GMX_ENABLE_DIRECT_GPU_COMM"] = "1";
  }
  return env;
}

std::string describe(const Layout& layout) {
  std::string text = layout.is_default
                         ? "mdrun's default"
                         : count_of(layout.ranks, "rank") + " of " + count_of(layout.threads, "thread");
  if (!layout.options.empty()) text += ",";
  for (const auto& [option, value] : layout.options) text += fmt::format(" {} {}", option, value);
  return text;
}

}  // namespace molrun::workloads
