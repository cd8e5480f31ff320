#include "commands/analyze/msa.hpp"

#include "analysis/formats/alignment.hpp"
#include "report/analyses/msa_report.hpp"
#include "support/json.hpp"

namespace molrun {

Analysis msa_analysis(const fs::path& file, double identity) {
  return [=](Backend& backend, const World& /*world*/) {
    const MsaResult msa = analyze_msa(read_alignment(file), identity, backend);
    return AnalysisOutput{msa_report(msa, file), dump({{"depth", msa.depth},
                                                       {"length", msa.query.size()},
                                                       {"neff", msa.neff},
                                                       {"identity", identity},
                                                       {"coverage", msa.coverage},
                                                       {"residue_neff", msa.residue_neff},
                                                       {"device", backend.describe()}})};
  };
}

}  // namespace molrun
