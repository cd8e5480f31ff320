#include "report/views.hpp"

#include <algorithm>
#include <cmath>

#include "support/encoding.hpp"
#include "support/json.hpp"

namespace molrun::report {
namespace {

constexpr int view_format = 1;

std::string finish_view(const char* kind, Json json) {
  json.update({{"format", view_format}, {"kind", kind}});
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

double to_decimals(double number, int decimals) {
  const double scale = std::pow(10, decimals);
  return std::round(number * scale) / scale;
}

Json point_json(analysis::Vec3 point) {
  return {to_decimals(point.x, 3), to_decimals(point.y, 3), to_decimals(point.z, 3)};
}

// A byte for each block, in eighths of an angstrom.
Json pae_json(const std::vector<float>& picture) {
  std::string bytes;
  for (const float error : picture) {
    bytes += static_cast<char>(std::lround(std::clamp(8 * error, 0.0F, 254.0F)));
  }
  return {{"side", std::lround(std::sqrt(picture.size()))}, {"values", to_base64(bytes)}};
}

// The reference's matched chains where the model is, as lines through their residues that break at gaps.
Json trace_json(const analysis::Structure& reference, const analysis::Accuracy& accuracy) {
  const analysis::Fit onto_model = accuracy.fit.inverse();
  Json lines = Json::array();
  for (const analysis::Chain& chain : reference.chains) {
    if (std::ranges::count(accuracy.reference_chains, std::optional(chain.name)) == 0) continue;
    const float longest_step = chain.is_nucleic ? 9 : 4.5;
    for (std::size_t i = chain.first; i < chain.end; ++i) {
      const analysis::Vec3 point = reference.residues[i].anchor;
      if (i == chain.first || norm(point - reference.residues[i - 1].anchor) > longest_step) {
        lines.push_back(Json::array());
      }
      lines.back().push_back(point_json(onto_model.apply(point)));
    }
  }
  lines.erase(std::remove_if(lines.begin(), lines.end(), [](const Json& line) { return line.size() < 3; }),
              lines.end());
  return lines;
}

}  // namespace

std::string model_view(const analysis::FoldModel& model, const std::string& text,
                       const analysis::Structure* reference) {
  Json residues = Json::array();
  for (const analysis::Residue& residue : model.structure.residues) {
    residues.push_back({{"chain", model.structure.chains[residue.chain].name},
                        {"name", residue.name},
                        {"number", residue.number},
                        {"plddt", to_decimals(residue.plddt, 1)},
                        {"at", point_json(residue.anchor)}});
  }
  Json json{{"model", text}, {"residues", residues}};
  if (!model.pae_picture.empty()) json["pae"] = pae_json(model.pae_picture);
  if (reference != nullptr && model.accuracy) json["reference"] = trace_json(*reference, *model.accuracy);
  return finish_view("model", json);
}

std::string plain_model_view(const std::string& text) { return finish_view("model", {{"model", text}}); }

// Positions are little-endian integers of 16 bits, which reach 65 nm from the middle.
std::string film_view(const analysis::Film& film) {
  constexpr double unit = 0.02;  // Å
  std::string bytes;
  Json times = Json::array();
  for (const auto& [time, positions] : film.frames) {
    times.push_back(to_decimals(time, 3));
    for (const analysis::Vec3& position : positions) {
      for (const double nm : {position.x, position.y, position.z}) {
        const auto number =
            static_cast<std::uint16_t>(std::lround(std::clamp(10 * nm / unit, -32767.0, 32767.0)));
        bytes += {static_cast<char>(number & 0xFFU), static_cast<char>(number >> 8U)};
      }
    }
  }
  return finish_view("film", {{"structure", film.structure},
                              {"ligand_atoms", film.ligand_atoms},
                              {"times", times},
                              {"unit", unit},
                              {"positions", to_base64(bytes)}});
}

std::string screen_view(const Screen& screen) {
  const auto count = [&](std::optional<double> ScreenEntry::*score) {
    return std::ranges::count_if(screen.entries, &std::optional<double>::has_value, score);
  };
  // The heat map shows the score that most entries have.
  const bool has_iptm = count(&ScreenEntry::iptm) > 0;
  const bool has_ipsae = count(&ScreenEntry::ipsae) >= std::max<std::ptrdiff_t>(1, count(&ScreenEntry::iptm));
  Strings header{"rank", "name", "reading"};
  append(header, screen.columns);
  Json entries = Json::array();
  for (const ScreenEntry& entry : screen.entries) {
    Strings cells{std::to_string(entries.size() + 1), entry.name, reading_of(entry)};
    append(cells, entry.cells);
    auto score = has_ipsae ? entry.ipsae : has_iptm ? entry.iptm : entry.plddt / 100;
    if (score) score = to_decimals(*score, 4);
    entries.push_back({{"name", entry.name}, {"score", score}, {"link", entry.link}, {"cells", cells}});
  }
  return finish_view("screen", {{"header", header},
                                {"score_name", has_ipsae  ? "ipSAE"
                                               : has_iptm ? "ipTM"
                                                          : "pLDDT / 100"},
                                {"entries", std::move(entries)}});
}

}  // namespace molrun::report
