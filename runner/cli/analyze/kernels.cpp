// molrun analyze kernels
#include "commands/analyze/kernels.hpp"

#include "cli/analyze/analyses.hpp"

namespace molrun::cli {

ParsedAnalysis read_kernels_command(const Strings& args) {
  return {
      parse_analysis(
          {.synopsis = "molrun analyze kernels [OPTIONS]",
           .description = "Give each kernel of molrun analyze a problem with a known answer, on the CPU or, "
                          "with\n--device hip, on a GPU. It exits with 3 if an answer is wrong.",
           .examples = {"molrun analyze kernels --device hip"},
           .most_operands = 0},
          args),
      commands::kernels_analysis()};
}

}  // namespace molrun::cli
