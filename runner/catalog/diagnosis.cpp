#include "catalog/diagnosis.hpp"

#include "catalog/names.hpp"
#include "catalog/yaml.hpp"
#include "support/excerpt.hpp"

namespace molrun::catalog {

std::vector<Signature> load_signatures(const fs::path& file) {
  const Yaml root = Yaml::load(file, diagnoses_format);
  root.allow_keys({"format", "signatures"});
  std::vector<Signature> signatures;
  for (const Yaml& node : root.at("signatures").entries()) {
    node.allow_keys({"pattern", "cause", "fix", "example", "source", "vague"});
    const Yaml& pattern = node.at("pattern");
    const std::string& expression = pattern.text();
    signatures.push_back(
        {.name = require_name(node, node.key()),
         .pattern = at_place(pattern.place(), [&] { return Pattern(expression, Pattern::Use::match); }),
         .cause = node.at("cause").text(),
         .fix = node.at("fix").text(),
         .example = node.text("example"),
         .is_vague = node.flag("vague")});
    if (signatures.back().pattern.matches("")) {
      pattern.reject("the pattern matches every log", "name some words of the message");
    }
    if (const Yaml* example = node.find("example");
        example != nullptr && !signatures.back().pattern.matches(example->text())) {
      example->reject("the pattern does not match its example", "correct one of them");
    }
  }
  return signatures;
}

Problem diagnose(Problem problem, std::string_view log, const std::vector<Signature>& signatures) {
  const Strings lines = split(replace_all(std::string(log), "\r", "\n"), '\n');
  for (const bool vague : {false, true}) {
    for (auto line = lines.rbegin(); line != lines.rend(); ++line) {
      const auto found = std::ranges::find_if(signatures, [&](const Signature& known) {
        return known.is_vague == vague && known.pattern.matches(*line);
      });
      if (found == signatures.end()) continue;
      problem.cause = found->cause;
      problem.hint = found->fix;
      if (const std::string evidence = excerpt_of(*line); !contains(problem.excerpt, evidence)) {
        problem.excerpt = evidence + "\n...\n" + problem.excerpt;
      }
      return problem;
    }
  }
  return problem;
}

}  // namespace molrun::catalog
