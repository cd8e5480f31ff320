#include "analysis/formats/trajectory_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "analysis/formats/xdr.hpp"
#include "analysis/formats/xtc_positions.hpp"
#include "support/error.hpp"

namespace molrun {
namespace {

void read_plain(Xdr xdr, std::uint64_t real_size, std::span<Vec3> positions) {
  const auto real = [&] { return static_cast<float>(xdr.real(real_size)); };
  for (Vec3& position : positions) {
    position = {real(), real(), real()};
    if (!(squared(position) < 1e12F)) fail_as_damaged("a position is not a number, or absurdly far away");
  }
}

}  // namespace

TrajectoryFile::TrajectoryFile(const fs::path& path, std::string name)
    : file_(path, O_RDONLY), name_(std::move(name)), size_(fs::file_size(path)) {}

std::string_view TrajectoryFile::bytes_at(std::uint64_t offset, std::uint64_t count,
                                          std::string& buffer) const {
  count = std::min(count, size_ - offset);
  buffer.resize(std::max<std::size_t>(buffer.size(), count + spare_xtc_bytes));
  for (std::uint64_t done = 0; done < count;) {
    const ssize_t got =
        ::pread(file_.descriptor(), &buffer[done], count - done, static_cast<off_t>(offset + done));
    if (got < 0) fail_on_file("read", name_, errno);
    if (got == 0) fail(Fault::work, "it shrank while it was read", "try again when nothing writes to it");
    done += static_cast<std::uint64_t>(got);
  }
  return {buffer.data(), count};
}

// A node that dies can leave a file at its new length, with zeros for what it never wrote.
bool TrajectoryFile::is_blank_from(std::uint64_t offset) const {
  std::string buffer;
  for (std::uint64_t count = 4; offset < size_; offset += count, count = 1U << 20U) {
    if (bytes_at(offset, count, buffer).find_first_not_of('\0') != std::string_view::npos) return false;
  }
  return true;
}

std::optional<Frame> TrajectoryFile::frame_at(std::uint64_t offset, const Frame& previous) const {
  std::string buffer;
  const std::string_view head = bytes_at(offset, FrameHeader::most_bytes, buffer);
  if (!starts_a_frame(head) && is_blank_from(offset)) return std::nullopt;
  const auto place = [&] {
    return previous.number == 0
               ? name_ + ": frame 1"
               : fmt::format("{}: frame {}, after {:g} ps", name_, previous.number + 1, previous.header.time);
  };
  const auto header = at_place(place, [&] { return parse_frame_header(head); });
  if (!header || header->bytes > size_ - offset) return std::nullopt;
  return Frame{previous.number + 1, offset, *header};
}

std::optional<Frame> TrajectoryFile::frame_after(const Frame& previous) const {
  auto frame = frame_at(previous.end(), previous);
  while (frame && frame->header.positions_bytes == 0) frame = frame_at(frame->end(), previous);
  return frame;
}

bool TrajectoryFile::is_cut_after(const Frame& last) const {
  std::uint64_t end = last.end();
  while (const auto frame = frame_at(end, last)) end = frame->end();
  return end < size_;
}

void TrajectoryFile::read(const Frame& frame, std::size_t wanted, FrameBuffer& buffer) const {
  const FrameHeader& header = frame.header;
  // Only at its end can a packed frame show that all before was sound, which is worth a little more work.
  if (wanted > header.atoms / 10 * 9) wanted = header.atoms;
  buffer.positions.resize(wanted + spare_xtc_atoms);
  const std::uint64_t reach =
      (header.packing ? FrameHeader::most_bytes_an_atom : 3 * header.real_size) * buffer.positions.size();
  at_place([&] { return place_of(frame); },
           [&] {
             const std::string_view bytes = bytes_at(frame.offset + header.positions_at,
                                                     std::min(reach, header.positions_bytes), buffer.bytes);
             if (header.packing) {
               unpack_positions(header, bytes, wanted, buffer.positions.data());
             } else {
               read_plain(Xdr(bytes), header.real_size, std::span(buffer.positions).first(wanted));
             }
           });
}

std::string TrajectoryFile::place_of(const Frame& frame) const {
  return fmt::format("{}: frame {}, at {:g} ps", name_, frame.number, frame.header.time);
}

}  // namespace molrun
