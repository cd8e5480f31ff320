// The secondary structure of each residue in each frame, as from gmx dssp.
#include <fmt/core.h>

#include "analysis/trajectory/secondary_structure.hpp"
#include "analysis/trajectory/time_series.hpp"
#include "support/error.hpp"

namespace molrun::analysis {
namespace {

constexpr std::string_view dssp_letters = "~=STPIGEBH";  // in the order of gmx's columns
constexpr std::array<const char*, dssp_letters.size()> dssp_names{
    "loop",     "break",      "bend",   "turn",   "polyproline",
    "pi-helix", "3-10 helix", "strand", "bridge", "alpha-helix"};

struct DsspBatch {
  TimeSeries::Rows counts;
  std::string lines;
};

std::vector<std::size_t> columns_of(std::string_view letters) {
  std::vector<std::size_t> columns;
  for (const char letter : letters) columns.push_back(dssp_letters.find(letter));
  return columns;
}

class Dssp final : public MeasureWith<DsspBatch> {
 public:
  explicit Dssp(const MeasureContext& context)
      : backbone_(backbone_of(context.reader.topology(), context.settings.atoms.at("dssp"), "dssp")),
        kernels_(context.backend.for_distances(0)),
        frames_with_(backbone_.atoms.size()) {
    if (std::ranges::none_of(backbone_.atoms,
                             [](const BackboneAtoms& atoms) { return atoms.o.has_value(); })) {
      fail(Fault::usage, "--dssp needs the backbone's oxygens, and the topology has no atom named O",
           "give a trajectory and a topology of the whole protein");
    }
  }

  MeasureResults finish(const FramesRead& frames) override {
    const TextSource letters = [lines = lines_](const TextVisitor& write) {
      lines->for_each_row(1U << 16U, [&](std::span<const char> text) { write({text.data(), text.size()}); });
    };
    MeasureResults results{.files = {{"dssp.dat", letters},
                                     {"dssp.xvg", counts_.xvg()},
                                     {"dssp-residues.csv", table_of_residues(frames)}},
                           .section = {.title = "Secondary structure"}};
    std::vector<Series> over_time;
    std::vector<Series> by_residue;
    for (const auto& [name, kinds] : {std::pair<std::string, std::string>("helix", "HGI"), {"sheet", "EB"}}) {
      const SeriesSummary summary = counts_.summarise(frames, columns_of(kinds));
      add_summary(results, name, name + ", ", "residues", summary, frames);
      over_time.push_back({name, summary.outline.x, summary.outline.y});
      Series& shares = by_residue.emplace_back(Series{name});
      for (const auto& counts : frames_with_) {
        shares.y.push_back(0);
        for (const std::size_t column : columns_of(kinds)) {
          shares.y.back() += counts[column] / static_cast<double>(frames.count);
        }
      }
    }
    results.section.plots["dssp"] = plot_over_time("Residues", over_time, frames);
    results.section.plots["dssp-residues"] = backbone_.residues.plot("Share of the frames", by_residue);
    return results;
  }

 private:
  void add(const FramePositions& frame, DsspBatch& batch) const override {
    const std::string line = secondary_structure(backbone_.atoms, frame.all, frame.box, kernels_);
    std::array<double, dssp_letters.size()> counts{};
    for (const char letter : line) ++counts[dssp_letters.find(letter)];
    batch.counts.add(frame.time, counts);
    batch.lines += line;
    batch.lines += '\n';
  }

  void merge(DsspBatch& batch) override {
    counts_.append(batch.counts);
    lines_->append(batch.lines);
    std::size_t residue = 0;
    for (const char letter : std::exchange(batch.lines, {})) {
      if (letter == '\n') {
        residue = 0;
      } else if (letter != '=') {
        ++frames_with_[residue++][dssp_letters.find(letter)];
      }
    }
  }

  [[nodiscard]] Table table_of_residues(const FramesRead& frames) const {
    const std::vector<std::size_t> columns = columns_of("HGIEBTSP~");
    Table table{.header = Residues::header()};
    for (const std::size_t column : columns) table.header.emplace_back(dssp_names[column]);
    for (std::uint32_t i = 0; i < frames_with_.size(); ++i) {
      Strings& row = table.rows.emplace_back(backbone_.residues.cells(i));
      for (const std::size_t column : columns) {
        row.push_back(fmt::format("{:.4f}", frames_with_[i][column] / static_cast<double>(frames.count)));
      }
    }
    return table;
  }

  ProteinBackbone backbone_;
  Kernels& kernels_;
  TimeSeries counts_{{"Secondary structure", time_label, "Residues", {dssp_names.begin(), dssp_names.end()}}};
  std::shared_ptr<DiskList<char>> lines_ = std::make_shared<DiskList<char>>();
  std::vector<std::array<double, dssp_letters.size()>> frames_with_;  // for each residue and letter
};

}  // namespace

MeasureKind dssp_measure() {
  return {.options = {{"dssp", OptionType::flag, "The protein's secondary structure", "Protein"}},
          .input = MeasureInput::stored_residues,
          .create = create_measure<Dssp>};
}

}  // namespace molrun::analysis
