#include "analysis/formats/dcd.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <numbers>
#include <vector>

#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

constexpr double ps_in_akma_unit = 0.04888821;
constexpr std::uint32_t control_bytes = 84;
constexpr std::uint32_t cell_bytes = 48;

// The places of the numbers that follow "CORD".
enum Control : std::size_t {
  frame_count,
  first_step,
  steps_a_frame,
  last_step,
  fixed_atoms = 8,
  timestep,
  has_cell,
  has_fourth_axis,
  charmm_version = 19
};

// Zero beyond the end.
template <typename Number>
Number number_at(const DcdLayout& layout, std::string_view bytes, std::uint64_t offset) {
  std::array<char, sizeof(Number)> own{};
  if (offset + own.size() <= bytes.size()) std::memcpy(own.data(), &bytes[offset], own.size());
  if (layout.is_big_endian != (std::endian::native == std::endian::big)) std::ranges::reverse(own);
  return std::bit_cast<Number>(own);
}

// The order is a, gamma, b, beta, alpha, c. NAMD and OpenMM write the angles' cosines, and others degrees.
Box box_of_cell(const std::array<double, 6>& cell) {
  if (cell[0] < 1.1) return {};
  const bool has_cosines = std::max({std::abs(cell[1]), std::abs(cell[3]), std::abs(cell[4])}) <= 1;
  const auto cosine = [&](double angle) {
    if (!has_cosines && !(angle > 40 && angle < 140)) {
      fail(Fault::usage,
           "its slanted box is a matrix, as CHARMM itself writes it, and not lengths and angles",
           "convert the file to xtc, with cpptraj or MDAnalysis");
    }
    const double value = has_cosines ? angle : std::cos(angle * std::numbers::pi / 180);
    return std::abs(value) < 1e-6 ? 0 : value;
  };
  const auto [alpha, beta, gamma] = std::array{cosine(cell[4]), cosine(cell[3]), cosine(cell[1])};
  const double sine = std::sqrt(1 - gamma * gamma);
  const double slant = (alpha - beta * gamma) / sine;
  const double height = std::sqrt(1 - beta * beta - slant * slant);
  const auto is_edge = [](double length) { return length > 1 && length < 1e6; };
  if (!(height > 0.1 && sine > 0.1 && is_edge(cell[0]) && is_edge(cell[2]) && is_edge(cell[5]))) {
    fail_as_damaged("its box makes no sense");
  }
  const auto edge = [](double length, double x, double y, double z) {
    return static_cast<float>(length / 10) *
           Vec3{static_cast<float>(x), static_cast<float>(y), static_cast<float>(z)};
  };
  return {edge(cell[0], 1, 0, 0), edge(cell[2], gamma, sine, 0), edge(cell[5], beta, slant, height)};
}

template <typename Item>
void append_record(std::string& bytes, std::span<const Item> items) {
  const auto length = std::bit_cast<std::array<char, 4>>(static_cast<std::uint32_t>(items.size_bytes()));
  bytes.append(length.data(), length.size());
  bytes.append(reinterpret_cast<const char*>(items.data()), items.size_bytes());
  bytes.append(length.data(), length.size());
}

}  // namespace

bool starts_a_dcd_file(std::string_view bytes) { return bytes.size() >= 8 && bytes.substr(4, 4) == "CORD"; }

DcdLayout parse_dcd_header(std::string_view bytes) {
  DcdLayout layout{.is_big_endian = bytes.front() == 0};
  const auto word = [&](std::uint64_t offset) { return number_at<std::uint32_t>(layout, bytes, offset); };
  const auto control = [&](Control place) { return static_cast<std::int32_t>(word(8 + 4 * place)); };
  const std::uint64_t titles_end = control_bytes + 16 + std::uint64_t{word(control_bytes + 8)};
  layout.atoms = word(titles_end + 4);
  layout.header_bytes = titles_end + 12;
  if (word(0) != control_bytes || word(titles_end) != 4 || word(titles_end + 8) != 4 || layout.atoms == 0) {
    fail(Fault::usage, "its header is damaged or cut short", "copy the file again");
  }
  const bool is_of_charmm = control(charmm_version) != 0;
  if (control(fixed_atoms) != 0 || (is_of_charmm && control(has_fourth_axis) != 0)) {
    fail(Fault::usage, "it has fixed atoms or a fourth dimension", "write it anew, with catdcd or cpptraj");
  }
  layout.has_box = is_of_charmm && control(has_cell) != 0;
  const double delta = is_of_charmm ? number_at<float>(layout, bytes, 8 + 4 * timestep)
                                    : number_at<double>(layout, bytes, 8 + 4 * timestep);
  // VMD and MDTraj know no times and write 1, cpptraj writes 0.001, and LAMMPS has units of its own.
  const std::string titles = lower_case(bytes.substr(0, titles_end));
  layout.has_times =
      delta > 0 && delta < 1e12 && delta != 1 && !contains(titles, "lammps") && !contains(titles, "cpptraj");
  if (!layout.has_times) return layout;
  layout.timestep = delta * ps_in_akma_unit;
  layout.first_step = control(first_step);
  layout.steps_a_frame = std::max(1, control(steps_a_frame));
  return layout;
}

std::optional<FrameHeader> parse_dcd_frame(const DcdLayout& layout, std::size_t index,
                                           std::string_view bytes) {
  const std::int64_t step = layout.first_step + static_cast<std::int64_t>(index) * layout.steps_a_frame;
  FrameHeader frame{.atoms = layout.atoms,
                    .step = static_cast<std::int32_t>(step),
                    .time = static_cast<double>(step) * layout.timestep,
                    .positions_at = layout.has_box ? cell_bytes + 8 : 0,
                    .positions_bytes = 3 * layout.axis_bytes()};
  // The time step has only a float's digits, and in another unit.
  if (const double round = std::round(frame.time * 1e3) / 1e3;
      std::abs(round - frame.time) < 3e-7 * frame.time) {
    frame.time = round;
  }
  frame.bytes = frame.positions_at + frame.positions_bytes;
  if (bytes.size() < frame.positions_at) return std::nullopt;
  if (!layout.has_box) return frame;
  if (number_at<std::uint32_t>(layout, bytes, 0) != cell_bytes) {
    fail_as_damaged("it does not start with a box");
  }
  std::array<double, 6> cell{};
  for (std::size_t i = 0; i < cell.size(); ++i) cell[i] = number_at<double>(layout, bytes, 4 + 8 * i);
  frame.box = box_of_cell(cell);
  return frame;
}

void parse_dcd_axis(const DcdLayout& layout, std::string_view record, std::span<Vec3> positions,
                    float Vec3::*axis) {
  if (number_at<std::uint32_t>(layout, record, 0) != 4 * layout.atoms) {
    fail_as_damaged("its positions do not start where they should");
  }
  for (std::size_t i = 0; i < positions.size(); ++i) {
    positions[i].*axis = number_at<float>(layout, record, 4 + 4 * i) / 10;
    if (!(std::abs(positions[i].*axis) < 5e5F)) {
      fail_as_damaged("a position is not a number, or absurdly far away");
    }
  }
}

std::string dcd_header(const DcdLayout& layout, std::size_t frames) {
  std::array<std::int32_t, control_bytes / 4> record{
      std::bit_cast<std::int32_t>(std::array{'C', 'O', 'R', 'D'})};
  const auto set = [&](Control place, auto value) { record[1 + place] = static_cast<std::int32_t>(value); };
  set(frame_count, frames);
  set(first_step, layout.first_step);
  set(steps_a_frame, layout.steps_a_frame);
  set(last_step, layout.first_step + (static_cast<std::int64_t>(frames) - 1) * layout.steps_a_frame);
  set(timestep, std::bit_cast<std::int32_t>(static_cast<float>(layout.timestep / ps_in_akma_unit)));
  set(has_cell, 1);
  set(charmm_version, 24);
  const auto one = std::bit_cast<std::array<char, 4>>(std::int32_t{1});
  std::string titles = std::string(one.data(), one.size()) + "REMARKS Written by molrun";
  titles.resize(4 + 80, ' ');
  std::string bytes;
  append_record<std::int32_t>(bytes, record);
  append_record<char>(bytes, titles);
  append_record<std::uint32_t>(bytes, std::array{static_cast<std::uint32_t>(layout.atoms)});
  return bytes;
}

void append_dcd_frame(std::string& bytes, const Box& box, std::span<const Vec3> positions) {
  const auto cosine = [](Vec3 u, Vec3 v) { return dot(u, v) == 0 ? 0 : dot(u, v) / norm(u) / norm(v); };
  const auto& [a, b, c] = box;
  append_record<double>(bytes, std::array<double, 6>{10 * norm(a), cosine(a, b), 10 * norm(b), cosine(a, c),
                                                     cosine(b, c), 10 * norm(c)});
  std::vector<float> values(positions.size());
  for (float Vec3::*axis : {&Vec3::x, &Vec3::y, &Vec3::z}) {
    for (std::size_t i = 0; i < positions.size(); ++i) values[i] = 10 * positions[i].*axis;
    append_record<float>(bytes, values);
  }
}

}  // namespace molrun::analysis
