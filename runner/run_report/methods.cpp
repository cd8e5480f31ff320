#include "run_report/methods.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "embedded/references_bib.hpp"
#include "plan/sweep.hpp"
#include "support/pattern.hpp"

namespace molrun::run_report {
namespace {

void add_once(Strings& list, const std::string& text) {
  if (!text.empty() && !is_one_of(text, list)) list.push_back(text);
}

// "a, b and c"
std::string listed(Strings items) {
  if (items.size() < 2) return join(items, "");
  const std::string last = items.back();
  items.pop_back();
  return join(items, ", ") + " and " + last;
}

// Empty if there is none of this key.
std::string bibtex_entry(const std::string& key) {
  const std::string_view all = embedded::references_bib;
  const std::size_t at = all.find("{" + key + ",\n");
  if (at == std::string_view::npos) return "";
  const std::size_t start = all.rfind('@', at);
  return std::string(all.substr(start, all.find("\n}", at) + 2 - start));
}

// "Abraham et al., 2015"
std::string citation_of(const std::string& entry) {
  std::string authors = Pattern(R"(author = \{(.*)\})").find_in(entry).value_or("");
  for (const auto& [latex, letter] :
       {std::pair(R"({\'a})", "á"), {R"({\'e})", "é"}, {R"({\"o})", "ö"}, {"{", ""}, {"}", ""}}) {
    authors = replace_all(authors, latex, letter);
  }
  Strings surnames;
  for (const std::string& author : split(replace_all(authors, " and ", ";"), ';')) {
    surnames.push_back(split(author, ',')[0]);
  }
  const auto year = Pattern(R"(year = \{(\d+)\})").find_in(entry);
  return (surnames.size() > 2 || surnames.back() == "others" ? surnames[0] + " et al." : listed(surnames)) +
         (year ? ", " + *year : "");
}

// Turns " [@a; @b]" into citations, of each work only the first time. Anything else in brackets stays as it
// is.
Methods with_citations(const std::string& text) {
  Methods methods;
  Strings entries;
  std::size_t done = 0;
  for (std::size_t open = text.find("[@"); open != std::string::npos; open = text.find("[@", open + 1)) {
    const std::size_t close = std::min(text.find(']', open), text.size() - 1);
    Strings citations;
    bool is_citation = false;
    for (const std::string& key : items_of(text.substr(open + 1, close - open - 1), " ;@")) {
      const std::string entry = bibtex_entry(key);
      is_citation = is_citation || !entry.empty();
      if (!entry.empty() && !is_one_of(entry, entries)) {
        citations.push_back(citation_of(entries.emplace_back(entry)));
      }
    }
    if (!is_citation || open <= done) continue;
    methods.paragraph +=
        text.substr(done, open - 1 - done) + (citations.empty() ? "" : " (" + join(citations, "; ") + ")");
    done = close + 1;
  }
  methods.paragraph += text.substr(done);
  methods.bibtex = entries.empty() ? "" : join(entries, "\n\n") + "\n";
  return methods;
}

// For the versions that steps have reported, as metrics NAME_version, and that `said` does not have.
std::string other_software(const std::vector<RunPart>& parts, const std::string& said) {
  const Environment known{{"gromacs", "GROMACS {} [@abraham2015]"},
                          {"pytorch", "PyTorch {} [@paszke2019]"},
                          {"tensorflow", "TensorFlow {} [@abadi2016]"}};
  Strings programs;
  for (const auto& [label, run] : parts) {
    for (const execution::StepRecord& step : run.steps) {
      for (const auto& [metric, value] : step.metrics) {
        if (!metric.ends_with("_version") || contains(said, " " + to_text(value))) continue;
        const std::string name = metric.substr(0, metric.rfind('_'));
        add_once(programs,
                 replace_all(known.contains(name) ? known.at(name) : name + " {}", "{}", to_text(value)));
      }
    }
  }
  return programs.empty() ? "" : "The run used " + listed(programs) + ".";
}

std::string describe_sweep(const execution::Record& run) {
  Strings axes;
  for (const plan::Axis& axis : run.request.sweep) {
    if (axis.are_replicas) {
      axes.push_back(fmt::format("for {} independent replicas, which differed in their random seeds",
                                 axis.values.size()));
    } else if (!axis.targets.empty()) {
      axes.push_back("for " + count_of(std::ssize(plan::all_targets(run.request)), "target"));
    } else {
      axes.push_back(fmt::format("with {} set to {}", axis.name,
                                 axis.values.size() > 8 ? first_few(axis.values) : listed(axis.values)));
    }
  }
  if (axes.empty()) return "";
  const bool is_batch = plan::is_batch(run.request);
  double done = 0;  // predictions, or else points
  for (const execution::PointRecord& point : run.points) {
    done +=
        number_in(point.metrics, "predicted").value_or(point.status == execution::Status::succeeded ? 1 : 0);
  }
  const bool is_whole = std::ranges::count(run.points, execution::Status::succeeded,
                                           &execution::PointRecord::status) == std::ssize(run.points);
  const bool is_sampled = run.points.size() > most_points_described &&
                          run.request.sweep.size() > (is_batch ? 1U : 0U) &&
                          !run.request.sweep.front().are_replicas;
  return "This was done " + listed(axes) +
         (is_whole ? "."
                   : fmt::format("; {:.0f} of the {} succeeded.", done,
                                 is_batch ? "predictions" : count_of(std::ssize(run.points), "run"))) +
         (is_sampled
              ? fmt::format(" The details above are those of the first {} runs.", most_points_described)
              : "");
}

std::string describe_setting(const std::vector<RunPart>& parts) {
  Strings images;
  Strings processors;
  Strings gpus;
  for (const auto& [label, run] : parts) {
    std::map<std::string, execution::ImageRecord> used = run.step_images;
    used[""] = run.image;
    for (const auto& [name, image] : used) {
      if (!image.id) continue;
      add_once(images, fmt::format("{}{}{} ({:.19})", image.name, image.variant.empty() ? "" : "@",
                                   image.variant, *image.id));
    }
    if (!run.steps.empty()) add_once(processors, run.machine.cpu_model);
    for (const execution::StepRecord& step : run.steps) {
      for (const host::GpuUsage& gpu : step.gpus) add_once(gpus, gpu.model);
    }
  }
  const execution::Record& run = parts.front().record;
  return fmt::format(
      "The work was run by molrun {} with its recipe {}, {}{}{}.", run.molrun, run.recipe.name,
      images.empty()
          ? "without a container"
          : (images.size() > 1 ? "in the container images " : "in the container image ") + listed(images),
      processors.empty() ? "" : ", on " + listed(processors) + " processors",
      gpus.empty() ? "" : " with " + listed(gpus) + " GPUs");
}

// The first point of a sweep in full, and of each other point what differs from that. A point that has not
// succeeded is left out if another has come further.
Strings describe_work(const std::vector<RunPart>& parts) {
  std::vector<std::pair<std::string, Strings>> by_label;
  for (const RunPart& part : parts) {
    const bool is_point = part.record.folder.parent_path().filename() == "points";
    const bool is_short = is_point && part.record.status != execution::Status::succeeded;
    const auto is_better = [&](const RunPart& other) {
      return other.record.methods.size() > part.record.methods.size();
    };
    if (part.record.methods.empty() || (is_short && std::ranges::any_of(parts, is_better))) continue;
    auto group = std::ranges::find(by_label, part.label, [](const auto& each) { return each.first; });
    if (group == by_label.end()) group = by_label.insert(group, {part.label, {}});
    for (const std::string& sentence : part.record.methods) add_once(group->second, sentence);
  }
  if (by_label.empty()) return {};
  const auto& [first_label, first] = by_label.front();
  Strings sentences = first;
  for (auto [label, own] : std::span(by_label).subspan(1)) {
    std::erase_if(own, [&all = first](const std::string& sentence) { return is_one_of(sentence, all); });
    if (own.empty()) continue;
    if (sentences.size() == first.size() && !first_label.empty()) {
      sentences.push_back("That describes the run with " + first_label + ".");
    }
    sentences.push_back((label.empty() ? "" : "The run with " + label + " differed as follows. ") +
                        join(own, " "));
  }
  return sentences;
}

}  // namespace

Methods methods_of(const std::vector<RunPart>& parts) {
  Strings sentences = describe_work(parts);
  add_once(sentences, other_software(parts, join(sentences, " ")));
  for (const RunPart& part : parts) add_once(sentences, describe_sweep(part.record));
  sentences.push_back(describe_setting(parts));
  return with_citations(join(sentences, " "));
}

}  // namespace molrun::run_report
