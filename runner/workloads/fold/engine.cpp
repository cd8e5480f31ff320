#include "workloads/fold/engine.hpp"

#include <fmt/core.h>

// The list of engines. Each has a function NAME_engine() in its own file.
#define MOLRUN_ENGINES(ENGINE) \
  ENGINE(colabfold)            \
  ENGINE(alphafold)            \
  ENGINE(boltz)                \
  ENGINE(openfold3)            \
  ENGINE(alphafold3)

namespace molrun::workloads {

#define MOLRUN_DECLARE_ENGINE(name) PredictionEngine name##_engine();
MOLRUN_ENGINES(MOLRUN_DECLARE_ENGINE)

const std::vector<PredictionEngine>& prediction_engines() {
#define MOLRUN_LIST_ENGINE(name) name##_engine(),
  static const std::vector<PredictionEngine> all{MOLRUN_ENGINES(MOLRUN_LIST_ENGINE)};
  return all;
}

const PredictionEngine& engine_named(const std::string& name) {
  if (const PredictionEngine* engine = find_named(prediction_engines(), name)) return *engine;
  fail(Fault::usage, "--engine: there is no engine '" + name + "'",
       suggest(name, names_of(prediction_engines())));
}

std::int64_t predictions_of(const Values& params, std::int64_t usual) {
  return parse_integer(text_in(params, "predictions")).value_or(usual);
}

Strings with_program(Strings command, const Values& params) {
  if (params.contains("program")) command.front() = text_in(params, "program");
  return command;
}

void reject_own_flags(const Strings& args, const Strings& flags, const std::string& title) {
  for (const std::string& arg : args) {
    const std::string flag = split(arg, '=').front();
    if (!is_one_of(flag, flags) && !is_one_of(replace_all(flag, "--no", "--"), flags)) continue;
    fail(Fault::usage, fmt::format("molrun sets {}'s {} itself", title, flag),
         "leave it out, and see the recipe's own options with --help");
  }
}

}  // namespace molrun::workloads
