// Going through the frames that the user has chosen.
#pragma once

#include "analysis/formats/trajectory_file.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// Which frames to analyse: every `stride`th frame from `begin` to `end`.
struct FrameChoice {
  double begin = -HUGE_VAL;  // in ps; both are included
  double end = HUGE_VAL;
  std::size_t stride = 1;
};

// An iterator over the headers of the trajectory frames that were chosen for analysis. It collects warnings
// about the file as it goes.
class FrameWalk {
 public:
  FrameWalk(const TrajectoryFile& file, FrameChoice choice, std::size_t atoms)
      : file_(file), choice_(choice), atoms_(atoms) {}

  // Fails on a frame of another number of atoms, and at the end if none was chosen.
  std::optional<Frame> next();

  [[nodiscard]] std::size_t in_range() const { return in_range_; }  // frames so far, ignoring the stride
  [[nodiscard]] std::size_t stride() const { return choice_.stride; }
  [[nodiscard]] bool is_in_order() const { return is_in_order_; }
  [[nodiscard]] const Strings& warnings() const { return warnings_; }

 private:
  void take(const Frame& frame);
  void finish(const std::optional<Frame>& beyond);

  const TrajectoryFile& file_;
  FrameChoice choice_;
  std::size_t atoms_;
  Frame last_;
  std::size_t in_range_ = 0;
  bool is_in_order_ = true;
  bool has_ended_ = false;
  Strings warnings_;
};

}  // namespace molrun::analysis
