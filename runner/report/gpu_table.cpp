#include "report/gpu_table.hpp"

#include <fmt/core.h>

namespace molrun {
namespace {

std::string gibibytes(std::int64_t bytes) {
  return fmt::format("{:.1f}", static_cast<double>(bytes) / (1 << 30));
}

std::string memory_cell(const Gpu& gpu) {
  if (!gpu.vram_bytes) return "";
  return (gpu.vram_used_bytes ? gibibytes(*gpu.vram_used_bytes) + " of " : "") + gibibytes(*gpu.vram_bytes) +
         " GiB";
}

std::string partition_cell(const Gpu& gpu) {
  const Strings modes = words(gpu.compute_partition + " " + gpu.memory_partition);
  return modes.empty() && gpu.partitions > 1 ? fmt::format("one of {}", gpu.partitions) : join(modes, " ");
}

std::string users_cell(const Gpu& gpu) {
  Strings users;
  for (const GpuUser& user : gpu.users) {
    const std::string process = join(words(fmt::format("{} pid {}", user.command, user.pid)), " ");
    users.push_back(user.user.empty() ? process : fmt::format("{} ({})", user.user, process));
  }
  return join(users, ", ");
}

}  // namespace

Table gpu_table(const std::vector<Gpu>& gpus) {
  Table table{
      .header = {"GPU", "model", "target", "card", "partition", "memory", "load", "power", "used by"}};
  for (const Gpu& gpu : gpus) {
    Strings row{std::to_string(gpu.index),
                gpu.model,
                gpu.gfx,
                gpu.pci_address,
                partition_cell(gpu),
                memory_cell(gpu),
                gpu.busy_percent ? fmt::format("{}%", *gpu.busy_percent) : "",
                gpu.watts ? fmt::format("{:.0f} W", *gpu.watts) : "",
                users_cell(gpu)};
    for (std::string& cell : row) cell = cell.empty() ? "-" : cell;
    table.rows.push_back(row);
  }
  return table;
}

std::string describe_load(const Load& load, const Machine& machine) {
  return fmt::format("CPU load {:.1f} of {}; {} GiB of memory free", load.busy_cpus, machine.cpus,
                     gibibytes(load.free_bytes));
}

}  // namespace molrun
