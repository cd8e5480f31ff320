// Chains, ligands and tokens of a predicted structure, and the PAE that goes with it.
#include <fmt/core.h>

#include "analysis/fold/confidences.hpp"
#include "analysis/formats/json_fields.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

// A straight backbone. Runs of the same `y` are bonded where their places follow each other.
struct BackboneRun {
  std::string chain = "A";
  int first_number = 1;
  double y = 0;
  Strings names{"GLY", "ALA", "SER"};
  std::string record = "ATOM";
  std::string segment;
  int first_place = 0;

  [[nodiscard]] std::string text() const {
    std::string lines;
    for (int i = 0; const std::string& name : names) {
      for (int k = 0; const char* atom : {"N", "CA", "C"}) {
        lines +=
            fmt::format("{:6}{:5}  {:3} {:>3} {:1}{:4}    {:8.3f}{:8.3f}{:8.3f}  1.00 80.00      {:4} {}\n",
                        record, static_cast<int>(10 * y) + 3 * (first_place + i) + k, atom, name, chain,
                        first_number + i, 3.75 * (first_place + i) + 1.25 * k, y, 0.0, segment, atom[0]);
        ++k;
      }
      ++i;
    }
    return lines;
  }
};

Structure structure_from(const std::string& atoms) {
  Scratch scratch;
  return read_structure(scratch.write("a.pdb", atoms + "END\n"), StructureRole::model);
}

std::string chain_sizes(const std::string& atoms) {
  Strings sizes;
  for (const Chain& chain : structure_from(atoms).chains) {
    sizes.push_back(chain.name + ":" + std::to_string(chain.size()));
  }
  return join(sizes, " ");
}

TEST(FoldStructure, ChainsAreSeparateHoweverTheyAreMarked) {
  const std::string a = BackboneRun{}.text();
  const std::string blank = BackboneRun{.chain = " "}.text();
  EXPECT_EQ(chain_sizes(a + "TER\n" + BackboneRun{.y = 9}.text()), "A:3 B:3");
  EXPECT_EQ(chain_sizes(a + "TER\n" + BackboneRun{"A", 4, 9}.text()), "A:3 B:3");
  EXPECT_EQ(chain_sizes(a + "TER\n" + BackboneRun{"A", 204, 9}.text()), "A:3 B:3");
  EXPECT_EQ(chain_sizes(blank + BackboneRun{" ", 1, 9}.text()), "A:3 B:3");
  EXPECT_EQ(chain_sizes(BackboneRun{.chain = " ", .segment = "PROA"}.text() +
                        BackboneRun{.chain = " ", .first_number = 4, .y = 9, .segment = "PROB"}.text()),
            "PROA:3 PROB:3");
  EXPECT_EQ(chain_sizes(a + "TER\n" + BackboneRun{.y = 9}.text() + BackboneRun{"B", 1, 18}.text()),
            "A:3 C:3 B:3");
}

TEST(FoldStructure, ATerAtAGapOrABondEndsNoChain) {
  const std::string a = BackboneRun{}.text() + "TER\n";
  EXPECT_EQ(chain_sizes(a + BackboneRun{.first_number = 4, .first_place = 3}.text()), "A:6");
  EXPECT_EQ(chain_sizes(a + BackboneRun{.first_number = 8, .first_place = 5}.text()), "A:6");
}

TEST(FoldStructure, LigandsAreNoChainsWhateverTheirAtomsAreCalled) {
  for (const char* record : {"ATOM", "HETATM"}) {
    for (const char* name : {"LIG", "SAH", "GLU"}) {
      for (const char* between : {"", "TER\n"}) {
        const Structure structure =
            structure_from(BackboneRun{}.text() + between + BackboneRun{"B", 1, 9, {name}, record}.text());
        EXPECT_EQ(structure.residues.size(), 3U) << record << " " << name;
        EXPECT_THAT(structure.molecules, ElementsAre("A", "B"));
        EXPECT_THAT(structure.tokens, ElementsAre(3, 6, 6));
      }
    }
  }
  EXPECT_EQ(chain_sizes(BackboneRun{}.text() + BackboneRun{"A", 4, 9, {"SAH"}, "HETATM"}.text()), "A:3");
}

TEST(FoldStructure, AModifiedResidueIsInItsChainAndHasTokensAsEachEngineCounts) {
  const Structure structure =
      structure_from(BackboneRun{}.text() + BackboneRun{"A", 4, 0, {"SEP"}, "HETATM", "", 3}.text() +
                     BackboneRun{"B", 1, 9, {"LIG"}, "HETATM"}.text() + BackboneRun{"C", 1, 18}.text());
  EXPECT_EQ(structure.sequence_of(structure.chains[0]), "GASS");
  EXPECT_THAT(structure.residues[3].tokens, ElementsAre(3, 4, 3));
  EXPECT_THAT(structure.residues[4].tokens, ElementsAre(4, 9, 7));
  EXPECT_EQ(structure.chains[1].molecule, 2U);
}

TEST(JsonFields, ReadsNumbersOfEverySpellingWhereverTheBlocksEnd) {
  Strings numbers;
  for (int i = 0; i < 50; ++i) {
    append(numbers, {"0", "7", "31", "0.5", "12.34", "1234.56", "0.00001", "1234567", "12345678", "2.5e1",
                     "0.30000001192092896"});
  }
  std::vector<float> expected;
  for (const std::string& number : numbers) expected.push_back(std::stof(number));
  for (const char* separator : {",", ", ", ",\r\n\t", " ,\n            "}) {
    const std::string row = "[ " + join(numbers, separator) + " ]";
    const std::string text =
        R"({"skip": [{"a\\": "\"]}"}, [1]], "n": -1.5, "pae": [[)" + join({row, row}, ",") + "]]}\n";
    for (const std::size_t block : {1U, 7U, 100U, 100'000U}) {
      JsonFields fields([rest = std::string_view(text), block]() mutable {
        return std::exchange(rest, rest.substr(std::min(block, rest.size()))).substr(0, block);
      });
      EXPECT_EQ(fields.next_key(), "skip");
      fields.skip_value();
      EXPECT_EQ(fields.next_key(), "n");
      EXPECT_EQ(fields.value_text(), "-1.5");
      EXPECT_EQ(fields.next_key(), "pae");
      std::vector<std::vector<float>> rows;
      fields.for_each_row(
          [&](std::span<const float> values) { rows.emplace_back(values.begin(), values.end()); });
      EXPECT_THAT(rows, ElementsAre(expected, expected));
      EXPECT_EQ(fields.next_key(), std::nullopt);
    }
  }
}

}  // namespace
}  // namespace molrun
