#include "analysis/formats/tpr.hpp"

#include <fmt/core.h>

#include "analysis/formats/xdr.hpp"
#include "support/error.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

[[noreturn]] void reject_tpr() {
  fail(Fault::usage, "not a GROMACS .tpr file",
       "make one with: gmx grompp -f run.mdp -c conf.gro -p topol.top -o topol.tpr");
}

}  // namespace

int year_of(const std::string& release) {
  const auto year = parse_integer(release.substr(0, release.find_first_of(".-")));
  return year > 2000 && year < 3000 ? static_cast<int>(*year) : 0;
}

TprHeader parse_tpr_header(std::string_view head, std::uint64_t file_size) {
  constexpr std::string_view magic = "VERSION ";
  Xdr xdr(head);
  const std::string_view banner = xdr.string();
  const std::uint64_t real_size = xdr.number();
  if (!banner.starts_with(magic) || (real_size != 4 && real_size != 8)) reject_tpr();

  const std::uint64_t version = xdr.number();
  if (version >= 77 && version <= 79) xdr.string();  // the file's tag, which later moved
  const std::uint64_t generation = xdr.number();
  if (version >= 81) xdr.string();
  const auto atoms = static_cast<int>(xdr.number());
  if (atoms <= 0) reject_tpr();

  // Older headers do not give the body's size, but it holds at least the coordinates.
  std::uint64_t body_size = 3 * real_size * static_cast<std::uint64_t>(atoms);
  if (version >= 119 && generation >= 27) {
    xdr.take(8 + real_size + 24);  // coupling groups, lambda state, lambda, and six flags
    body_size = xdr.number(8);
  }
  if (xdr.is_past_end()) reject_tpr();
  if (body_size > file_size - xdr.position()) {
    fail(Fault::usage,
         fmt::format("the .tpr file is cut short: it has {} of at least {} bytes", file_size,
                     body_size + xdr.position()),
         "copy or download it again");
  }
  return {.release = printable(banner.substr(magic.size())), .atoms = atoms};
}

}  // namespace molrun::analysis
