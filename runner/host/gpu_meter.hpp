// Sampling a step's GPUs while it runs.
#pragma once

#include <optional>
#include <string>

#include "host/gpus.hpp"

namespace molrun::host {

// The load, memory and energy of one GPU during a step. What the kernel did not report is empty.
struct GpuUsage {
  int index = 0;
  std::string model;
  std::string gfx;
  std::string pci_address;
  bool is_partition = false;  // load and power are then those of the whole card
  bool is_shared = false;     // other work was seen on the card during a timing
  fs::path card;
  int samples = 0;
  std::optional<double> mean_busy_percent;
  std::optional<std::int64_t> peak_busy_percent;
  std::optional<std::int64_t> peak_vram_bytes;
  std::optional<double> mean_watts;
  std::optional<double> joules;
};

// Names the GPU, and has no samples yet.
GpuUsage usage_of(const Gpu& gpu);

// Accumulates periodic readings of one GPU during a step into mean and peak load, memory, power and energy.
class GpuMeter {
 public:
  explicit GpuMeter(GpuUsage usage) : usage_(std::move(usage)) {}

  // The reading stands for the time since the one before.
  void add(const GpuReading& reading, double seconds_since_start);

  [[nodiscard]] const GpuUsage& usage() const { return usage_; }

 private:
  // A running mean, weighted by time.
  struct Mean {
    double sum = 0;
    double seconds = 0;

    double add(double value, double interval);
  };

  GpuUsage usage_;
  double last_ = 0;
  Mean busy_;
  Mean watts_;
};

}  // namespace molrun::host
