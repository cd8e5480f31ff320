#include "report/analyses/fold_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/csv.hpp"
#include "report/plot.hpp"

namespace molrun::report {
namespace {

using Models = std::vector<analysis::FoldModel>;

constexpr std::size_t most_pictured = 5;
constexpr std::size_t most_shown = 25;

std::string cell(std::optional<double> number, int digits) {
  return number ? fmt::format("{:.{}f}", *number, digits) : "";
}

std::optional<double> best_ipsae(const analysis::FoldModel& model) {
  return model.interfaces.empty() ? std::nullopt
                                  : std::ranges::max(model.interfaces, {}, &analysis::Interface::ipsae).ipsae;
}

// For the eye: its first rows, and no column that is empty.
Table abridged(Table table) {
  table.rows.resize(std::min(table.rows.size(), most_shown));
  for (auto column = std::ssize(table.header); column-- > 0;) {
    if (std::ranges::any_of(table.rows, [&](const Strings& row) { return !row.begin()[column].empty(); })) {
      continue;
    }
    table.header.erase(table.header.begin() + column);
    for (Strings& row : table.rows) row.erase(row.begin() + column);
  }
  return table;
}

Table models_table(const Models& models) {
  Table table{
      .header = {"rank", "model", "pLDDT", "pTM", "ipTM", "best ipSAE", "mean PAE", "clashes", "RMSD to 1"}};
  for (const analysis::FoldModel& model : models) {
    table.rows.push_back({std::to_string(table.rows.size() + 1), model.name, cell(model.mean_plddt, 2),
                          cell(model.confidences.ptm, 3), cell(model.confidences.iptm, 3),
                          cell(best_ipsae(model), 3), cell(model.mean_pae, 1), std::to_string(model.clashes),
                          cell(models.size() > 1 ? model.rmsds.front() : std::nullopt, 2)});
  }
  return table;
}

// In each model, the most confident first.
Table interfaces_table(std::span<const analysis::FoldModel> models) {
  Table table{.header = {"rank", "aligned on", "scored", "ipSAE", "pDockQ", "pDockQ2", "LIS", "contacts"}};
  for (std::size_t rank = 1; const analysis::FoldModel& model : models) {
    std::vector<analysis::Interface> interfaces = model.interfaces;
    std::ranges::stable_sort(interfaces, std::greater(), [](const analysis::Interface& pair) {
      return std::pair(pair.ipsae, pair.pdockq);
    });
    for (const analysis::Interface& pair : interfaces) {
      table.rows.push_back({std::to_string(rank), model.structure.chains[pair.first].name,
                            model.structure.chains[pair.second].name, cell(pair.ipsae, 4),
                            cell(pair.pdockq, 4), cell(pair.pdockq2, 4), cell(pair.lis, 4),
                            std::to_string(pair.contacts)});
    }
    ++rank;
  }
  return table;
}

void add_residue_tables(const Models& models, AnalysisReport& report) {
  Table plddts{.header = {"rank", "chain", "number", "residue", "plddt"}};
  Table contacts{
      .header = {"rank", "chain 1", "number 1", "residue 1", "chain 2", "number 2", "residue 2", "distance"}};
  for (std::size_t rank = 1; const analysis::FoldModel& model : models) {
    const std::vector<analysis::Residue>& residues = model.structure.residues;
    const auto row = [&](std::initializer_list<std::size_t> indices, double value) {
      Strings cells{std::to_string(rank)};
      for (const std::size_t i : indices) {
        append(cells, {model.structure.chains[residues[i].chain].name, std::to_string(residues[i].number),
                       residues[i].name});
      }
      cells.push_back(cell(value, 2));
      return cells;
    };
    for (std::size_t i = 0; i < residues.size(); ++i) plddts.rows.push_back(row({i}, residues[i].plddt));
    for (const auto [i, j] : model.contacts) {
      contacts.rows.push_back(row({i, j}, std::sqrt(analysis::squared(residues[i].side - residues[j].side))));
    }
    ++rank;
  }
  report.files.insert({{"plddt.csv", render_csv(plddts)}, {"contacts.csv", render_csv(contacts)}});
}

Table rmsd_table(const Models& models) {
  Table table{.header = {"rank"}};
  for (const analysis::FoldModel& model : models) {
    table.header.push_back(std::to_string(table.header.size()));
    Strings& row = table.rows.emplace_back(Strings{table.header.back()});
    for (const auto& rmsd : model.rmsds) row.push_back(cell(rmsd, 3));
  }
  return table;
}

std::vector<double> borders_of(const analysis::Structure& structure) {
  std::vector<double> borders;
  for (const analysis::Chain& chain : structure.chains) {
    if (chain.first > 0) borders.push_back(static_cast<double>(chain.first) + 0.5);
  }
  return borders;
}

std::string plddt_picture(std::span<const analysis::FoldModel> models) {
  analysis::LinePlot plot{.x_label = "Residue, counted through all chains",
                          .y_label = "pLDDT",
                          .y_range = analysis::Interval{0, 100},
                          .borders = borders_of(models.front().structure)};
  for (const analysis::FoldModel& model : models) {
    analysis::Series& series =
        plot.series.emplace_back(analysis::Series{fmt::format("{}: {}", plot.series.size() + 1, model.name)});
    for (const analysis::Residue& residue : model.structure.residues) {
      series.y.push_back(residue.plddt);
      series.x.push_back(static_cast<double>(series.y.size()));
    }
  }
  return render_svg(plot);
}

std::string pae_picture(const analysis::FoldModel& model, std::size_t rank) {
  return render_svg(
      analysis::HeatMap{.x_label = fmt::format("Scored residue, in model {}", rank),
                        .y_label = "Aligned residue",
                        .value_label = "PAE (Å)",
                        .values = model.confidences.pae,
                        .size = model.confidences.size,
                        .extent = {0.5, static_cast<double>(model.structure.residues.size()) + 0.5},
                        .highest = 31.75,
                        .borders = borders_of(model.structure)});
}

}  // namespace

AnalysisReport fold_report(const Models& models) {
  const analysis::FoldModel& best = models.front();
  AnalysisReport report{.metrics = {{"models", std::ssize(models)},
                                    {"best_model", best.name},
                                    {"mean_plddt", best.mean_plddt},
                                    {"clashes", static_cast<std::int64_t>(best.clashes)}},
                        .files = {{"models.csv", render_csv(models_table(models))},
                                  {"interfaces.csv", render_csv(interfaces_table(models))},
                                  {"rmsd.csv", render_csv(rmsd_table(models))}}};
  add_residue_tables(models, report);
  report.document.headline = fmt::format("{}: pLDDT {:.1f}", best.name, best.mean_plddt);
  for (const auto& [label, score] : {std::pair("pTM", best.confidences.ptm),
                                     {"ipTM", best.confidences.iptm},
                                     {"ipSAE", best_ipsae(best)}}) {
    if (!score) continue;
    report.metrics[lower_case(label)] = *score;
    report.document.headline += fmt::format(", {} {:.2f}", label, *score);
  }

  const auto pictured = std::span(models).first(std::min(models.size(), most_pictured));
  Section overview{.title = count_of(std::ssize(models), "model"),
                   .note = "Lengths are in Å.",
                   .table = abridged(models_table(models)),
                   .pictures = {"plddt.svg"}};
  report.files["plddt.svg"] = plddt_picture(pictured);
  for (std::size_t rank = 1; rank <= pictured.size(); ++rank) {
    if (!models[rank - 1].mean_pae) continue;
    overview.pictures.push_back(fmt::format("pae-{}.svg", rank));
    report.files[overview.pictures.back()] = pae_picture(models[rank - 1], rank);
  }
  if (const auto lacking =
          std::ranges::count(models, std::optional<double>(), &analysis::FoldModel::mean_pae);
      lacking > 0) {
    overview.note += fmt::format(" No PAE was found for {}.", count_of(lacking, "model"));
  }
  if (models.size() > 1 && !std::ranges::all_of(models, &analysis::FoldModel::is_ranked)) {
    overview.note +=
        " The program's own ranking is missing: the order is by ipTM and pTM if all have them, or else by "
        "pLDDT.";
  }
  report.document.sections = {overview};
  if (!best.interfaces.empty()) {
    report.document.sections.push_back(
        {.title = "Interfaces of the best model", .table = abridged(interfaces_table(pictured.first(1)))});
  }
  return report;
}

}  // namespace molrun::report
