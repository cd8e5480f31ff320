#include "workloads/gromacs/mdrun.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace molrun::workloads {
namespace {

// Its arguments are command lines. It fails if any of them does.
constexpr const char* all_at_once =
    R"(for line; do sh -c "exec $line" & all="$all $!"; done; for one in $all; do wait "$one" || code=$?; done; exit "${code:-0}")";

bool is_flag(const std::string& arg) { return arg.size() > 1 && arg[0] == '-' && !parse_number(arg); }

// Each flag with its values.
std::vector<Strings> grouped(const Strings& args) {
  std::vector<Strings> groups;
  for (const std::string& arg : args) {
    if (is_flag(arg) || groups.empty()) groups.emplace_back();
    groups.back().push_back(arg);
  }
  return groups;
}

// mdrun refuses an option that is given twice.
Strings overridden(const Strings& flags, const Strings& by) {
  const auto plain = [](const std::string& flag) {
    return flag.starts_with("-no") ? "-" + flag.substr(3) : flag;
  };
  Strings kept;
  for (const Strings& group : grouped(flags)) {
    if (std::ranges::count(by, plain(group[0]), plain) == 0) append(kept, group);
  }
  append(kept, by);
  return kept;
}

int count_after(const Strings& group) {
  const std::int64_t count = parse_integer(group.back()).value_or(0);
  if (group.size() != 2 || count < 1 || count > 1'000'000) {
    fail(Fault::usage, "mdrun's " + group[0] + " takes a whole number of at least 1", "give it one");
  }
  return static_cast<int>(count);
}

void take_args(const Strings& args, Mdrun& mdrun) {
  LayoutRequest& wanted = mdrun.wanted;
  for (const Strings& group : grouped(args)) {
    const std::string& flag = group[0];
    if (!is_flag(flag) || flag.starts_with("--")) {
      fail(Fault::usage, "'" + flag + "' is not an option of mdrun",
           "write them as in: -- -nstlist 200 -dlb no");
    }
    if (is_one_of(flag, words("-s -deffnm -g -e -x -c -cpi -cpo -noappend -multidir -nsteps -resetstep "
                              "-resethway -maxh"))) {
      fail(Fault::usage, "molrun sets mdrun's " + flag + " itself",
           "see the recipe's own options with --help");
    }
    if (flag == "-ntmpi") {
      wanted.ranks = count_after(group);
    } else if (flag == "-ntomp") {
      wanted.threads = count_after(group);
    } else if (flag == "-nt") {
      wanted.uses_all_cpus = true;
      wanted.cpus = std::min(wanted.cpus, count_after(group));
    } else if (group.size() == 2 &&
               is_one_of(flag, words("-nb -pme -bonded -update -npme -nstlist -gputasks"))) {
      wanted.options[flag] = group[1];
    } else {
      append(mdrun.own_args, group);
    }
  }
}

// mdrun refuses to start if the variable and its option disagree.
void take_thread_variable(const Environment& env, LayoutRequest& wanted) {
  if (!env.contains("OMP_NUM_THREADS")) return;
  const std::string& text = env.at("OMP_NUM_THREADS");
  const std::int64_t threads = parse_integer(text).value_or(0);
  if (threads < 1 || threads > wanted.cpus || wanted.threads.value_or(threads) != threads) {
    fail(Fault::usage, "OMP_NUM_THREADS=" + text + " does not fit --threads or the CPUs",
         "take it out of --env or the site's profile, and use --threads");
  }
  wanted.threads = static_cast<int>(threads);
}

void require_room_for_copies(const Mdrun& mdrun, int nodes) {
  const bool is_even =
      mdrun.gpus == 0 || std::max(mdrun.gpus, mdrun.copies) % std::min(mdrun.gpus, mdrun.copies) == 0;
  if (mdrun.copies == 1 || (nodes == 1 && mdrun.copies <= mdrun.cpus && is_even)) return;
  fail(Fault::usage,
       fmt::format("--copies {} cannot share {} and {}", mdrun.copies, count_of(mdrun.cpus, "CPU"),
                   count_of(mdrun.gpus, "GPU")),
       "they run on one node, and each needs a CPU and an equal share of the GPUs");
}

// The lease or Slurm has confined the step to its cores. Before 2026, mdrun's pinning would leave them. It is
// then safe only on a whole node, and is left off along a sweep whose other points have less.
std::string pinning_for(const GromacsInstallation& gromacs, const plan::WorkContext& context) {
  if (gromacs.is_confined && gromacs.build(context.facts.results).can_inherit_affinity()) return "inherit";
  const bool is_share_swept =
      is_one_of("gpus", gromacs.swept_sizes) || is_one_of("cpus", gromacs.swept_sizes);
  return context.cpus == context.facts.machine.cpus && !is_share_swept ? "on" : "off";
}

Strings placement_of(const Mdrun& mdrun, const Layout& layout, int copy) {
  const LayoutRequest& wanted = mdrun.wanted;
  Strings flags;
  if (mdrun.copies > 1 && mdrun.gpus > 0) {
    flags = {"-gpu_id", ""};
    for (int i = 0; i < wanted.gpus; ++i) {
      flags.back() += fmt::format("{},", (copy * wanted.gpus + i) % mdrun.gpus);
    }
  }
  if (layout.is_default) return flags;
  append(flags, {"-pin", mdrun.pinning});
  if (mdrun.pinning == "off" || is_one_of("-pin", mdrun.own_args)) return flags;
  // mdrun would put the ranks of all GPUs on the first cores, and so on one socket.
  const int share = mdrun.cpus / mdrun.copies;
  const int stride = std::max(1, share / (layout.ranks * layout.threads));
  if (mdrun.copies > 1) append(flags, {"-pinoffset", std::to_string(copy * share)});
  if (mdrun.copies > 1 || (mdrun.gpus > 0 && stride > 1)) {
    append(flags, {"-pinstride", std::to_string(stride)});
  }
  return flags;
}

// What keeps a run on GPUs from using all its hardware.
Strings explain_limits(const Layout& layout, const LayoutRequest& wanted) {
  constexpr int atoms_to_fill_a_gpu = 20'000;
  constexpr int gpus_for_one_pme_rank = 8;
  const int gpus = wanted.gpus * wanted.nodes;
  Strings lines;
  if (const int used = layout.ranks * layout.threads; !wanted.threads && 2 * used <= wanted.cpus) {
    lines.push_back(
        fmt::format("it uses {} of its {} CPUs, since more threads seldom speed up a rank with a GPU; "
                    "--threads sets another number, and --tune tries it",
                    used, wanted.cpus));
  }
  if (wanted.input.atoms / gpus < atoms_to_fill_a_gpu) {
    lines.push_back(
        fmt::format("{} atoms are too few to keep {} busy; adh has 96 thousand, and benchPEP-h 12 million",
                    wanted.input.atoms, count_of(gpus, "GPU")));
  }
  if (gpus > gpus_for_one_pme_rank && variable(layout.options, "-npme") == "1") {
    lines.push_back(
        fmt::format("one of the {} GPUs does all of PME, which limits the speed; more need a build "
                    "with HeFFTe or cuFFTMp, and -npme",
                    gpus));
  }
  return lines;
}

}  // namespace

std::vector<fs::path> Mdrun::stems_of(const fs::path& stem) const {
  if (copies == 1) return {stem};
  std::vector<fs::path> stems;
  for (int copy = 1; copy <= copies; ++copy) stems.emplace_back(fmt::format("{}-{}", stem.string(), copy));
  return stems;
}

plan::Step Mdrun::step(const std::string& name, const Layout& layout, const fs::path& stem,
                       const Strings& flags) const {
  plan::Step step{.name = name,
                  .command = {{"sh", "-c", all_at_once, "sh"}, environment_of(layout, wanted)},
                  .cpus = cpus,
                  .threads = layout.is_default ? cpus : copies * layout.ranks * layout.threads,
                  .gpus = gpus,
                  .nodes = wanted.nodes,
                  .ranks = wanted.build.has_thread_mpi ? 1 : layout.ranks,
                  .mpi = true};
  for (int copy = 0; const fs::path& own_stem : stems_of(stem)) {
    Strings all{"-s", tpr, "-deffnm", own_stem};
    for (const Strings& more : {flags, flags_of(layout, wanted), placement_of(*this, layout, copy++)}) {
      append(all, more);
    }
    Strings argv{gmx, "-quiet", "mdrun"};
    // Every step has the variable, which would take the choice from mdrun.
    if (layout.is_default && wanted.build.has_thread_mpi) {
      argv.insert(argv.begin(), {"env", "-u", "OMP_NUM_THREADS"});
    }
    append(argv, overridden(all, own_args));
    step.command.argv.push_back(shell_line({argv}));
    if (copies == 1) step.command.argv = argv;
    step.outputs.emplace_back(own_stem.string() + ".log");
  }
  return step;
}

Mdrun mdrun_for(const GromacsInstallation& gromacs, const plan::WorkContext& context, const fs::path& tpr,
                const RunInput& input) {
  const int copies = count_in(context.params, "copies").value_or(1);
  Mdrun mdrun{.gmx = gromacs.gmx(context),
              .tpr = tpr,
              .wanted = {.cpus = context.cpus / copies,
                         .gpus = context.gpus > 0 ? std::max(1, context.gpus / copies) : 0,
                         .nodes = context.nodes,
                         .build = gromacs.build(context.facts.results),
                         .input = input,
                         .ranks = count_in(context.params, "ranks"),
                         .threads = count_in(context.params, "threads"),
                         .uses_all_cpus = is_one_of("cpus", gromacs.swept_sizes)},
              .copies = copies,
              .cpus = context.cpus,
              .gpus = context.gpus,
              .pinning = pinning_for(gromacs, context)};
  require_room_for_copies(mdrun, context.nodes);
  LayoutRequest& wanted = mdrun.wanted;
  // Thread-MPI cannot leave its node. A build with an MPI library is installed beside it under this name.
  // A sweep of nodes uses that build on one node too, or it would compare two programs.
  const bool needs_library =
      context.nodes > 1 || (gromacs.has_srun && copies == 1 && is_one_of("nodes", gromacs.swept_sizes));
  if (needs_library && std::exchange(wanted.build.has_thread_mpi, false)) mdrun.gmx += "_mpi";
  wanted.can_start_ranks =
      wanted.build.has_thread_mpi || context.nodes > 1 || (gromacs.has_srun && copies == 1);
  take_args(context.args, mdrun);
  take_thread_variable(context.env, wanted);
  return mdrun;
}

analysis::MdLog read_sound_log(const fs::path& folder, const fs::path& stem, int gpus) {
  const std::string file = stem.string() + ".log";
  analysis::MdLog log = analysis::read_mdlog(folder / file);
  const auto temperature = [](const auto& energies) {
    return energies.contains("Temperature") ? energies.at("Temperature") : 0;
  };
  // Annealing and a fresh box's strain stay well below this.
  if (log.has_blown_up || temperature(log.last_energies) > 2 * temperature(log.first_energies) + 1000) {
    fail(Fault::work, "the system blew up, as " + file + " shows",
         "minimise and equilibrate it first; if it is stable elsewhere, suspect this build or its GPUs");
  }
  if (const std::int64_t used = log.gpus.value_or(0); used < gpus) {
    fail(Fault::work, fmt::format("it was to use {}, but {} shows {}", count_of(gpus, "GPU"), file, used),
         "the log says which GPUs GROMACS found; molrun doctor checks that they reach a container");
  }
  return log;
}

report::Section launch_section(const Layout& layout, const Mdrun& mdrun) {
  const LayoutRequest& wanted = mdrun.wanted;
  Strings lines{fmt::format("{}{}{} for {} atoms",
                            mdrun.copies > 1 ? fmt::format("{} copies, each ", mdrun.copies) : "",
                            wanted.nodes > 1 ? fmt::format("on each of {} nodes, ", wanted.nodes) : "",
                            describe(layout), wanted.input.atoms)};
  append(lines, explain_offloads(layout, wanted));
  if (wanted.gpus > 0 && !layout.is_default) append(lines, explain_limits(layout, wanted));
  if (mdrun.pinning == "off" && !layout.is_default && !is_one_of("-pin", mdrun.own_args)) {
    lines.emplace_back(wanted.build.can_inherit_affinity()
                           ? "threads are not pinned, since Slurm does not keep this job to CPUs of its own"
                           : "threads are not pinned: before 2026, GROMACS can do that only if every run has "
                             "its whole node");
  }
  return {.title = "Launch", .note = join(lines, "\n")};
}

}  // namespace molrun::workloads
