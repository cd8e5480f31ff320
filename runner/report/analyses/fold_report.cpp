#include "report/analyses/fold_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analyses/fold_tables.hpp"
#include "report/csv.hpp"
#include "report/plot.hpp"

namespace molrun::report {
namespace {

constexpr std::size_t most_pictured = 5;
constexpr std::size_t most_jobs_shown = 200;

std::vector<double> borders_of(const analysis::Structure& structure) {
  std::vector<double> borders;
  for (const analysis::Chain& chain : structure.chains) {
    if (chain.first > 0) borders.push_back(static_cast<double>(chain.first) + 0.5);
  }
  return borders;
}

std::string plddt_picture(ListedModels models, bool is_by_job) {
  analysis::LinePlot plot{.x_label = "Residue, counted through all chains",
                          .y_label = "pLDDT",
                          .y_range = analysis::Interval{0, 100}};
  if (!is_by_job) plot.borders = borders_of(models.front().model().structure);
  for (const ListedModel& listed : models) {
    analysis::Series& series = plot.series.emplace_back(analysis::Series{
        fmt::format("{}: {}", plot.series.size() + 1, is_by_job ? listed.job->name : listed.model().name)});
    for (const analysis::Residue& residue : listed.model().structure.residues) {
      series.y.push_back(residue.plddt);
      series.x.push_back(static_cast<double>(series.y.size()));
    }
  }
  return render_svg(plot);
}

std::string pae_picture(const analysis::FoldModel& model, const std::string& which) {
  return render_svg(
      analysis::HeatMap{.x_label = "Scored residue, in " + which,
                        .y_label = "Aligned residue",
                        .value_label = "PAE (Å)",
                        .values = model.pae_picture,
                        .size = static_cast<std::size_t>(std::lround(std::sqrt(model.pae_picture.size()))),
                        .extent = {0.5, static_cast<double>(model.structure.residues.size()) + 0.5},
                        .highest = 31.75,
                        .borders = borders_of(model.structure)});
}

void add_fold_pictures(ListedModels models, bool is_by_job, Section& section, AnalysisReport& report) {
  const ListedModels pictured = models.first(std::min(models.size(), most_pictured));
  section.pictures = {"plddt.svg"};
  report.files["plddt.svg"] = plddt_picture(pictured, is_by_job);
  for (std::size_t rank = 1; rank <= pictured.size(); ++rank) {
    const analysis::FoldModel& model = pictured[rank - 1].model();
    if (!model.mean_pae) continue;
    section.pictures.push_back(fmt::format("pae-{}.svg", rank));
    report.files[section.pictures.back()] =
        pae_picture(model, fmt::format("{} {}", is_by_job ? "job" : "model", rank));
  }
}

void add_fold_metrics(const analysis::RankedJobs& ranked, std::int64_t models, AnalysisReport& report) {
  const analysis::FoldJob& job = ranked.jobs.front();
  const analysis::FoldModel& best = job.models.front();
  Values& metrics = report.metrics = {{"models", models},
                                      {"best_model", best.name},
                                      {"best_file", best.file.string()},
                                      {"mean_plddt", best.mean_plddt},
                                      {"clashes", static_cast<std::int64_t>(best.clashes)}};
  if (ranked.jobs.size() > 1) metrics.insert({{"jobs", std::ssize(ranked.jobs)}, {"best_job", job.name}});
  if (const auto neff = lowest_neff_of(job)) metrics["lowest_neff"] = *neff;
  if (best.accuracy) {
    metrics.insert({{"tm_score", best.accuracy->tm_score},
                    {"lddt", best.accuracy->lddt},
                    {"rmsd", best.accuracy->rmsd}});
  }
  std::string& headline = report.document.headline;
  headline = fmt::format("{}: pLDDT {:.1f}", ranked.jobs.size() > 1 ? job.name : best.name, best.mean_plddt);
  for (const auto& [name, label, score] : {std::tuple("ptm", "pTM", best.confidences.ptm),
                                           {"iptm", "ipTM", best.confidences.iptm},
                                           {"iptm_between", "ipTM between", best.iptm_between},
                                           {"ipsae", "ipSAE", best.ipsae},
                                           {"tm_score", "TM-score", number_in(metrics, "tm_score")},
                                           {"dockq", "DockQ", best.dockq}}) {
    if (!score) continue;
    metrics[name] = *score;
    headline += fmt::format(", {} {:.2f}", label, *score);
  }
}

// What a reader has to know about the scores and their order.
std::string note_on_scores(const analysis::RankedJobs& ranked, ListedModels models) {
  const auto count = [&](auto is_so) { return std::ranges::count_if(models, is_so, &ListedModel::model); };
  std::string note = "Lengths are in Å.";
  if (ranked.jobs.size() > 1) note += " Jobs are ranked by their best model's " + ranked.order + ".";
  if (const auto lacking = count([](const analysis::FoldModel& model) { return !model.mean_pae; });
      lacking > 0) {
    note += fmt::format(" No PAE was found for {}.", count_of(lacking, "model"));
  }
  if (std::ranges::any_of(models, [](const ListedModel& listed) {
        return listed.job->models.size() > 1 && !listed.model().is_ranked;
      })) {
    note +=
        " The program's own ranking is missing: the order is by ipTM and pTM if all have them, or else by "
        "pLDDT.";
  }
  if (count(&analysis::FoldModel::is_iptm_from_pae) > 0) {
    note +=
        " The engine gives no ipTM for pairs of chains, so that between the groups is estimated from the "
        "PAE.";
  }
  for (const std::string& warning :
       std::span(ranked.warnings).first(std::min<std::size_t>(ranked.warnings.size(), 3))) {
    note += " Warning: " + printable(warning) + ".";
  }
  if (ranked.warnings.size() > 3) {
    note += fmt::format(" There are {} warnings in all.", ranked.warnings.size());
  }
  return note;
}

Section reference_section(const analysis::FoldModel& model, const analysis::Accuracy& accuracy) {
  Section section{
      .title = "The best model and the reference",
      .note = fmt::format("{} of the model's {} residues are matched, and {} of those are identical. The "
                          "TM-score counts all {} of the reference's matched chains.",
                          accuracy.matched_residues, model.structure.residues.size(),
                          accuracy.identical_residues, accuracy.reference_residues),
      .table = {.header = {"chain", "in the reference"}}};
  for (std::size_t i = 0; i < model.structure.chains.size(); ++i) {
    section.table.rows.push_back(
        {model.structure.chains[i].name, accuracy.reference_chains[i].value_or("none")});
  }
  return section;
}

}  // namespace

AnalysisReport fold_report(const analysis::RankedJobs& ranked) {
  const bool is_by_job = ranked.jobs.size() > 1;
  std::vector<ListedModel> all;
  std::vector<ListedModel> detailed;  // of several jobs, only the best of each
  for (const analysis::FoldJob& job : ranked.jobs) {
    for (std::size_t rank = 1; rank <= job.models.size(); ++rank) {
      all.push_back({&job, rank});
      if (rank == 1 || !is_by_job) detailed.push_back({&job, rank});
    }
  }
  const analysis::FoldJob& best_job = ranked.jobs.front();
  AnalysisReport report{.files = {{"models.csv", render_csv(models_table(all))},
                                  {"interfaces.csv", render_csv(interfaces_table(all))},
                                  {"plddt.csv", render_csv(plddt_table(detailed))},
                                  {"contacts.csv", render_csv(contacts_table(detailed))}}};
  add_fold_metrics(ranked, std::ssize(all), report);
  Section overview{.note = note_on_scores(ranked, all)};
  if (is_by_job) {
    overview.title = count_of(std::ssize(ranked.jobs), "job");
    if (ranked.jobs.size() > most_jobs_shown) {
      overview.title += fmt::format(", the first {}", most_jobs_shown);
    }
    overview.table = abridged(jobs_table(ranked.jobs), most_jobs_shown);
    report.files["jobs.csv"] = render_csv(jobs_table(ranked.jobs));
  } else {
    overview.title = count_of(std::ssize(all), "model");
    overview.table = abridged(models_table(all));
    report.files["rmsd.csv"] = render_csv(rmsd_table(best_job));
  }
  add_fold_pictures(detailed, is_by_job, overview, report);

  std::vector<Section>& sections = report.document.sections = {overview};
  const analysis::FoldModel& best = best_job.models.front();
  if (!best.interfaces.empty()) {
    sections.push_back({.title = "Interfaces of the best model",
                        .table = abridged(interfaces_table(std::span(all).first(1)))});
  }
  if (best.accuracy) sections.push_back(reference_section(best, *best.accuracy));
  if (!is_by_job && !best_job.alignments.empty()) {
    sections.push_back({.title = "Alignments", .table = alignments_table(best_job)});
  }
  return report;
}

}  // namespace molrun::report
