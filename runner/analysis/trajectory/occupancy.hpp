// Counting the frames in which pairs, such as hydrogen bonds, are present.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "analysis/kernels/kernels.hpp"

namespace molrun::analysis {

// For each pair that has been seen, in how many frames, and how far apart.
class Occupancy {
 public:
  // A pair in one frame.
  struct Sighting {
    PointPair pair;
    float distance = 0;
  };

  // A pair over all frames.
  struct Total {
    PointPair pair;
    std::size_t frames = 0;
    double distances = 0;  // their sum

    [[nodiscard]] std::string share_of(std::size_t all_frames) const {
      return fmt::format("{:.4f}", static_cast<double>(frames) / static_cast<double>(all_frames));
    }
    [[nodiscard]] std::string mean_distance() const {
      return fmt::format("{:.4f}", distances / static_cast<double>(frames));
    }
  };

  // Of one frame's sightings, which start at `first`, keeps the closest of each pair.
  static void keep_closest(std::vector<Sighting>& sightings, std::size_t first) {
    const auto start = sightings.begin() + static_cast<std::ptrdiff_t>(first);
    std::sort(start, sightings.end(), [](const Sighting& a, const Sighting& b) {
      return std::pair(key_of(a.pair), a.distance) < std::pair(key_of(b.pair), b.distance);
    });
    sightings.erase(std::unique(start, sightings.end(),
                                [](const Sighting& a, const Sighting& b) { return a.pair == b.pair; }),
                    sightings.end());
  }

  // Leaves `sightings` empty.
  void add(std::vector<Sighting>& sightings) {
    for (const auto& [pair, distance] : sightings) {
      Total& total = totals_[key_of(pair)];
      total = {pair, total.frames + 1, total.distances + distance};
    }
    sightings.clear();
  }

  // The most frequent first.
  [[nodiscard]] std::vector<Total> ranked() const {
    std::vector<Total> all;
    for (const auto& [key, total] : totals_) all.push_back(total);
    std::ranges::sort(
        all, {}, [](const Total& total) { return std::pair(SIZE_MAX - total.frames, key_of(total.pair)); });
    return all;
  }

 private:
  static std::uint64_t key_of(PointPair pair) { return std::uint64_t{pair.first} << 32U | pair.second; }

  std::unordered_map<std::uint64_t, Total> totals_;
};

}  // namespace molrun::analysis
