#include "commands/analyze/msa.hpp"

#include "analysis/formats/alignment.hpp"
#include "report/analyses/msa_report.hpp"
#include "support/json.hpp"

namespace molrun::commands {

Analysis msa_analysis(const fs::path& file, double identity) {
  return [=](analysis::Backend& backend, const plan::World& /*world*/) {
    const analysis::MsaResult msa = analysis::analyze_msa(analysis::read_alignment(file), identity, backend);
    return AnalysisOutput{report::msa_report(msa, file), dump({{"depth", msa.depth},
                                                               {"length", msa.query.size()},
                                                               {"neff", msa.neff},
                                                               {"identity", identity},
                                                               {"coverage", msa.coverage},
                                                               {"residue_neff", msa.residue_neff},
                                                               {"device", backend.describe()}})};
  };
}

}  // namespace molrun::commands
