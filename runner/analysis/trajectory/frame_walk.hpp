// Going through the frames that the user has chosen.
#pragma once

#include "analysis/trajectory/parts.hpp"
#include "support/text.hpp"

namespace molrun::analysis {

// Which frames to analyse: every `stride`th frame from `begin` to `end`.
struct FrameChoice {
  double begin = -HUGE_VAL;  // in ps; both are included
  double end = HUGE_VAL;
  std::size_t stride = 1;
  bool keeps_repeats = false;  // frames count even if their time has been passed before
};

// An iterator over the headers of the trajectory frames that were chosen for analysis. Each time counts once,
// as for gmx trjcat: of two files the later has it, and within one file the earlier frame. It collects
// warnings as it goes.
class FrameWalk {
 public:
  FrameWalk(const TrajectoryParts& parts, FrameChoice choice) : parts_(parts), choice_(choice) {
    choice_.keeps_repeats = choice.keeps_repeats || parts.lacks_times();
  }

  // Fails on a frame of another number of atoms, and at the end if none was chosen.
  std::optional<Frame> next();

  [[nodiscard]] std::size_t in_range() const { return in_range_; }  // frames so far, ignoring the stride
  [[nodiscard]] std::size_t stride() const { return choice_.stride; }
  [[nodiscard]] bool is_in_order() const { return is_in_order_; }
  [[nodiscard]] const Strings& warnings() const { return warnings_; }

 private:
  std::optional<Frame> next_in_files();
  [[nodiscard]] bool is_repeat(const Frame& frame) const;
  void note_repeat(const Frame& frame);
  void take(const Frame& frame);
  void finish(const std::optional<Frame>& beyond);

  const TrajectoryParts& parts_;
  FrameChoice choice_;
  Frame last_seen_;
  std::optional<Frame> last_taken_;
  double interval_ = 0;  // between the last two that were taken
  std::size_t in_range_ = 0;
  std::size_t repeats_ = 0;
  bool follows_repeat_ = false;
  std::string overlap_;  // where more than one frame in a row first repeats
  bool is_in_order_ = true;
  bool has_ended_ = false;
  Strings warnings_;
};

}  // namespace molrun::analysis
