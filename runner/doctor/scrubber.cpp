#include "doctor/scrubber.hpp"

#include <pwd.h>

#include <algorithm>
#include <set>

#include "support/pattern.hpp"
#include "support/redaction.hpp"

namespace molrun::doctor {
namespace {

constexpr uid_t first_person = 1000;

// Shorter values, such as "1" or "true", would match all over a text.
constexpr std::size_t shortest_value = 6;
constexpr std::size_t shortest_secret = 4;

// Each expression with its replacement. They find secrets that no variable holds any longer.
const std::vector<std::pair<Pattern, std::string>>& secret_shapes() {
  const auto shape = [](const char* expression, const char* replacement) {
    return std::pair(Pattern(expression, Pattern::Use::match), std::string(replacement));
  };
  static const std::vector<std::pair<Pattern, std::string>> shapes{
      shape(R"((?s)-----BEGIN [A-Z ]*PRIVATE KEY.*)", "***"),
      shape(R"(://[^/\s]*@)", "://***@"),
      shape(R"((^|[\s='"])[\w.%-]+:[^\s@/]+@([\w-]+[.:]))", R"(\1***@\2)"),
      shape(R"((://[^\s?]*)\?\S+)", R"(\1?***)"),
      shape(R"((?i)(authorization|cookie):.*)", R"(\1: ***)"),
      shape(R"((?i)(bearer |--(?:password|token|secret|creds)[ =])\S+)", R"(\1***)"),
      shape(
          R"((?i)((?:token|secret|passw(?:or)?d|passphrase|credential|api.?key|_key|_pass|_pwd)\w*["']?\s*[=:]\s*)("[^"\n]*"|'[^'\n]*'|\S+))",
          R"(\1***)"),
      shape(R"(\b(hf_|gh[opsu]_|github_pat_|glpat-|sk-|nvapi-|xox.-|AKIA|eyJ)[\w.-]{12,})", "***"),
      shape(R"([A-Za-z0-9+]{32,}=*)", "***"),
      shape(R"((/(?:home\d*|users?|scratch)/)[\w.-]+)", R"(\1USER)")};
  return shapes;
}

// The accounts are asked for one by one, since a directory service may not list them.
std::string without_user_names(std::string text) {
  std::set<std::string> candidates;
  for (const char* separators : {R"([^\w.-]+|\.\B)", R"([^A-Za-z0-9]+)"}) {
    const Strings found = words(Pattern(separators, Pattern::Use::match).replace_in(text, " "));
    candidates.insert(found.begin(), found.end());
  }
  for (auto word = candidates.rbegin(); word != candidates.rend(); ++word) {
    const passwd* account = ::getpwnam(word->c_str());
    if (account == nullptr || account->pw_uid < first_person) continue;
    text =
        Pattern(R"((\b|_)\Q)" + *word + R"(\E(\b|_))", Pattern::Use::match).replace_in(text, R"(\1USER\2)");
  }
  return text;
}

}  // namespace

bool is_harmless_variable(const std::string& name) {
  static const Pattern harmless(
      "^((ROCR|HIP|CUDA)_VISIBLE_DEVICES|GPU_DEVICE_ORDINAL|ROCM_PATH|LOADEDMODULES|OMP_NUM_THREADS|"
      "HSA_(OVERRIDE_GFX_VERSION|NO_SCRATCH_RECLAIM|ENABLE_SDMA|XNACK)|MOLRUN_(SITE|RUNTIME|OFFLINE)|SLURMD_"
      "NODENAME|"
      "SLURM_(JOB_ID|JOB_PARTITION|JOB_NUM_NODES|JOB_GPUS|STEP_GPUS|CPUS_ON_NODE|GPUS_ON_NODE|MEM_PER_(NODE|"
      "CPU)))$",
      Pattern::Use::match);
  return harmless.matches(name);
}

void Scrubber::learn(const Environment& variables) {
  const Pattern login(R"(^(?:\w+://)?[^/@\s]*:([^\s]+)@)");
  for (const auto& [name, value] : variables) {
    if (is_harmless_variable(name)) continue;
    const bool is_secret = is_secret_name(name);
    for (const std::string& line : split(value, '\n')) {
      if (line.size() >= (is_secret ? shortest_secret : shortest_value)) {
        replacements_.emplace_back(line, is_secret ? "***" : "$" + name);
      }
    }
    if (const auto password = login.find_in(value); password && password->size() >= shortest_secret) {
      replacements_.emplace_back(*password, "***");
    }
  }
  std::ranges::stable_sort(replacements_, std::greater(),
                           [](const auto& entry) { return entry.first.size(); });
}

std::string Scrubber::scrub(std::string text) const {
  for (const auto& [value, name] : replacements_) text = replace_all(text, value, name);
  for (const auto& [pattern, replacement] : secret_shapes()) text = pattern.replace_in(text, replacement);
  return without_user_names(printable(text));
}

}  // namespace molrun::doctor
