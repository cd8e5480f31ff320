// A plot of each metric that differs among a sweep's points, or among runs that are compared.
#pragma once

#include "report/document.hpp"
#include "support/value.hpp"

namespace molrun::run_report {

// One point or run: what sets it apart from the others, and its results.
struct Measurement {
  std::map<std::string, std::string> settings;
  Values metrics;
};

// "cpus=2 steps=400"; a setting without a name gives only its value.
std::string label_of(const std::map<std::string, std::string>& settings);

// Adds one section. If a setting is a number, the plots are lines over the one with the most values, and
// otherwise they are bars. The metric `first` comes first, if there is one.
void add_metric_plots(report::Document& document, const std::vector<Measurement>& measurements,
                      const std::string& first = "");

}  // namespace molrun::run_report
