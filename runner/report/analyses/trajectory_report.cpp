#include "report/analyses/trajectory_report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "analysis/trajectory/system.hpp"
#include "report/analyses/data_files.hpp"
#include "report/csv.hpp"
#include "report/plot.hpp"

namespace molrun {
namespace {

constexpr const char* time_label = "Time (ps)";

std::string nm(double length) { return fmt::format("{:.4f} nm", length); }
std::string ps(double time) { return fmt::format("{:.10g}", std::round(time * 1000) / 1000); }

TextSource xvg_of(const XvgHead& head, const Series& series) {
  return xvg_file(head, [series](const RowVisitor& visit) {
    for (std::size_t i = 0; i < series.x.size(); ++i) visit(series.x[i], {&series.y[i], 1});
  });
}

std::size_t index_of_highest(const std::vector<double>& values) {
  return static_cast<std::size_t>(std::ranges::max_element(values) - values.begin());
}

class Reporter {
 public:
  Reporter(const TrajectoryResult& result, const TrajectoryJob& job) : result_(result), job_(job) {}

  AnalysisReport report(const Topology& topology) && {
    describe_frames();
    if (job_.rmsd) {
      add_course("rmsd", {"RMSD", time_label, "RMSD (nm)"},
                 [](const FrameValues& frame) { return std::span(&frame.rmsd, 1); });
    }
    if (job_.rmsf) add_rmsf(describe_atoms(topology, job_.atoms));
    if (job_.gyration) {
      add_course(
          "gyration",
          {"Radius of gyration", time_label, "Rg (nm)", {"Rg", "Rg about x", "Rg about y", "Rg about z"}},
          [](const FrameValues& frame) { return std::span(frame.gyration); });
    }
    if (result_.rdf) add_rdf(*result_.rdf);
    if (job_.matrix) add_matrix();
    return std::move(report_);
  }

 private:
  void add_section(const std::string& title, Table table, const std::string& stem, std::string picture) {
    report_.files[stem + ".svg"] = std::move(picture);
    report_.document.sections.push_back(
        {.title = title, .table = std::move(table), .pictures = {stem + ".svg"}});
  }

  void describe_frames() {
    std::optional<double> first;
    double last = 0;
    result_.frames.for_each([&](const FrameValues& frame) {
      first = first.value_or(frame.time);
      last = frame.time;
    });
    const auto frames = static_cast<std::int64_t>(result_.frames.size());
    report_.metrics = {{"frames", frames}};
    report_.document.headline =
        fmt::format("{}, from {} to {} ps", count_of(frames, "frame"), ps(first.value()), ps(last));
    if (!result_.warnings.empty()) {
      report_.document.sections.push_back({.title = "Warnings", .code = join(result_.warnings, "\n")});
    }
  }

  // `columns` picks a frame's values, and the first of them is plotted: the extremes of each stretch of
  // frames.
  template <typename Columns>
  void add_course(const std::string& name, const XvgHead& head, Columns columns) {
    const DiskList<FrameValues>& frames = result_.frames;
    report_.files[name + ".xvg"] = xvg_file(head, [&frames, columns](const RowVisitor& visit) {
      frames.for_each([&](const FrameValues& frame) { visit(frame.time, columns(frame)); });
    });
    const std::size_t stretch = (frames.size() + 599) / 600;
    Series series;
    std::size_t count = 0;
    double sum = 0;
    double last = 0;
    frames.for_each([&](const FrameValues& frame) {
      last = columns(frame)[0];
      sum += last;
      if (count++ % stretch == 0) {
        series.x.insert(series.x.end(), 2, result_.is_in_order ? frame.time : static_cast<double>(count));
        series.y.insert(series.y.end(), 2, last);
      }
      series.y.end()[-2] = std::min(series.y.end()[-2], last);
      series.y.back() = std::max(series.y.back(), last);
    });
    const double mean = sum / static_cast<double>(count);
    const auto [least, most] = std::ranges::minmax(series.y);
    report_.metrics.insert({{name + "_mean", mean}, {name + "_last", last}});
    add_section(head.title,
                {.rows = {{"mean", nm(mean)},
                          {"range", fmt::format("{:.4f} to {}", least, nm(most))},
                          {"last", nm(last)}}},
                name,
                render_svg(LinePlot{result_.is_in_order ? time_label : "Frame", head.y_label, {series}}));
  }

  // A residue's is the root of the mean square of its atoms', weighted by mass, as from gmx rmsf -res.
  void add_rmsf(const std::vector<Atom>& atoms) {
    Series by_atom{.y = result_.rmsf};
    for (const std::uint32_t atom : job_.atoms) by_atom.x.push_back(atom + 1);
    Series by_residue;
    Strings names;
    for (std::size_t first = 0, end = 0; first < atoms.size(); first = end) {
      double squares = 0;
      double mass = 0;
      for (; end < atoms.size() && atoms[end].residue_index == atoms[first].residue_index; ++end) {
        const double weight = std::max(atoms[end].mass, 1e-9F);  // there may be only virtual sites
        squares += weight * by_atom.y[end] * by_atom.y[end];
        mass += weight;
      }
      by_residue.x.push_back(atoms[first].residue_number);
      by_residue.y.push_back(std::sqrt(squares / mass));
      names.push_back(fmt::format("{} {}", atoms[first].residue, atoms[first].residue_number));
    }
    report_.files["rmsf.xvg"] = xvg_of({"RMS fluctuation", "Atom", "RMSF (nm)"}, by_atom);
    report_.files["rmsf-residues.xvg"] = xvg_of({"RMS fluctuation", "Residue", "RMSF (nm)"}, by_residue);

    const bool is_numbered_on = std::ranges::is_sorted(by_residue.x);
    if (!is_numbered_on) std::iota(by_residue.x.begin(), by_residue.x.end(), 1);
    const std::size_t peak = index_of_highest(by_residue.y);
    const double mean =
        std::accumulate(by_atom.y.begin(), by_atom.y.end(), 0.0) / static_cast<double>(atoms.size());
    report_.metrics["rmsf_mean"] = mean;
    add_section(
        "RMSF",
        {.rows = {{"mean of the atoms", nm(mean)},
                  {"most mobile residue", names[peak] + ", " + nm(by_residue.y[peak])}}},
        "rmsf",
        render_svg(LinePlot{
            is_numbered_on ? "Residue" : "Residue, counted through all chains", "RMSF (nm)", {by_residue}}));
  }

  void add_rdf(const Rdf& rdf) {
    Series series{.y = rdf.values()};
    for (std::size_t i = 0; i < series.y.size(); ++i) {
      series.x.push_back(static_cast<double>(i) * rdf.job().bin);
    }
    report_.files["rdf.xvg"] = xvg_of({"Radial distribution", "r (nm)", "g(r)"}, series);
    const std::size_t peak = index_of_highest(series.y);
    report_.metrics.insert({{"rdf_peak", series.y[peak]}, {"rdf_peak_at", series.x[peak]}});
    add_section("Radial distribution",
                {.rows = {{"atoms", fmt::format("{} around {}, up to {:.3f} nm", rdf.job().atoms.size(),
                                                rdf.job().centres.size(), rdf.job().rmax)},
                          {"highest", fmt::format("{:.3f}, at {:.3f} nm", series.y[peak], series.x[peak])}}},
                "rdf", render_svg(LinePlot{"r (nm)", "g(r)", {series}}));
  }

  void add_matrix() {
    const std::size_t size = result_.times.size();
    Table table{
        .header = {"cluster", "frames", "share", "central frame", "its time (ps)", "mean RMSD to it (nm)"}};
    Series membership{.x = result_.times, .y = std::vector<double>(size)};
    for (const auto& [members, centre, spread] : result_.clusters) {
      const std::size_t number = table.rows.size() + 1;
      for (const std::size_t member : members) membership.y[member] = static_cast<double>(number);
      table.rows.push_back(
          {std::to_string(number), std::to_string(members.size()),
           fmt::format("{:.1f}%", 100 * static_cast<double>(members.size()) / static_cast<double>(size)),
           std::to_string(centre + 1), ps(result_.times[centre]), fmt::format("{:.4f}", spread)});
    }
    report_.files.insert({{"rmsd-matrix.npy", npy_file(result_.matrix, size)},
                          {"clusters.csv", render_csv(table)},
                          {"clusters.xvg", xvg_of({"Clusters", time_label, "Cluster"}, membership)},
                          {"clusters.pdb", pdb_file(result_.centres)}});
    report_.metrics["clusters"] = std::ssize(table.rows);
    const std::string title =
        fmt::format("{} within {:g} nm", count_of(std::ssize(table.rows), "cluster"), job_.cluster_cutoff);
    table.rows.resize(std::min<std::size_t>(table.rows.size(), 10));
    add_section(title, table, "rmsd-matrix",
                render_svg(HeatMap{.x_label = "Frame",
                                   .y_label = "Frame",
                                   .value_label = "RMSD (nm)",
                                   .values = result_.matrix,
                                   .size = size,
                                   .extent = {0.5, static_cast<double>(size) + 0.5}}));
  }

  const TrajectoryResult& result_;
  const TrajectoryJob& job_;
  AnalysisReport report_;
};

}  // namespace

AnalysisReport trajectory_report(const TrajectoryResult& result, const TrajectoryJob& job,
                                 const Topology& topology) {
  return Reporter(result, job).report(topology);
}

}  // namespace molrun
