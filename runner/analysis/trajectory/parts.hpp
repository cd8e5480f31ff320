// The files that make up one trajectory.
#pragma once

#include "analysis/formats/trajectory_file.hpp"

namespace molrun::analysis {

// The parts of a trajectory, in the order of their first frames' times.
class TrajectoryParts {
 public:
  // `has_own_times` is false if some file's format need not have any, as a PDB file's.
  explicit TrajectoryParts(std::vector<TrajectoryFile> files, bool has_own_times = true);
  explicit TrajectoryParts(const fs::path& file);

  [[nodiscard]] std::size_t count() const { return order_.size(); }
  [[nodiscard]] const TrajectoryFile& operator[](std::size_t part) const { return files_[order_[part]]; }
  [[nodiscard]] double start_of(std::size_t part) const { return starts_[order_[part]]; }
  [[nodiscard]] std::size_t atoms() const { return atoms_; }

  // The frames' times do not tell them apart, and the parts are in the order that they were given in.
  [[nodiscard]] bool lacks_times() const { return lacks_times_; }

  // "md.xtc", or "md.part0001.xtc and 2 more"
  [[nodiscard]] std::string name() const;

  // The share of all bytes up to the end of this frame.
  [[nodiscard]] double share_up_to(const Frame& frame) const;

 private:
  std::vector<TrajectoryFile> files_;  // as given
  std::vector<double> starts_;         // of those
  std::vector<std::size_t> order_;     // without the files that have no frame
  std::size_t atoms_ = 0;
  bool lacks_times_ = false;
};

}  // namespace molrun::analysis
