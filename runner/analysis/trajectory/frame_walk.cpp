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
    if (in_range_ > 0 && !is_before(last_.header.time, choice_.end)) break;
    const auto frame = file_.frame_after(last_);
    if (!frame || is_before(choice_.end, frame->header.time)) {
      finish(frame);
      break;
    }
    take(*frame);
    if (!is_before(frame->header.time, choice_.begin) && in_range_++ % choice_.stride == 0) return frame;
  }
  return std::nullopt;
}

void FrameWalk::take(const Frame& frame) {
  if (frame.header.atoms != atoms_) {
    fail(Fault::usage,
         fmt::format("{}: it has {} atoms, and the topology has {}", file_.place_of(frame),
                     frame.header.atoms, atoms_),
         "give the topology of this very run; if only some atoms were saved, 'gmx convert-tpr' makes one of "
         "those");
  }
  if (last_.number > 0 && frame.header.time < last_.header.time && is_in_order_) {
    is_in_order_ = false;
    warnings_.push_back(
        fmt::format("{}: time goes back, from {:g} ps; if parts of a run overlap, those frames count twice",
                    file_.place_of(frame), last_.header.time));
  }
  last_ = frame;
}

void FrameWalk::finish(const std::optional<Frame>& beyond) {
  has_ended_ = true;
  if (last_.number == 0 && !beyond) {
    fail(Fault::usage, file_.name() + ": not one whole frame with positions",
         "see that the run got as far as writing one, and that nstxout-compressed or nstxout is set");
  }
  if (in_range_ == 0) {
    fail(Fault::usage, file_.name() + ": no frame lies between --begin and --end",
         beyond ? fmt::format("they are in ps; the first frame after --end is at {:g}", beyond->header.time)
                : fmt::format("they are in ps; the last frame is at {:g}", last_.header.time));
  }
  if (!beyond && file_.is_cut_after(last_)) {
    warnings_.push_back(fmt::format("{} is cut short: its whole frames end with number {}, at {:g} ps",
                                    file_.name(), last_.number, last_.header.time));
  }
}

}  // namespace molrun::analysis
