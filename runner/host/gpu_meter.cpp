#include "host/gpu_meter.hpp"

#include <algorithm>

namespace molrun::host {

GpuUsage usage_of(const Gpu& gpu) {
  return {.index = gpu.index,
          .model = gpu.model,
          .gfx = gpu.gfx,
          .pci_address = gpu.pci_address,
          .is_partition = is_partition(gpu),
          .card = gpu.card};
}

double GpuMeter::Mean::add(double value, double interval) {
  sum += value * interval;
  seconds += interval;
  return seconds > 0 ? sum / seconds : value;
}

void GpuMeter::add(const GpuReading& reading, double seconds_since_start) {
  const double interval = seconds_since_start - std::exchange(last_, seconds_since_start);
  ++usage_.samples;
  usage_.peak_busy_percent = std::max(usage_.peak_busy_percent, reading.busy_percent);
  if (!usage_.is_partition) {
    usage_.peak_vram_bytes = std::max(usage_.peak_vram_bytes, reading.vram_used_bytes);
  }
  if (reading.busy_percent) {
    usage_.mean_busy_percent = busy_.add(static_cast<double>(*reading.busy_percent), interval);
  }
  if (reading.watts) usage_.mean_watts = watts_.add(*reading.watts, interval);
  // The mean also stands for the moments at which the sensor gave nothing.
  if (usage_.mean_watts) usage_.joules = *usage_.mean_watts * seconds_since_start;
}

}  // namespace molrun::host
