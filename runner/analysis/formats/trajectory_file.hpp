// An XTC, TRR or DCD file. One thread walks from frame to frame, and any number read the positions.
#pragma once

#include <vector>

#include "analysis/formats/dcd.hpp"
#include "support/files.hpp"

namespace molrun::analysis {

// One frame of a trajectory file: its number, its byte offset and its header, but not its positions.
struct Frame {
  std::size_t number = 0;    // from one, among those with positions
  std::uint64_t offset = 0;  // in the file
  FrameHeader header;
  std::size_t part = 0;  // which file, if the trajectory has several

  [[nodiscard]] std::uint64_t end() const { return offset + header.bytes; }
};

// Memory for reading a frame's positions. It is reused from frame to frame, so that nothing is allocated.
struct FrameBuffer {
  std::vector<Vec3> positions;
  std::string bytes;
};

// A trajectory file, open for reading frames. Frames appended after it was opened are not read.
class TrajectoryFile {
 public:
  // `name` is what messages call it.
  TrajectoryFile(const fs::path& path, std::string name);

  // The next frame that has positions, if it is whole. Pass `Frame{}` for the first frame.
  [[nodiscard]] std::optional<Frame> frame_after(const Frame& previous) const;

  // Whether a part of a frame follows this one, which is the last.
  [[nodiscard]] bool is_cut_after(const Frame& last) const;

  // Reads at least the first `wanted` atoms.
  void read(const Frame& frame, std::size_t wanted, FrameBuffer& buffer) const;

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool counts_frames_for_times() const { return dcd_ && !dcd_->has_times; }
  [[nodiscard]] bool is_dcd() const { return dcd_.has_value(); }

  // "md.xtc: frame 12, at 110 ps"
  [[nodiscard]] std::string place_of(const Frame& frame) const;

 private:
  [[nodiscard]] std::optional<Frame> frame_at(std::uint64_t offset, const Frame& previous) const;
  [[nodiscard]] std::uint64_t find_blank_tail() const;
  void read_dcd(const Frame& frame, std::span<Vec3> positions, std::string& buffer) const;
  std::string_view bytes_at(std::uint64_t offset, std::uint64_t count, std::string& buffer) const;

  File file_;
  std::string name_;
  std::uint64_t size_;
  std::uint64_t written_;  // all after it is zeros
  std::optional<DcdLayout> dcd_;
};

}  // namespace molrun::analysis
