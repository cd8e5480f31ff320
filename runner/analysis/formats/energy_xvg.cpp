#include "analysis/formats/energy_xvg.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

#include "support/encoding.hpp"
#include "support/error.hpp"
#include "support/pattern.hpp"
#include "support/text.hpp"

namespace molrun::analysis {
namespace {

[[noreturn]] void reject_xvg(const fs::path& file, const std::string& why) {
  fail(Fault::usage, file.string() + ": " + why,
       "give the run's edr file, or the xvg file that 'gmx energy' makes of it");
}

std::string usual_unit_of(const std::string& term) {
  const std::map<std::string, std::string> units{{"Temperature", "K"},       {"Pressure", "bar"},
                                                 {"Density", "kg/m3"},       {"Volume", "nm3"},
                                                 {"Potential", "kJ/mol"},    {"Kinetic En.", "kJ/mol"},
                                                 {"Total Energy", "kJ/mol"}, {"Conserved En.", "kJ/mol"}};
  return units.contains(term) ? units.at(term) : "";
}

std::size_t decimals_of(const std::string& number) {
  return number.size() - std::min(number.find('.'), number.size());
}

// gmx gives all numbers of a column equally many decimals.
bool is_cut(const Strings& last, const Strings& before) {
  return last.size() < before.size() || before.empty() || decimals_of(last.back()) == 0 ||
         decimals_of(last.back()) < decimals_of(before.back());
}

}  // namespace

EdrSummary read_energy_xvg(const fs::path& file,
                           const std::function<void(double time, std::span<const double>)>& visit) {
  const Pattern legend(R"re(^@\s*s\d+\s+legend\s+"(.+)")re");
  std::string text = to_utf8(read_file(file), file);
  text.erase(text.find_last_not_of('\0') + 1);  // what a node that died never wrote
  EdrSummary summary;
  Strings before;
  std::size_t frames = 0;
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_of("\r\n", start), text.size());
    const std::string_view line = trim(std::string_view(text).substr(start, end - start));
    if (const auto name = line.starts_with('@') ? legend.find_in(line) : std::nullopt; name && frames == 0) {
      summary.terms.push_back({printable(*name), usual_unit_of(*name)});
    }
    if (line.empty() || line.starts_with('#') || line.starts_with('@') || line == "&") continue;
    if (summary.terms.empty()) reject_xvg(file, "it names no term");
    Strings row = words(line);
    summary.is_cut_short = end == text.size() && is_cut(row, before);
    if (summary.is_cut_short) break;
    std::vector<double> numbers;
    for (const std::string& word : row) numbers.push_back(parse_number(word).value_or(HUGE_VAL));
    if (row.size() != summary.terms.size() + 1 ||
        std::ranges::any_of(numbers, [](double x) { return std::abs(x) >= 1e30; })) {
      reject_xvg(file, fmt::format("frame {} is not a time and {}", frames + 1,
                                   count_of(std::ssize(summary.terms), "number")));
    }
    visit(numbers[0], std::span(numbers).subspan(1));
    before = std::move(row);
    ++frames;
  }
  return summary;
}

}  // namespace molrun::analysis
