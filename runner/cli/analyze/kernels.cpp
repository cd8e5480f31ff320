// molrun analyze kernels
#include "commands/analyze/kernels.hpp"

#include "cli/analyze/analyses.hpp"

namespace molrun::cli {

ParsedAnalysis read_kernels_command(const Strings& args) {
  return {
      parse_analysis(
          {.synopsis = "molrun analyze kernels [OPTIONS]",
           .description = "Test each numerical routine (kernel) of molrun analyze on a problem with a known "
                          "answer, on the\n"
                          "CPU or, with --device hip, on a GPU. The exit code is 3 if an answer is wrong.",
           .examples = {"molrun analyze kernels --device hip"},
           .most_operands = 0},
          args),
      commands::kernels_analysis()};
}

}  // namespace molrun::cli
