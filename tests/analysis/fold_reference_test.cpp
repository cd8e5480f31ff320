// Models against references. The expected scores are what TMscore 20190822 and DockQ 2.1.3 print.
#include <fmt/core.h>

#include "analysis/fold/fold.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

struct Compared {
  std::optional<Accuracy> accuracy;
  std::map<std::string, double> dockqs;  // by the two chains' names
};

Compared compared(const Structure& model, const fs::path& reference) {
  std::vector<Interface> interfaces = InterfaceScorer(model, {}, 10).interfaces();
  Compared result{Reference(reference).compare(model, interfaces)};
  for (const Interface& pair : interfaces) {
    if (pair.dockq) {
      result.dockqs[model.chains[pair.first].name + model.chains[pair.second].name] = *pair.dockq;
    }
  }
  return result;
}

Structure any_structure(const fs::path& file) { return read_structure(file, StructureRole::reference); }

fs::path amyloid_dimer(int rank) {
  return matching_paths(sample("alphafold/colabfold_afanalysis") / fmt::format("*_relaxed_rank_00{}*", rank))
      .at(0);
}

// The ATOM records of an entry after `edit`, which drops a line by emptying it.
std::string edited_atoms(const fs::path& file, const std::function<void(std::string&, char, int)>& edit) {
  std::string text;
  for (std::string& line : split(read_unpacked(file, most_structure_bytes), '\n')) {
    if (!line.starts_with("ATOM")) continue;
    edit(line, line[21], std::stoi(line.substr(22, 4)));
    if (!line.empty()) text += line + "\n";
  }
  return text;
}

TEST(FoldReference, TmScoreAndRmsdAreThoseOfTmScore) {
  NEED_SAMPLES();
  for (const auto& [job, rank, tm_score, rmsd] : {std::tuple("monomer", 1, 0.6354, 2.823),
                                                  {"monomer", 2, 0.4673, 4.112},
                                                  {"monomer", 3, 0.3683, 5.478},
                                                  {"ptm", 1, 0.7823, 1.829},
                                                  {"ptm", 4, 0.4519, 5.443}}) {
    const fs::path folder = sample(fmt::format("alphafold/af2_{}_galaxy", job));
    const Accuracy accuracy =
        compared(any_structure(folder / fmt::format("ranked_{}.pdb", rank)), folder / "ranked_0.pdb")
            .accuracy.value();
    EXPECT_NEAR(accuracy.tm_score, tm_score, 1e-4) << job << rank;
    EXPECT_NEAR(accuracy.rmsd, rmsd, 1e-3) << job << rank;
  }
}

TEST(FoldReference, DockqIsThatOfDockq) {
  NEED_SAMPLES();
  const Compared dimer = compared(any_structure(amyloid_dimer(2)), amyloid_dimer(1));
  EXPECT_NEAR(dimer.dockqs.at("AB"), 0.8997, 1e-4);
  EXPECT_NEAR(dimer.accuracy->lddt, 0.9219, 1e-4) << "as AlphaFold's lddt.py gives it";
  const fs::path chai = sample("alphafold/chai_afanalysis");
  const auto dockqs =
      compared(any_structure(chai / "pred.model_idx_1.cif"), chai / "pred.model_idx_0.cif").dockqs;
  for (const auto& [chains, dockq] :
       {std::pair("AB", 0.9556), {"AC", 0.9732}, {"DA", 0.9610}, {"CD", 0.9807}}) {
    EXPECT_NEAR(dockqs.at(chains), dockq, 1e-4) << chains;
  }
}

TEST(FoldReference, EveryEntryIsItsOwnPerfectModel) {
  NEED_SAMPLES();
  const std::vector<fs::path> entries = matching_paths(sample("structures") / "*.gz");
  ASSERT_THAT(entries, Not(IsEmpty()));
  for (const fs::path& entry : entries) {
    const Structure model = any_structure(entry);
    const auto [accuracy, dockqs] = compared(model, entry);
    EXPECT_NEAR(accuracy.value().tm_score, 1, 1e-5) << entry;
    EXPECT_EQ(accuracy->matched_residues, model.residues.size()) << entry;
    for (const auto& [chains, dockq] : dockqs) EXPECT_NEAR(dockq, 1, 1e-5) << entry << chains;
  }
}

TEST(FoldReference, ResiduesAreMatchedAcrossGapsNumbersAndMutations) {
  NEED_SAMPLES();
  Scratch scratch;
  const fs::path entry = sample("structures/1HPX.pdb.gz");
  const std::string reference = edited_atoms(entry, [](std::string& line, char chain, int number) {
    line[21] = chain == 'A' ? 'Y' : 'X';
    line.replace(22, 4, fmt::format("{:4}", number + 500));
    if (number == 25 || number == 99) line.replace(17, 3, "ASN");
    // Of the glycines 48, 49, 51 and 52, only one stays, between two gaps.
    if (number < 3 || (number >= 44 && number <= 55 && number != 51)) line.clear();
  });
  const Accuracy accuracy =
      compared(any_structure(entry), scratch.write("r.pdb", reference)).accuracy.value();
  EXPECT_LT(accuracy.rmsd, 1e-3);
  EXPECT_EQ(accuracy.matched_residues, 2U * 86);
  EXPECT_EQ(accuracy.identical_residues, 2U * 84);
  EXPECT_THAT(accuracy.reference_chains, ElementsAre("Y", "X"));
}

TEST(FoldReference, ChainsThatTheOtherLacksDoNotCount) {
  NEED_SAMPLES();
  Scratch scratch;
  const fs::path entry = sample("structures/1HPX.pdb.gz");
  const fs::path half =
      scratch.write("b.pdb", edited_atoms(entry, [](std::string& line, char chain, int /*number*/) {
                      if (chain == 'A') line.clear();
                    }));
  const Compared more = compared(any_structure(entry), half);
  EXPECT_NEAR(more.accuracy.value().tm_score, 1, 1e-5);
  EXPECT_THAT(more.accuracy->reference_chains, ElementsAre(std::nullopt, "B"));
  EXPECT_THAT(more.dockqs, IsEmpty());
  EXPECT_THAT(compared(any_structure(half), entry).accuracy.value().reference_chains, ElementsAre("B"));
  EXPECT_FALSE(compared(any_structure(half), sample("structures/4JSV.pdb.gz")).accuracy);
}

TEST(FoldReference, TwelveIdenticalChainsAreMatchedWithoutTryingEveryOrder) {
  NEED_SAMPLES();
  Scratch scratch;
  const auto row_of = [&](int step) {  // the copies lie side by side, in an order that depends on the step
    std::string text;
    for (int copy = 0; copy < 12; ++copy) {
      text += edited_atoms(sample("structures/1UBI.pdb.gz"), [&](std::string& line, char /*chain*/,
                                                                 int /*number*/) {
        line[21] = static_cast<char>('A' + copy);
        line.replace(30, 8, fmt::format("{:8.3f}", std::stod(line.substr(30, 8)) + 26 * (copy * step % 12)));
      });
    }
    return scratch.write(fmt::format("{}.pdb", step), text);
  };
  const auto [accuracy, dockqs] = compared(any_structure(row_of(5)), row_of(1));
  EXPECT_LT(accuracy.value().rmsd, 1e-3);
  EXPECT_GE(dockqs.size(), 2U * 11);
  for (const auto& [chains, dockq] : dockqs) EXPECT_NEAR(dockq, 1, 1e-5) << chains;
}

}  // namespace
}  // namespace molrun
