#include "report/analyses/fold_report.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "report/analyses/fold_reading.hpp"
#include "report/analyses/fold_tables.hpp"
#include "report/csv.hpp"
#include "report/html.hpp"
#include "report/plot.hpp"
#include "report/views.hpp"

namespace molrun::report {
namespace {

constexpr std::size_t most_pictured = 5;
constexpr std::size_t most_jobs_shown = 200;  // in the terminal

// A job's own page is about a megabyte. The first few get one, and so do those that may be hits, up to a
// limit.
constexpr std::size_t fewest_job_pages = 5;
constexpr std::size_t most_job_pages = 100;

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

// `job` is the best of so many.
void add_fold_metrics(const analysis::FoldJob& job, std::int64_t jobs, std::int64_t models,
                      AnalysisReport& report) {
  const analysis::FoldModel& best = job.models.front();
  Values& metrics = report.metrics = {{"models", models},
                                      {"best_model", best.name},
                                      {"best_file", best.file.string()},
                                      {"mean_plddt", best.mean_plddt},
                                      {"clashes", static_cast<std::int64_t>(best.clashes)}};
  if (jobs > 1) metrics.insert({{"jobs", jobs}, {"best_job", job.name}});
  if (const auto neff = lowest_neff_of(job)) metrics["lowest_neff"] = *neff;
  if (best.accuracy) {
    metrics.insert({{"tm_score", best.accuracy->tm_score},
                    {"lddt", best.accuracy->lddt},
                    {"rmsd", best.accuracy->rmsd}});
  }
  std::string& headline = report.document.headline;
  headline = fmt::format("{}: pLDDT {:.1f}", jobs > 1 ? job.name : best.name, best.mean_plddt);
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
  std::string note = ranked.jobs.size() > 1 ? "Jobs are ranked by their best model's " + ranked.order + "."
                                            : "PAE and RMSD are in Å.";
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

std::vector<ListedModel> models_of(std::span<const analysis::FoldJob> jobs,
                                   std::size_t most_of_each = SIZE_MAX) {
  std::vector<ListedModel> models;
  for (const analysis::FoldJob& job : jobs) {
    for (std::size_t rank = 1; rank <= std::min(job.models.size(), most_of_each); ++rank) {
      models.push_back({&job, rank});
    }
  }
  return models;
}

void add_model_view(const analysis::FoldJob& job, const analysis::Structure* reference,
                    AnalysisReport& report) {
  const analysis::FoldModel& best = job.models.front();
  report.files["model.json"] = model_view(best, analysis::text_of_best_model(job), reference);
  report.document.sections.push_back(
      {.title = "The best model",
       .note = best.mean_pae
                   ? "Drag over the PAE plot to see those residues in the model; click the model to find a "
                     "residue in the plot. A dark block means that two parts are placed with confidence."
                   : "",
       .view = "model.json"});
}

// `overview` is the section that lists the job's models.
void add_sections_on_best_model(const analysis::FoldJob& job, const Section& overview,
                                AnalysisReport& report) {
  const analysis::FoldModel& best = job.models.front();
  std::vector<Section>& sections = report.document.sections;
  sections.push_back(
      {.title = "Can I trust this model?", .table = readings_table(best), .findings = model_findings(job)});
  sections.push_back(overview);
  if (!best.interfaces.empty()) {
    sections.push_back({.title = "Interfaces of the best model",
                        .table = abridged(interfaces_table(models_of({&job, 1}, 1)))});
  }
  if (best.accuracy) sections.push_back(reference_section(best, *best.accuracy));
  if (!job.alignments.empty()) sections.push_back({.title = "Alignments", .table = alignments_table(job)});
}

// The page of one job among many, of which only the best model's residues are still known.
std::string job_page(const analysis::FoldJob& job, const analysis::Structure* reference) {
  const std::vector<ListedModel> models = models_of({&job, 1});
  AnalysisReport report{.document = {.title = job.name, .subtitle = job.models.front().file}};
  add_fold_metrics(job, 1, std::ssize(models), report);
  add_model_view(job, reference, report);
  Section overview{.title = count_of(std::ssize(models), "model"), .table = abridged(models_table(models))};
  add_fold_pictures(std::span(models).first(1), false, overview, report);
  add_sections_on_best_model(job, overview, report);
  return render_html(with_files(report));
}

// Returns the page's name, which is the job's as far as a file can have that.
std::string add_job_page(const analysis::FoldJob& job, const analysis::Structure* reference,
                         AnalysisReport& report) {
  std::string stem = job.name.substr(0, 100);
  std::ranges::replace_if(
      stem, [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; }, '_');
  while (report.files.contains("jobs/" + stem + ".html")) stem += '_';
  std::string name = "jobs/" + stem + ".html";
  report.files[name] = job_page(job, reference);
  return name;
}

// `table` has a row for each job, which starts with its rank and its name.
Screen screen_of(std::span<const analysis::FoldJob> jobs, const Table& table) {
  Screen screen{.columns = {table.header.begin() + 2, table.header.end()}};
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const analysis::FoldModel& best = jobs[i].models.front();
    std::vector<Trust> interfaces;
    interfaces.reserve(jobs[i].models.size());
    for (const analysis::FoldModel& model : jobs[i].models) {
      interfaces.push_back(trust_in_interface(model.ipsae, iptm_of(model)));
    }
    screen.entries.push_back({.name = jobs[i].name,
                              .ipsae = best.ipsae,
                              .iptm = iptm_of(best),
                              .plddt = best.mean_plddt,
                              .cells = {table.rows[i].begin() + 2, table.rows[i].end()},
                              .clashes = static_cast<double>(best.clashes),
                              .agreement = agreement_of(interfaces)});
  }
  return screen;
}

void link_to_jobs(std::span<const analysis::FoldJob> jobs, const analysis::Structure* reference,
                  const fs::path& folder, Screen& screen, AnalysisReport& report) {
  std::size_t pages = 0;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    ScreenEntry& entry = screen.entries[i];
    const fs::path& file = jobs[i].models.front().file;
    const bool is_on_disk = is_present(file);  // and not in a zip file
    const bool deserves_page =
        i < fewest_job_pages || (pages < most_job_pages && trust_in(entry) != Trust::poor);
    if (deserves_page && (is_on_disk || !jobs[i].best_text.empty())) {
      entry.link = add_job_page(jobs[i], reference, report);
      ++pages;
    } else if (is_on_disk) {
      entry.link = absolute_path(file).lexically_relative(folder);
    }
  }
}

}  // namespace

AnalysisReport fold_report(const analysis::RankedJobs& ranked, const analysis::Structure* reference,
                           const std::optional<fs::path>& folder) {
  const bool is_by_job = ranked.jobs.size() > 1;
  const std::vector<ListedModel> all = models_of(ranked.jobs);
  const std::vector<ListedModel> detailed = is_by_job ? models_of(ranked.jobs, 1) : all;
  const analysis::FoldJob& best_job = ranked.jobs.front();
  AnalysisReport report{.files = {{"models.csv", render_csv(models_table(all))},
                                  {"interfaces.csv", render_csv(interfaces_table(all))},
                                  {"plddt.csv", render_csv(plddt_table(detailed))},
                                  {"contacts.csv", render_csv(contacts_table(detailed))}}};
  add_fold_metrics(best_job, std::ssize(ranked.jobs), std::ssize(all), report);
  Section overview{.note = note_on_scores(ranked, all)};
  add_fold_pictures(detailed, is_by_job, overview, report);
  if (!is_by_job) {
    overview.title = count_of(std::ssize(all), "model");
    overview.table = abridged(models_table(all));
    report.files["rmsd.csv"] = render_csv(rmsd_table(best_job));
    report.files["regions.csv"] = render_csv(regions_table(best_job.models.front()));
    if (folder) add_model_view(best_job, reference, report);
    add_sections_on_best_model(best_job, overview, report);
    return report;
  }

  Table jobs = jobs_table(ranked.jobs);
  Screen screen = screen_of(ranked.jobs, abridged(jobs, SIZE_MAX));
  append(jobs.header, {"reading", "folder"});
  for (std::size_t i = 0; i < jobs.rows.size(); ++i) {
    append(jobs.rows[i], {reading_of(screen.entries[i]), ranked.jobs[i].folder});
  }
  report.files["jobs.csv"] = render_csv(jobs);
  overview.title = count_of(std::ssize(ranked.jobs), "job");
  if (ranked.jobs.size() > most_jobs_shown) overview.note += " jobs.csv has all of them.";
  overview.table = abridged(jobs, most_jobs_shown);
  overview.findings = screen_findings(screen);
  if (const auto neff = lowest_neff_of(best_job)) {
    overview.findings.push_back(alignment_finding(*neff));
    overview.findings.back().topic = "Alignment of the first";
  }
  if (folder) {
    link_to_jobs(ranked.jobs, reference, fs::weakly_canonical(fs::absolute(*folder)), screen, report);
    report.files[overview.view = screen_view_file] = screen_view(screen);
  }
  std::vector<Section>& sections = report.document.sections = {overview};
  const analysis::FoldModel& best = best_job.models.front();
  if (!best.interfaces.empty()) {
    sections.push_back({.title = "Interfaces of the best model",
                        .table = abridged(interfaces_table(std::span(all).first(1)))});
  }
  if (best.accuracy) sections.push_back(reference_section(best, *best.accuracy));
  return report;
}

}  // namespace molrun::report
