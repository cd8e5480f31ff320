#include "workloads/node_check/verdict.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace molrun::workloads {
namespace {

constexpr double least_tm_score = 0.7;  // above 0.5, two structures have the same fold

double tolerance_of(const Values& params) { return number_in(params, "tolerance").value_or(0) / 100; }

// The line of the step's log that says what is wrong, or else how the step ended and its likely cause.
std::string reason_for(const Problem& problem) {
  const Pattern complaint("^(?:check failed|error): (.+)");
  for (const std::string& line : split(problem.excerpt, '\n')) {
    if (const auto text = complaint.find_in(line)) return *text;
  }
  std::string ending =
      Pattern("^step '[^']+' failed: (.+)").find_in(problem.message).value_or(problem.message);
  if (!ending.starts_with("exit code") || problem.excerpt.empty()) return ending;
  return ending + ": " + (problem.cause.empty() ? split(problem.excerpt, '\n').back() : problem.cause);
}

// A host whose ROCm is all in images cannot load molrun's kernels, and may still be sound.
bool lacks_kernels(const std::string& reason) {
  return Pattern("there is no (HIP runtime|libcuda)|built without the|kernels were built for",
                 Pattern::Use::match)
      .matches(reason);
}

// Copies are compared only with those over the same kind of link.
std::string link_between(const host::Gpu& a, const host::Gpu& b) {
  if (a.physical_id == b.physical_id) return "card";
  if (!a.xgmi_group.empty() && a.xgmi_group == b.xgmi_group) return "XGMI";
  return a.numa_node == b.numa_node ? "PCIe" : "PCIe, between processors";
}

// One timed copy. Its ends are places among the run's devices.
struct CopyRoute {
  static constexpr int host_memory = -1;

  int from = host_memory;
  int to = host_memory;
  std::string column;  // of the table of devices
  std::optional<double> speed;
  std::string fault;  // empty if it is sound
};

class NodeVerdict {
 public:
  NodeVerdict(const CheckedNode& node, const plan::WorkContext& context)
      : node_(node), context_(context), cells_(static_cast<std::size_t>(std::max(1, context.gpus))) {
    for (const std::string& sign : node.missing) failures_.push_back({"the node", "GPUs", sign, ""});
    if (context.gpus == 0) {
      unchecked_.push_back({"GPUs", "--gpus 0"});
    } else if (!node.unchecked.empty()) {
      unchecked_.push_back({first_few(node.unchecked), "not among the run's GPUs"});
    }
    if (is_wanted("pytorch", "PyTorch")) {
      judge_devices("pytorch", "PyTorch");
      judge_arithmetic_speed();
      if (context.gpus > 0) judge_copies();
      judge_all_reduce();
    }
    if (is_wanted("gromacs", "GROMACS") && has_crystal()) judge_devices("gromacs", "GROMACS");
    judge_devices("kernels", "kernels");
    judge_prediction();
  }

  void report(plan::Work& work) const {
    const auto add = [&](const char* title, const Table& table) {
      if (!table.rows.empty()) work.sections.push_back({.title = title, .table = table, .is_result = true});
    };
    add("Failed", {{"where", "check", "reason", "log"}, failures_});
    add("Devices", device_table());
    add("Not checked", {.rows = unchecked_});
    work.metrics.erase("mpi_library");
    work.metrics.insert(metrics_.begin(), metrics_.end());
    work.metrics.insert({{"verdict", std::string(failures_.empty() ? "pass" : "fail")},
                         {"failed_checks", std::ssize(failures_)},
                         {"gpus", context_.gpus},
                         {plan::hardware_metric, node_.hardware}});
    work.headline =
        fmt::format("{} {}, with {}", node_.name, failures_.empty() ? "passes" : "fails", node_.hardware);
    Strings skipped;
    for (const Strings& row : unchecked_) skipped.push_back(row.front());
    if (context_.gpus == 0) {
      work.headline += "; no GPU was checked";
      skipped.erase(skipped.begin());
    }
    if (!skipped.empty()) work.headline += "; not checked: " + first_few(skipped);
    if (failures_.empty()) return;
    const Strings& first = failures_.front();
    work.failure = {
        fmt::format("{}, {}: {}{}", first[0], first[1], first[2],
                    failures_.size() > 1 ? fmt::format(" (and {} more)", failures_.size() - 1) : ""),
        "the table has each failure with its log; molrun doctor --bundle writes a file for a bug report"};
  }

 private:
  [[nodiscard]] int devices() const { return static_cast<int>(cells_.size()); }

  void set_cell(int place, const std::string& column, const std::string& text) {
    if (!is_one_of(column, columns_)) columns_.push_back(column);
    cells_.at(static_cast<std::size_t>(place))[column] = text;
  }

  void note_slowest(const std::string& metric, double speed) {
    metrics_[metric] = std::min(speed, number_in(metrics_, metric).value_or(speed));
  }

  bool is_wanted(const std::string& param, const std::string& title) {
    if (text_in(context_.params, param) == "true") return true;
    unchecked_.push_back({title, "--no-" + param});
    return false;
  }

  // Null, and on record as a failure, if the step has failed.
  const Values* result_of(const std::string& step, const std::string& where, const std::string& check) {
    const auto& failures = context_.facts.failures;
    if (!failures.contains(step)) return &context_.facts.results.at(step);
    failures_.push_back({where, check, reason_for(failures.at(step)), plan::log_of(step)});
    return nullptr;
  }

  bool has_crystal() {
    return std::ranges::all_of(Strings{"gromacs-version", "crystal", "grompp"}, [&](const std::string& step) {
      return result_of(step, "CPU", "GROMACS") != nullptr;
    });
  }

  void judge_devices(const std::string& check, const std::string& title) {
    for (int place = 0; place < devices(); ++place) {
      const Values* result = result_of(device_step(check, place), device_name(node_, place), title);
      set_cell(place, title, result != nullptr ? "ok" : "FAIL");
      if (result != nullptr && result->contains("version")) {
        metrics_[check + "_version"] = result->at("version");
      }
      if (result != nullptr || !lacks_kernels(failures_.back()[2])) continue;
      const Strings row{title, failures_.back()[2]};
      if (std::ranges::count(unchecked_, row) == 0) unchecked_.push_back(row);
      failures_.pop_back();
      set_cell(place, title, "-");
    }
  }

  void judge_prediction() {
    const auto result = context_.facts.results.find("fold");
    if (result == context_.facts.results.end()) return;
    const double score = number_in(result->second, "tm_score").value_or(0);
    metrics_["fold_tm_score"] = score;
    if (score >= least_tm_score) return;
    failures_.push_back(
        {"the node", "prediction",
         fmt::format("Top7 has a TM-score of {:.2f}, which is below {}", score, least_tm_score),
         "fold/logs/predict.log"});
  }

  void judge_arithmetic_speed() {
    const std::vector<int> places = working_devices(context_);
    std::vector<plan::Speed> speeds;
    speeds.reserve(places.size());
    for (const int place : places) {
      speeds.push_back(
          {"", number_in(context_.facts.results.at(device_step("pytorch", place)), "tflops").value()});
    }
    const auto medians = plan::find_outliers(speeds, tolerance_of(context_.params));
    for (std::size_t i = 0; i < places.size(); ++i) {
      note_slowest("tflops", speeds[i].value);
      set_cell(places[i], "TFLOP/s", fmt::format("{:g}{}", speeds[i].value, medians[i] ? " SLOW" : ""));
      if (!medians[i]) continue;
      failures_.push_back({device_name(node_, places[i]), "TFLOP/s",
                           plan::describe_outlier(speeds[i].value, *medians[i]),
                           plan::log_of(device_step("pytorch", places[i]))});
    }
  }

  // The step's metrics are named "FROM TO", and hold the GB/s or what went wrong.
  [[nodiscard]] std::vector<CopyRoute> read_routes(const Values& result) const {
    const std::vector<int> places = working_devices(context_);
    const auto place_of = [&](const std::string& end) {
      const auto number = parse_integer(end);
      return number ? places.at(static_cast<std::size_t>(*number)) : CopyRoute::host_memory;
    };
    std::vector<CopyRoute> routes;
    std::vector<plan::Speed> speeds;
    for (const auto& [name, value] : result) {
      CopyRoute route{
          .from = place_of(words(name).at(0)), .to = place_of(words(name).at(1)), .speed = to_number(value)};
      route.column = route.from < 0 ? "from host" : route.to < 0 ? "to host" : "to peers";
      std::string group = route.speed ? route.column : name;
      if (route.from >= 0 && route.to >= 0) {
        group += link_between(node_.gpus.at(static_cast<std::size_t>(route.from)),
                              node_.gpus.at(static_cast<std::size_t>(route.to)));
      }
      if (!route.speed) route.fault = to_text(value);
      speeds.push_back({group, route.speed.value_or(0)});
      routes.push_back(route);
    }
    const auto medians = plan::find_outliers(speeds, 2 * tolerance_of(context_.params));
    for (std::size_t i = 0; i < routes.size(); ++i) {
      if (medians[i]) routes[i].fault = "GB/s: " + plan::describe_outlier(speeds[i].value, *medians[i]);
    }
    return routes;
  }

  [[nodiscard]] std::string describe(const CopyRoute& route) const {
    const auto name = [&](int place) { return place < 0 ? "host" : device_name(node_, place); };
    return name(route.from) + " to " + name(route.to);
  }

  // A GPU most of whose copies with its peers fail is at fault itself, and its peers are not.
  void blame_gpus(std::vector<CopyRoute>& routes) {
    for (int place = 0; place < devices(); ++place) {
      const auto is_own = [&](const CopyRoute& route) {
        return route.column == "to peers" && (route.from == place || route.to == place);
      };
      const auto is_faulty = [&](const CopyRoute& route) { return is_own(route) && !route.fault.empty(); };
      const auto own = std::ranges::count_if(routes, is_own);
      const auto faulty = std::ranges::count_if(routes, is_faulty);
      if (own <= 2 || 2 * faulty <= own) continue;
      failures_.push_back({device_name(node_, place), "copies",
                           fmt::format("{} of its {} routes to and from other GPUs fail; {}", faulty, own,
                                       std::ranges::find_if(routes, is_faulty)->fault),
                           plan::log_of(copies_step)});
      set_cell(place, "to peers", "FAIL");
      std::erase_if(routes, is_own);
    }
  }

  void judge_copies() {
    const std::vector<int> places = working_devices(context_);
    if (std::ssize(places) < devices()) {
      unchecked_.push_back({places.empty() ? "copies and all-reduce" : "some copies",
                            "a device that fails PyTorch's check takes no part in them"});
    }
    const Values* result = places.empty() ? nullptr : result_of(copies_step, "the node", "copies");
    if (result == nullptr) return;
    std::vector<CopyRoute> routes = read_routes(*result);
    for (const char* column : {"from host", "to host", "to peers"}) {
      if (std::ranges::count(routes, column, &CopyRoute::column) > 0) columns_.emplace_back(column);
    }
    blame_gpus(routes);
    // A cell shows its worst route, which comes last.
    std::ranges::stable_sort(routes, {}, [](const CopyRoute& route) {
      return std::pair(!route.fault.empty(), -route.speed.value_or(0));
    });
    for (const CopyRoute& route : routes) {
      const std::string mark = route.fault.empty() ? "" : " SLOW";
      set_cell(route.from < 0 ? route.to : route.from, route.column,
               route.speed ? fmt::format("{:g} GB/s{}", *route.speed, mark) : "FAIL");
      if (route.speed) note_slowest(replace_all(route.column, " ", "_") + "_gb_s", *route.speed);
      if (!route.fault.empty()) {
        failures_.push_back({describe(route), "copies", route.fault, plan::log_of(copies_step)});
      }
    }
  }

  void judge_all_reduce() {
    if (!context_.facts.results.contains(all_reduce_step)) return;
    const Values* result = result_of(all_reduce_step, "the node", "all-reduce");
    const std::vector<int> places = working_devices(context_);
    for (const int place : places) set_cell(place, "all-reduce", result != nullptr ? "ok" : "FAIL");
    // Its speed compares with other nodes' only if all the GPUs took part.
    if (result != nullptr && std::ssize(places) == context_.gpus) {
      metrics_.insert(result->begin(), result->end());
    }
  }

  [[nodiscard]] Table device_table() const {
    Table table{.header = {"device"}};
    if (!node_.gpus.empty()) table.header.emplace_back("PCI address");
    append(table.header, columns_);
    for (std::size_t place = 0; place < cells_.size(); ++place) {
      Strings& row = table.rows.emplace_back(Strings{device_name(node_, static_cast<int>(place))});
      if (!node_.gpus.empty()) row.push_back(node_.gpus.at(place).pci_address);
      for (const std::string& column : columns_) {
        row.push_back(cells_[place].contains(column) ? cells_[place].at(column) : "-");
      }
    }
    return table;
  }

  const CheckedNode& node_;
  const plan::WorkContext& context_;
  Strings columns_;
  std::vector<std::map<std::string, std::string>> cells_;  // for each device, by column
  std::vector<Strings> failures_;                          // where, check, reason and log
  std::vector<Strings> unchecked_;                         // what, and why
  Values metrics_;
};

}  // namespace

std::string device_step(const std::string& check, int place) { return fmt::format("{}-{}", check, place); }

std::vector<int> working_devices(const plan::WorkContext& context) {
  std::vector<int> places;
  for (int place = 0; place < std::max(1, context.gpus); ++place) {
    if (!context.facts.failures.contains(device_step("pytorch", place))) places.push_back(place);
  }
  return places;
}

std::vector<plan::SpeedCheck> node_speeds(const Values& params) {
  const double tolerance = tolerance_of(params);
  return {{"tflops", "TFLOP/s", tolerance},
          {"from_host_gb_s", "GB/s from host", 2 * tolerance},
          {"to_host_gb_s", "GB/s to host", 2 * tolerance},
          {"to_peers_gb_s", "GB/s to peers", 2 * tolerance},
          {"all_reduce_gb_s", "GB/s of all-reduce", 2 * tolerance}};
}

void judge_node(const CheckedNode& node, const plan::WorkContext& context, plan::Work& work) {
  NodeVerdict(node, context).report(work);
}

}  // namespace molrun::workloads
