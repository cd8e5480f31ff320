#include "workloads/gromacs/layout.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/error.hpp"

namespace molrun::workloads {
namespace {

constexpr int most_threads = 64;  // GMX_OPENMP_MAX_THREADS in many builds

// OpenMP alone is as fast as ranks up to here, and cannot fail to decompose the box.
constexpr int cpus_for_one_rank = 16;

// Beyond this a rank's threads wait on each other, and more ranks do better.
constexpr int good_threads = 4;

// With so many beside one GPU, they compute the bonded terms while it does the rest.
constexpr int threads_for_bonded = 8;

constexpr int fewest_atoms_per_rank = 2000;

// mdrun refuses a number of ranks with a large prime factor.
bool has_only_small_factors(int number) {
  for (const int prime : {2, 3, 5, 7}) {
    while (number % prime == 0) number /= prime;
  }
  return number == 1;
}

// Into cells with a margin for slanted boxes, long bonded terms and load balancing.
bool can_decompose(const RunInput& input, int cells) {
  const auto most = [&](std::size_t axis) {
    return std::max(1, static_cast<int>(input.box.at(axis) / (1.25 * (input.list_radius + 0.2))));
  };
  for (int x = 1; x <= std::min(most(0), cells); ++x) {
    for (int y = 1; y <= most(1) && x * y <= cells; ++y) {
      if (cells % (x * y) == 0 && cells / (x * y) <= most(2)) return has_only_small_factors(cells);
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

// As AMD and LUMI launch it: a rank for each GPU, one of them for PME, and all else offloaded.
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
  offload("-bonded", has_several || layout.threads < threads_for_bonded);
  offload("-update", is_on_gpu(options, "-pme") || !wanted.input.has_pme);
  if (has_several) options.emplace("-npme", is_on_gpu(options, "-pme") ? "1" : "0");
  if (has_several && !wanted.input.has_fixed_list) options.emplace("-nstlist", "200");
  return layout;
}

bool is_legal(const Layout& layout, const LayoutRequest& wanted) {
  const int all = layout.ranks * wanted.nodes;
  const int for_pme =
      std::max(0, static_cast<int>(parse_integer(variable(layout.options, "-npme")).value_or(0)));
  const auto is_ruled_out = [&](const auto& obstacle) { return is_on_gpu(layout.options, obstacle.first); };
  return layout.threads >= 1 && layout.ranks * layout.threads <= wanted.cpus &&
         (layout.ranks == 1 || wanted.can_start_ranks) && 2 * for_pme <= all &&
         (for_pme == 0 || wanted.input.has_pme) && can_decompose(wanted.input, all - for_pme) &&
         !(layout.options.contains("-nstlist") && wanted.input.has_fixed_list) &&
         std::ranges::none_of(obstacles_of(wanted, layout.ranks), is_ruled_out);
}

void require_possible(const LayoutRequest& wanted) {
  const int ranks = wanted.ranks.value_or(std::max(1, wanted.gpus));
  if (const auto needed = std::int64_t{ranks} * wanted.threads.value_or(1); needed > wanted.cpus) {
    fail(Fault::usage,
         fmt::format("ranks times threads is {}, but only {} can be used", needed,
                     count_of(wanted.cpus, "CPU")),
         "ask for fewer; each GPU takes a rank");
  }
  if (ranks > 1 && !wanted.can_start_ranks) {
    fail(Fault::usage, "this GROMACS has no thread-MPI, so without Slurm it has one rank, for one GPU",
         "ask for no more, or use a build with thread-MPI");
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
         wanted.build.has_gpu() ? "make it again without, or add --gpus 0"
                                : "name a build for them with --image or --gmx, or add --gpus 0");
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

// A rank for PME may leave a number of others that the box cannot be split among.
Layout layout_on_gpus(const LayoutRequest& wanted) {
  LayoutRequest without_pme = wanted;
  without_pme.options.emplace("-pme", "cpu");
  for (const LayoutRequest& one : {wanted, without_pme}) {
    for (int each = 1; each <= 4; ++each) {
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
       "use fewer, and a number with no prime factor above 7; --copies measures many small runs at once");
}

std::vector<int> rank_choices(const LayoutRequest& wanted, int expert) {
  std::vector<int> choices{expert};
  if (wanted.ranks) return choices;
  for (const int factor : {1, 2, 4, 8, 16}) {
    const int ranks = wanted.gpus > 0 ? wanted.gpus * factor : wanted.cpus / wanted.threads.value_or(factor);
    const bool is_sensible = wanted.gpus > 0
                                 ? factor <= 4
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
    if (all > 18) choices["-npme"].emplace_back("0");  // from there on, mdrun sets some aside unasked
  }
  std::vector<LayoutRequest> wishes{wanted};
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
    return std::ranges::count_if(layout.options, differs) + static_cast<int>(layout.ranks != expert.ranks);
  });
  return layouts;
}

Strings explain_offloads(const Layout& layout, const LayoutRequest& wanted) {
  const Obstacles obstacles = obstacles_of(wanted, layout.ranks);
  const bool is_experts = layout == choose_layout(wanted);
  Strings lines;
  for (const auto& [task, name, otherwise] :
       {std::tuple("-pme", "PME", "on a GPU it needs one rank of its own, which does not fit this layout"),
        {"-bonded", "the bonded terms", "beside one GPU, the CPUs have time for them"},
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
