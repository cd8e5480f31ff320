#include "report/gpu_table.hpp"

#include <fmt/core.h>

#include "host/processes.hpp"
#include "support/time.hpp"

namespace molrun::report {
namespace {

std::string memory_cell(const host::Gpu& gpu) {
  if (!gpu.vram_bytes) return "";
  const auto& used = gpu.reading.vram_used_bytes;
  return (used ? words(gibibytes(*used)).front() + " of " : "") + gibibytes(*gpu.vram_bytes);
}

std::string partition_cell(const host::Gpu& gpu) {
  const Strings modes = words(gpu.compute_partition + " " + gpu.memory_partition);
  return modes.empty() && gpu.partitions > 1 ? fmt::format("one of {}", gpu.partitions) : join(modes, " ");
}

std::string users_cell(const host::Gpu& gpu, const host::Claim* lease) {
  Strings users;
  if (lease != nullptr) {
    users.push_back(fmt::format("{} (run {})", host::user_name(lease->uid),
                                words(lease->run + " ?").front().substr(0, 100)));
  }
  for (const host::GpuUser& user : gpu.users) {
    const std::string process = join(words(fmt::format("{} pid {}", user.command, user.pid)), " ");
    users.push_back(user.user.empty() ? process : fmt::format("{} ({})", user.user, process));
  }
  return join(users, ", ");
}

}  // namespace

Table gpu_table(const std::vector<host::Gpu>& gpus, const std::vector<host::Claim>& claims) {
  Table table{
      .header = {"GPU", "model", "target", "card", "partition", "memory", "load", "power", "used by"}};
  for (const host::Gpu& gpu : gpus) {
    Strings row{std::to_string(gpu.index),
                gpu.model,
                gpu.gfx,
                gpu.pci_address,
                partition_cell(gpu),
                memory_cell(gpu),
                gpu.reading.busy_percent ? fmt::format("{}%", *gpu.reading.busy_percent) : "",
                gpu.reading.watts ? fmt::format("{:.0f} W", *gpu.reading.watts) : "",
                users_cell(gpu, host::holder_of(host::unit_name(gpu), claims))};
    for (std::string& cell : row) cell = cell.empty() ? "-" : cell;
    table.rows.push_back(row);
  }
  return table;
}

Table queue_table(const std::vector<host::Claim>& claims) {
  Table table{.header = {"waiting", "run", "for", "since"}};
  for (const host::Claim& claim : host::in_turn(claims)) {
    Strings wants;
    for (const host::Pool& pool : claim.wants) wants.push_back(count_of(pool.count, pool.kind));
    table.rows.push_back({host::user_name(claim.uid), claim.run, join(wants, ", "), local_time(claim.since)});
  }
  return table;
}

std::string describe_load(const host::Load& load, const host::Machine& machine) {
  return fmt::format("CPU load {:.1f} of {}; {} of memory free", load.busy_cpus, machine.cpus,
                     gibibytes(load.free_bytes));
}

}  // namespace molrun::report
