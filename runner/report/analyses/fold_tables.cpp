#include "report/analyses/fold_tables.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/document.hpp"

namespace molrun::report {
namespace {

using Rows = std::vector<Strings>;

std::string cell(std::optional<double> number, int digits) {
  return number ? fmt::format("{:.{}f}", *number, digits) : "";
}

// The last `optional_columns` are left out if they are empty.
Table table_by_model(ListedModels models, const Strings& header, std::size_t optional_columns,
                     const std::function<Rows(const ListedModel&)>& rows_of) {
  const bool has_jobs = models.front().job != models.back().job;
  Table table{.header = has_jobs ? Strings{"job", "rank"} : Strings{"rank"}};
  append(table.header, header);
  for (const ListedModel& listed : models) {
    for (Strings& row : rows_of(listed)) {
      row.insert(row.begin(), std::to_string(listed.rank));
      if (has_jobs) row.insert(row.begin(), listed.job->name);
      table.rows.push_back(std::move(row));
    }
  }
  drop_empty_columns(table, table.header.size() - optional_columns);
  return table;
}

// The scores that options add.
const Strings added_header{"ipTM between", "TM-score", "lDDT", "RMSD", "best DockQ"};

Strings added_cells(const analysis::FoldModel& model) {
  const auto& accuracy = model.accuracy;
  if (!accuracy) return {cell(model.iptm_between, 3), "", "", "", ""};
  return {cell(model.iptm_between, 3), cell(accuracy->tm_score, 4), cell(accuracy->lddt, 4),
          cell(accuracy->rmsd, 2), cell(model.dockq, 3)};
}

Strings residue_cells(const analysis::Structure& structure, std::initializer_list<std::size_t> indices,
                      double value) {
  Strings cells;
  for (const std::size_t i : indices) {
    const analysis::Residue& residue = structure.residues[i];
    append(cells, {structure.chains[residue.chain].name, residue.number, residue.name});
  }
  cells.push_back(cell(value, 2));
  return cells;
}

}  // namespace

Table models_table(ListedModels models) {
  Strings header{"model", "pLDDT", "pTM", "ipTM", "best ipSAE", "mean PAE", "clashes", "RMSD to 1"};
  append(header, added_header);
  return table_by_model(models, header, added_header.size(), [](const ListedModel& listed) {
    const analysis::FoldModel& model = listed.model();
    Strings row{model.name,
                cell(model.mean_plddt, 2),
                cell(model.confidences.ptm, 3),
                cell(model.confidences.iptm, 3),
                cell(model.ipsae, 3),
                cell(model.mean_pae, 1),
                std::to_string(model.clashes),
                cell(model.rmsds.size() > 1 ? model.rmsds.front() : std::nullopt, 2)};
    append(row, added_cells(model));
    return Rows{row};
  });
}

// In each model, the most confident first.
Table interfaces_table(ListedModels models) {
  const Strings header{"aligned on", "scored",   "ipSAE", "pDockQ", "pDockQ2",
                       "LIS",        "contacts", "ipTM",  "DockQ"};
  return table_by_model(models, header, 2, [](const ListedModel& listed) {
    const std::vector<analysis::Chain>& chains = listed.model().structure.chains;
    std::vector<analysis::Interface> interfaces = listed.model().interfaces;
    std::ranges::stable_sort(interfaces, std::greater(), [](const analysis::Interface& pair) {
      return std::pair(pair.ipsae, pair.pdockq);
    });
    Rows rows;
    for (const analysis::Interface& pair : interfaces) {
      rows.push_back({chains[pair.first].name, chains[pair.second].name, cell(pair.ipsae, 4),
                      cell(pair.pdockq, 4), cell(pair.pdockq2, 4), cell(pair.lis, 4),
                      std::to_string(pair.contacts), cell(pair.iptm, 3), cell(pair.dockq, 3)});
    }
    return rows;
  });
}

Table plddt_table(ListedModels models) {
  return table_by_model(models, {"chain", "number", "residue", "plddt"}, 0, [](const ListedModel& listed) {
    const analysis::Structure& structure = listed.model().structure;
    Rows rows;
    for (std::size_t i = 0; i < structure.residues.size(); ++i) {
      rows.push_back(residue_cells(structure, {i}, structure.residues[i].plddt));
    }
    return rows;
  });
}

Table contacts_table(ListedModels models) {
  const Strings header{"chain 1", "number 1", "residue 1", "chain 2", "number 2", "residue 2", "distance"};
  return table_by_model(models, header, 0, [](const ListedModel& listed) {
    const analysis::Structure& structure = listed.model().structure;
    Rows rows;
    for (const auto [i, j] : listed.model().contacts) {
      const float distance =
          std::sqrt(analysis::squared(structure.residues[i].side - structure.residues[j].side));
      rows.push_back(residue_cells(structure, {i, j}, distance));
    }
    return rows;
  });
}

Table jobs_table(std::span<const analysis::FoldJob> jobs) {
  Table table{
      .header = {"rank", "job", "models", "pLDDT", "pTM", "ipTM", "best ipSAE", "clashes", "lowest Neff"}};
  append(table.header, added_header);
  for (const analysis::FoldJob& job : jobs) {
    const analysis::FoldModel& best = job.models.front();
    table.rows.push_back({std::to_string(table.rows.size() + 1), job.name, std::to_string(job.models.size()),
                          cell(best.mean_plddt, 2), cell(best.confidences.ptm, 3),
                          cell(best.confidences.iptm, 3), cell(best.ipsae, 3), std::to_string(best.clashes),
                          cell(lowest_neff_of(job), 1)});
    append(table.rows.back(), added_cells(best));
  }
  drop_empty_columns(table, table.header.size() - added_header.size());
  return table;
}

Table rmsd_table(const analysis::FoldJob& job) {
  Table table{.header = {"rank"}};
  for (const analysis::FoldModel& model : job.models) {
    table.header.push_back(std::to_string(table.header.size()));
    Strings& row = table.rows.emplace_back(Strings{table.header.back()});
    for (const auto& rmsd : model.rmsds) row.push_back(cell(rmsd, 3));
  }
  return table;
}

Table alignments_table(const analysis::FoldJob& job) {
  Table table{.header = {"chains", "sequences", "Neff"}};
  for (const auto& [chains, depth, neff] : job.alignments) {
    table.rows.push_back({join(chains, ", "), std::to_string(depth), cell(neff, 1)});
  }
  return table;
}

std::optional<double> lowest_neff_of(const analysis::FoldJob& job) {
  if (job.alignments.empty()) return std::nullopt;
  return std::ranges::min(job.alignments, {}, &analysis::ChainAlignment::neff).neff;
}

Table abridged(Table table, std::size_t most_rows) {
  table.rows.resize(std::min(table.rows.size(), most_rows));
  drop_empty_columns(table, 0);
  return table;
}

}  // namespace molrun::report
