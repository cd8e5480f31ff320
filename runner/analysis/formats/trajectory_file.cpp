#include "analysis/formats/trajectory_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include "analysis/formats/xdr.hpp"
#include "analysis/formats/xtc_positions.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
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
    : file_(path, O_RDONLY), name_(std::move(name)), size_(fs::file_size(path)), written_(find_blank_tail()) {
  std::string buffer;
  if (!starts_a_dcd_file(bytes_at(0, 8, buffer))) return;
  dcd_ = at_place(name_, [&] { return parse_dcd_header(bytes_at(0, DcdLayout::most_header_bytes, buffer)); });
}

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
std::uint64_t TrajectoryFile::find_blank_tail() const {
  std::string buffer;
  for (std::uint64_t end = size_; end > 0;) {
    const std::uint64_t start = end - std::min<std::uint64_t>(end, 1U << 14U);
    const std::size_t last = bytes_at(start, end - start, buffer).find_last_not_of('\0');
    if (last != std::string_view::npos) return start + last + 1;
    end = start;
  }
  return 0;
}

std::optional<Frame> TrajectoryFile::frame_at(std::uint64_t offset, const Frame& previous) const {
  if (dcd_) offset = std::max(offset, dcd_->header_bytes);
  if (offset >= written_) return std::nullopt;
  std::string buffer;
  const std::string_view head =
      bytes_at(offset, std::min<std::uint64_t>(FrameHeader::most_bytes, written_ - offset), buffer);
  const auto place = [&] {
    return previous.number == 0
               ? name_ + ": frame 1"
               : fmt::format("{}: frame {}, after {:g} ps", name_, previous.number + 1, previous.header.time);
  };
  const auto header = at_place(
      place, [&] { return dcd_ ? parse_dcd_frame(*dcd_, previous.number, head) : parse_frame_header(head); });
  if (!header || header->bytes > size_ - offset) return std::nullopt;
  // Positions may end in a few zeros of their own: in a file that ends with them, as many as one atom has.
  const std::uint64_t own_zeros = offset + header->bytes == size_ ? 24 : 8;
  if (offset + header->positions_at + header->positions_bytes > written_ + own_zeros) return std::nullopt;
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
  const auto first_bytes = [&](std::uint64_t count) {
    return bytes_at(frame.offset + header.positions_at, std::min(count, header.positions_bytes),
                    buffer.bytes);
  };
  const auto read_positions = [&] {
    const auto positions = std::span(buffer.positions).first(wanted);
    if (dcd_) return read_dcd(frame, positions, buffer.bytes);
    if (!header.packing) {
      return read_plain(Xdr(first_bytes(3 * header.real_size * wanted)), header.real_size, positions);
    }
    // A protein's atoms take a little more room than the water's.
    std::uint64_t count = (header.positions_bytes / header.atoms + 2) * wanted + 2 * spare_xtc_bytes;
    while (!unpack_positions(header, first_bytes(count), wanted, buffer.positions.data())) count *= 2;
  };
  at_place([&] { return place_of(frame); }, read_positions);
}

void TrajectoryFile::read_dcd(const Frame& frame, std::span<Vec3> positions, std::string& buffer) const {
  std::uint64_t offset = frame.offset + frame.header.positions_at;
  for (float Vec3::*axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    parse_dcd_axis(*dcd_, bytes_at(offset, 4 + 4 * positions.size(), buffer), positions, axis);
    offset += dcd_->axis_bytes();
  }
}

std::string TrajectoryFile::place_of(const Frame& frame) const {
  return fmt::format("{}: frame {}, at {:g} ps", name_, frame.number, frame.header.time);
}

}  // namespace molrun::analysis
