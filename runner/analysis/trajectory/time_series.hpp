// For measures that give a few numbers for each frame: keeping those, and making results of them.
#pragma once

#include <array>

#include "analysis/series_summary.hpp"
#include "analysis/trajectory/measure.hpp"
#include "support/disk_list.hpp"

namespace molrun::analysis {

inline constexpr const char* time_label = "Time (ps)";

// "0.1234 nm"
std::string format_nm(double length);

// A time in ps, to the femtosecond and without its unit.
std::string format_ps(double time);

// A table with a row for each frame: its time, and some numbers. It is kept on the disk, so memory does not
// grow with the number of frames.
class TimeSeries {
 public:
  // Rows that one thread has yet to append.
  class Rows {
   public:
    void add(double time, std::span<const double> values) {
      numbers_.push_back(time);
      numbers_.insert(numbers_.end(), values.begin(), values.end());
    }
    void add(double time, double value) { add(time, {&value, 1}); }

   private:
    friend TimeSeries;
    std::vector<double> numbers_;
  };

  // It has a column for each of the header's legends, or else one.
  explicit TimeSeries(XvgHeader header) : header_(std::move(header)) {}

  // Leaves `rows` empty.
  void append(Rows& rows);

  [[nodiscard]] RowSource rows() const;
  [[nodiscard]] TextSource xvg() const { return xvg_file(header_, rows()); }

  // Of the sum of these columns. Fails if there is no row.
  [[nodiscard]] SeriesSummary summarise(const FramesRead& frames,
                                        const std::vector<std::size_t>& columns = {0}) const;

  // The file NAME.xvg with all columns. For the first, which is in `unit`: metrics such as NAME_mean, and a
  // section with a plot.
  [[nodiscard]] MeasureResults results(const std::string& name, const std::string& unit,
                                       const FramesRead& frames) const;

 private:
  [[nodiscard]] std::size_t width() const { return 1 + std::max<std::size_t>(header_.legends.size(), 1); }

  XvgHeader header_;
  // Shared with the results, which may outlive the measure.
  std::shared_ptr<DiskList<double>> numbers_ = std::make_shared<DiskList<double>>();
};

// Adds a series' metrics to the results, and its rows to their table. Their labels start with `label`.
void add_summary(MeasureResults& results, const std::string& name, const std::string& label,
                 const std::string& unit, const SeriesSummary& summary, const FramesRead& frames);

// Lines over time, or over the frames' numbers where time does not only go forward.
LinePlot plot_over_time(const std::string& y_label, std::vector<Series> series, const FramesRead& frames);

// The base class for a measure that computes only `Columns` numbers from each frame, such as the RMSD.
template <std::size_t Columns>
class TimeSeriesMeasure : public MeasureWith<TimeSeries::Rows> {
 public:
  TimeSeriesMeasure(std::string name, XvgHeader header, std::string unit)
      : name_(std::move(name)), unit_(std::move(unit)), series_(std::move(header)) {}

  MeasureResults finish(const FramesRead& frames) override { return series_.results(name_, unit_, frames); }

 private:
  // Runs on several threads at once. A frame whose first value is NaN gets no row.
  [[nodiscard]] virtual std::array<double, Columns> values_of(const FramePositions& frame) const = 0;

  void add(const FramePositions& frame, TimeSeries::Rows& batch) const final {
    if (const auto values = values_of(frame); !std::isnan(values[0])) batch.add(frame.time, values);
  }

  void merge(TimeSeries::Rows& batch) final { series_.append(batch); }

  std::string name_;
  std::string unit_;
  TimeSeries series_;
};

}  // namespace molrun::analysis
