// For measures that give a few numbers for each frame: keeping those, and making results of them.
#pragma once

#include <array>

#include "analysis/trajectory/measure.hpp"
#include "support/disk_list.hpp"

namespace molrun::analysis {

inline constexpr const char* time_label = "Time (ps)";

// "0.1234 nm"
std::string format_nm(double length);

// A time in ps, to the femtosecond and without its unit.
std::string format_ps(double time);

// The file NAME.xvg with all columns. For the first column, which is in `unit`: the metrics NAME_mean and
// NAME_last, and a section with a plot.
MeasureResults time_series_results(const std::string& name, const XvgHeader& header, const std::string& unit,
                                   const RowSource& rows, const FramesRead& frames);

// The time of one frame, and the numbers that a measure has computed from it.
template <std::size_t Columns>
struct TimeSeriesRow {
  double time = 0;
  std::array<double, Columns> values{};
};

// The base class for a measure that computes `Columns` numbers from each frame, such as the RMSD. The numbers
// are kept on the disk, so memory does not grow with the number of frames.
template <std::size_t Columns>
class TimeSeriesMeasure : public MeasureWith<std::vector<TimeSeriesRow<Columns>>> {
 public:
  // The arguments are those of time_series_results.
  TimeSeriesMeasure(std::string name, XvgHeader header, std::string unit)
      : name_(std::move(name)), header_(std::move(header)), unit_(std::move(unit)) {}

  MeasureResults finish(const FramesRead& frames) final {
    const RowSource source = [rows = rows_](const RowVisitor& visit) {
      rows->for_each([&](const TimeSeriesRow<Columns>& row) { visit(row.time, row.values); });
    };
    return time_series_results(name_, header_, unit_, source, frames);
  }

 private:
  // Runs on several threads at once.
  [[nodiscard]] virtual std::array<double, Columns> values_of(const FramePositions& frame) const = 0;

  void add(const FramePositions& frame, std::vector<TimeSeriesRow<Columns>>& batch) const final {
    batch.push_back({frame.time, values_of(frame)});
  }

  void merge(std::vector<TimeSeriesRow<Columns>>& batch) final {
    rows_->append(batch);
    batch.clear();
  }

  std::string name_;
  XvgHeader header_;
  std::string unit_;
  // Shared with the results, which may outlive the measure.
  std::shared_ptr<DiskList<TimeSeriesRow<Columns>>> rows_ =
      std::make_shared<DiskList<TimeSeriesRow<Columns>>>();
};

}  // namespace molrun::analysis
