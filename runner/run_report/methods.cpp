#include "run_report/methods.hpp"

#include <fmt/core.h>

#include <algorithm>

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
  for (const std::string& author : split(replace_all(authors, " and ", ";"), ';'))
    surnames.push_back(split(author, ',')[0]);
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
      if (!entry.empty() && !is_one_of(entry, entries))
        citations.push_back(citation_of(entries.emplace_back(entry)));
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
std::string other_software(const std::vector<execution::Record>& runs, const std::string& said) {
  const Environment known{{"gromacs", "GROMACS {} [@abraham2015]"},
                          {"pytorch", "PyTorch {} [@paszke2019]"},
                          {"tensorflow", "TensorFlow {} [@abadi2016]"}};
  Strings programs;
  for (const execution::Record& run : runs) {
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
  const auto succeeded =
      std::ranges::count(run.points, execution::Status::succeeded, &execution::PointRecord::status);
  return "This was done " + listed(axes) +
         (succeeded < std::ssize(run.points)
              ? fmt::format("; {} of the {} runs succeeded.", succeeded, run.points.size())
              : ".");
}

std::string describe_setting(const std::vector<execution::Record>& runs) {
  Strings images;
  Strings processors;
  Strings gpus;
  for (const execution::Record& run : runs) {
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
  const execution::Record& run = runs.front();
  return fmt::format(
      "The work was run by molrun {} with its recipe {}, {}{}{}.", run.molrun, run.recipe.name,
      images.empty()
          ? "without a container"
          : (images.size() > 1 ? "in the container images " : "in the container image ") + listed(images),
      processors.empty() ? "" : ", on " + listed(processors) + " processors",
      gpus.empty() ? "" : " with " + listed(gpus) + " GPUs");
}

}  // namespace

Methods methods_of(const std::vector<execution::Record>& runs) {
  Strings sentences;
  for (const execution::Record& run : runs) add_once(sentences, run.methods);
  add_once(sentences, other_software(runs, join(sentences, " ")));
  for (const execution::Record& run : runs) add_once(sentences, describe_sweep(run));
  sentences.push_back(describe_setting(runs));
  return with_citations(join(sentences, " "));
}

}  // namespace molrun::run_report
