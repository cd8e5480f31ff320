#include "analysis/formats/edr.hpp"

#include <fmt/core.h>

#include <array>
#include <cmath>

#include "analysis/formats/xdr.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

constexpr std::int32_t edr_magic = -55555;
constexpr std::int32_t edr_frame_magic = -7777777;
constexpr double edr_frame_mark = -2e10;  // its size tells the precision
constexpr std::uint64_t most_edr_terms = 100'000;
constexpr std::size_t most_edr_frame_bytes = 1U << 26U;

[[noreturn]] void fail_on_edr(const std::string& sign) {
  fail(Fault::usage, "damaged: " + sign, "copy the file again, or see how far 'gmx check -e' reads it");
}

class EdrReader {
 public:
  explicit EdrReader(const std::function<void(double, std::span<const double>)>& visit) : visit_(visit) {}

  void take(std::string_view block) {
    rest_ += block;
    std::size_t done = 0;
    for (bool is_whole = true; is_whole;) {
      Xdr xdr(std::string_view(rest_).substr(done));
      is_whole = summary_.terms.empty() ? read_names(xdr) : read_frame(xdr);
      if (is_whole) done += xdr.position();
    }
    rest_.erase(0, done);
    if (rest_.size() > most_edr_frame_bytes) fail_on_edr("a frame has no end");
  }

  EdrSummary finish() && {
    summary_.is_cut_short = !rest_.empty();
    return std::move(summary_);
  }

 private:
  bool read_names(Xdr& xdr) {
    const std::int32_t magic = xdr.integer();
    const std::int32_t version = xdr.integer();
    const std::uint64_t count = xdr.number();
    if (xdr.is_past_end()) return false;
    if (magic != edr_magic || version < 4 || version > 5) {
      fail(Fault::usage, "not an energy file of a release that molrun knows",
           "give the xvg file that 'gmx energy' makes of it");
    }
    if (count == 0 || count > most_edr_terms) fail_on_edr("its number of terms makes no sense");
    std::vector<EdrTerm> terms(count);
    for (EdrTerm& term : terms) term = {printable(xdr.plain_string()), printable(xdr.plain_string())};
    if (!xdr.is_past_end()) summary_.terms = std::move(terms);
    return !xdr.is_past_end();
  }

  bool read_frame(Xdr& xdr) {
    const std::uint64_t real_size = Xdr(xdr).real() == edr_frame_mark ? 4 : 8;
    const double mark = xdr.real(real_size);
    const std::int32_t magic = xdr.integer();
    const std::int32_t version = xdr.integer();
    const double time = xdr.real(8);
    xdr.take(8);  // the step
    const bool has_sums = xdr.integer() > 0;
    xdr.take(version >= 5 ? 16 : 8);  // the steps since the last frame, and their length
    const std::uint64_t count = xdr.number();
    xdr.number();
    const std::uint64_t blocks = xdr.number();
    if (xdr.is_past_end() || (mark == 0 && magic == 0)) return false;  // a node that died may have left zeros
    if (mark != edr_frame_mark || magic != edr_frame_magic || !(std::abs(time) < 1e30) ||
        (count != 0 && count != summary_.terms.size())) {
      fail_on_edr(fmt::format("frame {} does not start with a frame header", frames_ + 1));
    }
    const std::uint64_t block_bytes = bytes_of_blocks(xdr, blocks);
    xdr.take(12);
    values_.resize(count);
    for (double& value : values_) {
      value = xdr.real(real_size);
      xdr.take(has_sums ? 2 * real_size : 0);
    }
    xdr.take(block_bytes);
    if (xdr.is_past_end()) return false;
    ++frames_;
    if (count > 0) visit_(time, values_);
    return true;
  }

  // Blocks hold such things as free-energy differences, as arrays of int, float, double, int64 or char.
  static std::uint64_t bytes_of_blocks(Xdr& xdr, std::uint64_t blocks) {
    constexpr std::array<std::uint64_t, 5> sizes{4, 4, 8, 8, 4};
    std::uint64_t bytes = 0;
    for (std::uint64_t block = 0; block < blocks && !xdr.is_past_end(); ++block) {
      xdr.number();  // what it holds
      for (std::uint64_t arrays = xdr.number(); arrays > 0 && !xdr.is_past_end(); --arrays) {
        const std::uint64_t type = xdr.number();
        if (type >= sizes.size()) fail_on_edr("a frame holds an array of an unknown type");
        bytes += sizes[type] * xdr.number();
      }
    }
    return bytes;
  }

  const std::function<void(double, std::span<const double>)>& visit_;
  std::string rest_;  // what has been read, but is no whole frame yet
  EdrSummary summary_;
  std::vector<double> values_;
  std::size_t frames_ = 0;
};

}  // namespace

bool starts_an_edr_file(std::string_view bytes) { return Xdr(bytes).integer() == edr_magic; }

EdrSummary read_edr(const fs::path& file,
                    const std::function<void(double time, std::span<const double>)>& visit) {
  EdrReader reader(visit);
  at_place(file.string(), [&] { for_each_block(file, [&](std::string_view block) { reader.take(block); }); });
  return std::move(reader).finish();
}

}  // namespace molrun::analysis
