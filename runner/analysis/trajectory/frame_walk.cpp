#include "analysis/trajectory/frame_walk.hpp"

#include <fmt/core.h>

#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// Most files keep the time as a float, and some have 900.00006 for 900.
bool is_before(double a, double b) { return a + 1.2e-7 * std::abs(a) < b; }

}  // namespace

std::optional<Frame> FrameWalk::next() {
  while (!has_ended_) {
    // Nothing after the end is looked at, so that --end gets around damage.
    const bool may_start_again = choice_.keeps_repeats && last_seen_.part + 1 < parts_.count();
    const bool is_at_end =
        in_range_ > 0 && !may_start_again && !is_before(last_taken_->header.time, choice_.end);
    const auto frame = is_at_end ? std::nullopt : next_in_files();
    const bool is_beyond = frame && is_before(choice_.end, frame->header.time);
    if (is_beyond && choice_.keeps_repeats && frame->part + 1 < parts_.count()) continue;
    if (!frame || is_beyond) {
      finish(frame);
    } else if (is_repeat(*frame)) {
      note_repeat(*frame);
    } else {
      take(*frame);
      if (!is_before(frame->header.time, choice_.begin) && in_range_++ % choice_.stride == 0) return frame;
    }
  }
  return std::nullopt;
}

std::optional<Frame> FrameWalk::next_in_files() {
  for (std::size_t part = last_seen_.part; part < parts_.count(); last_seen_ = {.part = ++part}) {
    const TrajectoryFile& file = parts_[part];
    if (last_seen_.number == 0 && file.counts_frames_for_times()) {
      warnings_.push_back(file.name() + " has no times that molrun can use, so each frame counts as 1 ps");
    }
    if (auto frame = file.frame_after(last_seen_)) {
      frame->part = part;
      if (frame->header.atoms != parts_.atoms()) {
        fail(Fault::usage,
             fmt::format("{}: it has {} atoms, and the first frame has {}", file.place_of(*frame),
                         frame->header.atoms, parts_.atoms()),
             "use --end to stop before this frame");
      }
      return last_seen_ = *frame;
    }
    if (file.is_cut_after(last_seen_)) {
      warnings_.push_back(fmt::format("{} is cut short: its whole frames end with number {}, at {:g} ps",
                                      file.name(), last_seen_.number, last_seen_.header.time));
    }
  }
  return std::nullopt;
}

bool FrameWalk::is_repeat(const Frame& frame) const {
  if (choice_.keeps_repeats) return false;
  const FrameHeader& now = frame.header;
  const std::size_t next = frame.part + 1;
  if (next < parts_.count() && is_before(parts_.start_of(frame.part), parts_.start_of(next)) &&
      !is_before(now.time, parts_.start_of(next))) {
    return true;
  }
  if (!last_taken_ || is_before(last_taken_->header.time, now.time)) return false;
  // After microseconds, a float no longer tells neighbouring frames' times apart.
  const FrameHeader& last = last_taken_->header;
  return is_before(now.time, last.time) || now.time < 1e5 || now.step == last.step;
}

// It is usual that two parts share one frame.
void FrameWalk::note_repeat(const Frame& frame) {
  ++repeats_;
  const bool goes_back = last_taken_ && is_before(frame.header.time, last_taken_->header.time);
  if ((std::exchange(follows_repeat_, true) || goes_back) && overlap_.empty()) {
    overlap_ = parts_[frame.part].place_of(frame);
  }
}

void FrameWalk::take(const Frame& frame) {
  const double interval = last_taken_ ? frame.header.time - last_taken_->header.time : 0;
  if (last_taken_ && is_in_order_ && choice_.keeps_repeats && interval <= 0) {
    is_in_order_ = false;
    warnings_.push_back(
        parts_[frame.part].place_of(frame) +
        ": time does not go forward; every frame counts, and the plots are over their numbers");
  }
  if (last_taken_ && last_taken_->part != frame.part && interval_ > 0 && interval > 1.5 * interval_) {
    warnings_.push_back(
        fmt::format("no frame lies between {:g} and {:g} ps, where {} starts; is a part missing?",
                    last_taken_->header.time, frame.header.time, parts_[frame.part].name()));
  }
  interval_ = interval;
  last_taken_ = frame;
  follows_repeat_ = false;
}

void FrameWalk::finish(const std::optional<Frame>& beyond) {
  has_ended_ = true;
  if (in_range_ == 0) {
    fail(Fault::usage, parts_.name() + ": no frame lies between --begin and --end",
         beyond ? fmt::format("--begin and --end are in ps; the first frame after --end is at {:g}",
                              beyond->header.time)
                : fmt::format("--begin and --end are in ps; the last frame is at {:g}",
                              last_taken_.value_or(Frame{}).header.time));
  }
  if (!overlap_.empty()) {
    warnings_.push_back(
        fmt::format("{}: times repeat, and each counts once, which leaves out {}; if these are "
                    "separate runs, add --all-frames",
                    overlap_, count_of(static_cast<std::int64_t>(repeats_), "frame")));
  }
}

}  // namespace molrun::analysis
