#include "workloads/gromacs/conditions.hpp"

namespace molrun::workloads {
namespace {

constexpr const char* left_to_mdrun = "mdrun's choice";

Value on_or_off(bool is_on) { return std::string(is_on ? "on" : "off"); }
Value processor_name(bool is_gpu) { return std::string(is_gpu ? "GPU" : "CPU"); }
Value mpi_name(bool is_thread_mpi) { return std::string(is_thread_mpi ? "thread-MPI" : "library"); }

Value planned_place(const Layout& layout, const LayoutRequest& wanted, const std::string& task) {
  const std::string place = wanted.gpus > 0 ? variable(layout.options, task) : "cpu";
  return is_one_of(place, {"cpu", "gpu"}) ? processor_name(place == "gpu") : std::string(left_to_mdrun);
}

Values planned_pme(const Layout& layout, const LayoutRequest& wanted) {
  const int ranks = layout.ranks * wanted.nodes;
  const std::int64_t separate =
      parse_integer(variable(layout.options, "-npme")).value_or(ranks < ranks_for_separate_pme ? 0 : -1);
  return {{"pme", planned_place(layout, wanted, "-pme")},
          {"pme_ranks", separate < 0 ? Value(std::string(left_to_mdrun)) : Value(separate)},
          {"pme_decomposition", on_or_off(ranks > 1 && separate != 1)}};
}

}  // namespace

plan::Rate bench_rate(bool has_gpus) {
  plan::Rate rate{.metric = "ns_per_day",
                  .unit = "ns",
                  .conditions = {{"pme", "the place of PME"},
                                 {"pme_ranks", "the number of separate PME ranks"},
                                 {"pme_decomposition", "the decomposition of the PME grid"},
                                 {"coulomb_cutoff", "the Coulomb cut-off (nm)"},
                                 {"bonded", "the place of the bonded terms"},
                                 {"update", "the place of the update"},
                                 {"nstlist", "nstlist"},
                                 {"pinning", "the pinning of threads"},
                                 {"mpi", "the kind of MPI"},
                                 {"ranks_per_gpu", "the number of ranks on a GPU"},
                                 {"gpu_communication", "the communication between GPUs"}},
                  .details = {"ranks", "threads", "domains", "timed_steps", "timed_seconds", "start_energy"}};
  if (has_gpus) {
    std::erase(rate.details, "threads");
    rate.conditions["threads"] = "the number of threads in a rank";
  }
  return rate;
}

Values planned_conditions(const Mdrun& mdrun, const Layout& layout) {
  const LayoutRequest& wanted = mdrun.wanted;
  Values conditions{{"bonded", planned_place(layout, wanted, "-bonded")},
                    {"update", planned_place(layout, wanted, "-update")},
                    {"mpi", mpi_name(wanted.build.has_thread_mpi)},
                    {"threads", layout.threads}};
  if (wanted.input.has_pme) conditions.merge(planned_pme(layout, wanted));
  if (layout.options.contains("-nstlist")) conditions["nstlist"] = layout.options.at("-nstlist");
  if (!is_one_of("-pin", mdrun.own_args)) conditions["pinning"] = on_or_off(mdrun.pinning != "off");
  if (wanted.gpus > 0) conditions["ranks_per_gpu"] = layout.ranks / wanted.gpus;
  return conditions;
}

Values logged_conditions(const analysis::MdLog& log) {
  const analysis::MdLaunch& launch = log.launch;
  Values conditions{{"bonded", processor_name(launch.has_gpu_bonded)},
                    {"update", processor_name(launch.has_gpu_update)},
                    {"pinning", on_or_off(launch.is_pinned)},
                    {"mpi", mpi_name(!launch.has_mpi_library)},
                    {"domains", launch.domains}};
  if (log.has_pme) {
    conditions.insert(
        {{"pme", launch.has_cpu_fft ? Value(std::string("GPU and CPU")) : processor_name(launch.has_gpu_pme)},
         {"pme_ranks", launch.pme_ranks},
         {"pme_decomposition", on_or_off(launch.has_pme_decomposition)}});
  }
  if (log.coulomb_cutoff) conditions["coulomb_cutoff"] = *log.coulomb_cutoff;
  if (log.nstlist) conditions["nstlist"] = *log.nstlist;
  if (log.gpus > 0 && launch.ranks_on_node > 0) {
    conditions["ranks_per_gpu"] = launch.ranks_on_node / *log.gpus;
  }
  if (log.gpus > 0 && log.ranks > 1) {
    conditions["gpu_communication"] = std::string(launch.has_direct_communication ? "direct" : "staged");
  }
  return conditions;
}

report::Section conditions_section(const Values& timing) {
  report::Section section{.title = "What ran", .note = "As mdrun's log has it."};
  for (const auto& [name, in_words] : bench_rate(true).conditions) {
    if (timing.contains(name)) section.table.rows.push_back({in_words, text_in(timing, name)});
  }
  return section;
}

}  // namespace molrun::workloads
