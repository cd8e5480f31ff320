#include "commands/analyze/msa.hpp"

#include "analysis/formats/alignment.hpp"
#include "report/analyses/msa_report.hpp"
#include "support/json.hpp"

namespace molrun::commands {

Analysis msa_analysis(const fs::path& file, double identity) {
  return [=](analysis::Backend& backend, const plan::World& /*world*/) {
    const analysis::ComplexMsa result =
        analysis::analyze_complex_msa(analysis::read_complex_alignment(file), identity, backend);
    Json chains = Json::array();
    for (const auto& [name, copies, msa] : result.chains) {
      chains.push_back({{"name", name},
                        {"length", msa.query.size()},
                        {"copies", copies},
                        {"depth", msa.depth},
                        {"neff", msa.neff}});
    }
    const analysis::MsaResult& msa = result.whole;
    return AnalysisOutput{report::msa_report(result, file), dump({{"depth", msa.depth},
                                                                  {"length", msa.query.size()},
                                                                  {"neff", msa.neff},
                                                                  {"identity", identity},
                                                                  {"chains", chains},
                                                                  {"coverage", msa.coverage},
                                                                  {"residue_neff", msa.residue_neff},
                                                                  {"device", backend.describe()}})};
  };
}

}  // namespace molrun::commands
