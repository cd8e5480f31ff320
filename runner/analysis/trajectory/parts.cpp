#include "analysis/trajectory/parts.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "support/console.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

// Some programs write the same time for every frame. Damage is left for the reading to report.
bool has_standing_time(const TrajectoryFile& file, const Frame& first) {
  try {
    const auto second = file.frame_after(first);
    return second && second->header.time == first.header.time &&
           file.frame_after(*second).value_or(first).header.time == first.header.time;
  } catch (const Error&) {
    return false;
  }
}

std::vector<TrajectoryFile> only(const fs::path& file) {
  std::vector<TrajectoryFile> files;
  files.emplace_back(file, file.filename());
  return files;
}

}  // namespace

TrajectoryParts::TrajectoryParts(std::vector<TrajectoryFile> files, bool has_own_times)
    : files_(std::move(files)), starts_(files_.size()) {
  std::set<double> distinct_starts;
  for (std::size_t i = 0; i < files_.size(); ++i) {
    const TrajectoryFile& file = files_[i];
    const auto first = file.frame_after({});
    if (!first) {
      if (files_.size() > 1) warn(file.name() + " has not one whole frame with positions, and is left out");
      continue;
    }
    if (!order_.empty() && first->header.atoms != atoms_) {
      fail(Fault::usage,
           fmt::format("{} has {} atoms, and {} has {}", file.name(), first->header.atoms, (*this)[0].name(),
                       atoms_),
           "give only the parts of one run");
    }
    atoms_ = first->header.atoms;
    starts_[i] = first->header.time;
    order_.push_back(i);
    distinct_starts.insert(starts_[i]);
    has_own_times = has_own_times && !file.is_dcd();
    lacks_times_ = lacks_times_ || has_standing_time(file, *first);
  }
  if (order_.empty()) {
    fail(Fault::usage, files_.at(0).name() + ": not one whole frame with positions",
         "check that the simulation ran long enough to write a frame, and that nstxout-compressed or nstxout "
         "is set");
  }
  lacks_times_ = lacks_times_ || (!has_own_times && distinct_starts.size() < order_.size());
  if (!lacks_times_) std::ranges::stable_sort(order_, {}, [&](std::size_t i) { return starts_[i]; });
}

TrajectoryParts::TrajectoryParts(const fs::path& file) : TrajectoryParts(only(file)) {}

std::string TrajectoryParts::name() const {
  return (*this)[0].name() + (count() > 1 ? fmt::format(" and {} more", count() - 1) : "");
}

double TrajectoryParts::share_up_to(const Frame& frame) const {
  std::uint64_t done = frame.end();
  std::uint64_t all = 0;
  for (std::size_t part = 0; part < count(); ++part) {
    all += (*this)[part].size();
    if (part < frame.part) done += (*this)[part].size();
  }
  return static_cast<double>(done) / static_cast<double>(all);
}

}  // namespace molrun::analysis
