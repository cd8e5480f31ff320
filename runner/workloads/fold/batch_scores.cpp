#include "workloads/fold/batch_scores.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/screen.hpp"
#include "support/spreadsheet.hpp"

namespace molrun::workloads {
namespace {

// The ranking's columns, in the order in which they decide, and those of the analysis that they come from. Of
// two, the first that has a value counts.
const std::vector<std::pair<std::string, Strings>> ranking_columns{
    {"ipsae", {"best ipSAE"}}, {"iptm", {"ipTM between", "ipTM"}},
    {"mean_plddt", {"pLDDT"}}, {"ptm", {"pTM"}},
    {"clashes", {"clashes"}},  {"tm_score", {"TM-score"}},
    {"lddt", {"lDDT"}},        {"rmsd", {"RMSD"}},
    {"dockq", {"best DockQ"}}, {"agreement", {}},
    {"model", {"model"}}};

// The table has no column of jobs if there is only one.
std::string only_job_in(const fs::path& predictions) {
  const fs::directory_iterator first(predictions);
  return first == fs::directory_iterator() ? "" : first->path().filename().string();
}

}  // namespace

Values read_batch_scores(const fs::path& table, const fs::path& predictions) {
  Values scores;
  Strings header;
  std::map<std::string, std::vector<report::Trust>> interfaces;
  for_each_row(read_file(table), table, [&](const SpreadsheetRow& row) {
    if (header.empty()) return append(header, row.cells);
    std::map<std::string, std::string> cells;
    for (std::size_t i = 0; i < std::min(header.size(), row.cells.size()); ++i) {
      cells[header[i]] = row.cells[i];
    }
    const std::string job = cells.contains("job") ? cells["job"] : only_job_in(predictions);
    const auto between = parse_number(cells["ipTM between"]);
    interfaces[job].push_back(report::trust_in_interface(parse_number(cells["best ipSAE"]),
                                                         between ? between : parse_number(cells["ipTM"])));
    if (cells["rank"] != "1") return;
    for (const auto& [column, sources] : ranking_columns) {
      for (const std::string& source : sources) {
        if (!is_one_of(cells[source], {"", "-"})) scores.emplace(join({job, column}, "/"), cells[source]);
      }
    }
  });
  for (const auto& [job, of_models] : interfaces) {
    if (const auto share = report::agreement_of(of_models)) {
      scores[job + "/agreement"] = fmt::format("{:.2f}", *share);
    }
  }
  return scores;
}

report::Section ranking_section(const Values& scores, std::span<const plan::Target> targets,
                                const fs::path& predictions) {
  Table table{.header = {"target"}};
  for (const auto& column : ranking_columns) table.header.push_back(column.first);
  table.header.emplace_back("folder");
  for (const plan::Target& target : targets) {
    if (!scores.contains(target.job + "/model")) continue;
    Strings& row = table.rows.emplace_back(Strings{target.name});
    for (const auto& column : ranking_columns) {
      row.push_back(text_in(scores, target.job + "/" + column.first));
    }
    row.push_back(predictions / target.job);
  }
  return {.title = plan::ranking_title, .table = table};
}

}  // namespace molrun::workloads
