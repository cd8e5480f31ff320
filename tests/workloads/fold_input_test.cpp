// What is read as the target of a prediction, from files as users have them.
#include "execution/schema/request_json.hpp"
#include "helpers/testing.hpp"
#include "plan/sweep.hpp"
#include "workloads/fold/batches.hpp"
#include "workloads/fold/input/fasta.hpp"
#include "workloads/fold/input/ligand.hpp"
#include "workloads/fold/input/targets.hpp"

namespace molrun {
namespace {

using namespace std::string_literals;

// Such as "name: A,B=MKT dna:C=GAT ccd:D=ATP".
std::string outline_of(const Target& target) {
  std::string text = target.name + ":";
  for (const Entity& entity : target.entities) {
    const std::string kind = is_polymer(entity)   ? name_of(entity.kind)
                             : entity.ccd.empty() ? "smiles"
                                                  : "ccd";
    text += join({is_protein(entity) ? " " : " " + kind + ":", join(entity.chains, ","), "=", entity.sequence,
                  entity.ccd, entity.smiles},
                 "");
    for (const Modification& change : entity.modifications) {
      text += "/" + change.ccd + std::to_string(change.position);
    }
  }
  return text;
}

TEST(Fasta, IsReadAsPeopleSaveIt) {
  for (const std::string& text :
       {">a\nMKTAYIAK\n"s, "mktayiak"s, "\xEF\xBB\xBF>a b\r\n\r\nMKTA\r\nYIAK\r\n"s, ">a\rMKTA\rYIAK"s,
        "  1 mkta yiak\n"s, ";old\n>a\nMKTA\xC2\xA0YIAK 8"s, "\xFF\xFEM\0K\0T\0A\0Y\0I\0A\0K\0"s}) {
    const Fasta fasta = parse_fasta(text, "f");
    EXPECT_THAT(sequences_of(finish_target(fasta.records.at(0))), ElementsAre("MKTAYIAK")) << text;
    EXPECT_THAT(fasta.changes, IsEmpty());
  }
  const Fasta fasta = parse_fasta(">a\nMK-TA*:\nYIAK\n>b\nWW", "f");
  EXPECT_EQ(outline_of(finish_target(fasta.records.at(0))), "a: A=MKTA B=YIAK");
  EXPECT_EQ(fasta.records.at(1).target.name, "b");
  EXPECT_THAT(fasta.changes, ElementsAre("f:1: the closing * of chain A is left out",
                                         "f:1: chain A is taken without its 1 gap"));
}

TEST(Fasta, QuestionsWhatMayBeTwoThingsRunTogether) {
  for (const char* text :
       {">a\nMKT\n\nWWY", ">a\nMKT\n#>b\nWWY", "Trx\nMKTAYIAKQR", "MKTAYIAKQRQISF\nMDEFHHW"}) {
    EXPECT_THAT(parse_fasta(text, "f").changes, ElementsAre(HasSubstr("is taken to continue chain A")))
        << text;
  }
}

TEST(Fasta, IsRefusedWithLineAndPosition) {
  for (const auto& [text, complaint] :
       {std::pair(">a\nMKT\n>b\nMK\nTJA", "f:5: 'J' at position 4 of chain B is not an amino acid"),
        {">a\nMK*TA", "stop codon"},
        {">a\n>b\nMK", "f:1: chain A is empty"},
        {"\xFF\xFE\x4B\x04", "is not an amino acid"},  // a Cyrillic letter, whose low byte is K
        {"MK::TA", "chain B is empty"},
        {">g\natggcgaaacguacc", "looks like DNA"},
        {">a\nMKT\n>site\nGCGCAT", "f:3: chain B looks like DNA"},
        {">a\nMKT\n>oligo\n5'-GCGCAT-3'", "f:3: chain B looks like DNA"},
        {">a\nMKT\n>amine\nCCCCN", "looks like a ligand's SMILES"},
        {">a\nMKT\n>aspirin\nCC(=O)Oc1ccccc1C(=O)O", "make its header >aspirin|smiles"},
        {">a\nMKT\n>cofactor\nSAH", "looks like a ligand's code"},
        {">a|rna\nGATTACA", "'T' at position 3 of chain A is not a base of RNA"},
        {">a|smiles\nC1CC(", "is not valid SMILES"},
        {"\n\n", "holds no sequence"},
        {"Met Gln Ile Phe Val", "three-letter code"},
        {"ATGGCGAAACGTACCRATGGCGAAACGTACC", "looks like DNA"},
        {"{\\rtf1 MKT}", "plain text"}}) {
    EXPECT_THAT(complaint_of([text = text] { parse_fasta(text, "f"); }), HasSubstr(complaint));
  }
  EXPECT_EQ(parse_fasta("GAGAGAGAGAGAGAGAGA", "f", AmbiguousAs::protein).records.size(), 1U);
}

TEST(Fasta, NamesAndModificationsAreNotFoldedAsPeptides) {
  for (const auto& [text, complaint] : {std::pair("GRPRTTpSFAEGG", "chain A: it has 'TpS'"),
                                        {"ARTKQTARKme3STGGKacAPRK", "mark of a modified residue"},
                                        {"Ac-MKTAYIAKQR-NH2", "the number 2"},
                                        {"MK1", "the number 1"},
                                        {"G6P", "the number 6"},
                                        {"CDK4", "the number 4"},
                                        {"NADH", "ligand's name"},
                                        {"NADPH", "ligand's name"},
                                        {"MetLysTyrAlaHisSerArgVal", "three-letter code"},
                                        {"AGGTCANNNTGACCY", "stand for several bases"}}) {
    EXPECT_THAT(complaint_of([text = text] { parse_fasta(text, "f"); }), HasSubstr(complaint)) << text;
  }
  for (const char* text : {">a\n 1 mktayiakqr\n11 qisfvk", ">a\n1MKTAYIAKQR10\n11QISFVK16",
                           ">a\nMKTAYIAKQR11QISFVK", ">a\nmktayiAKQRQIsfvk", ">a\nMKTAYIAKQr\nqisFVK"}) {
    const Fasta fasta = parse_fasta(text, "f");
    EXPECT_EQ(fasta.records.at(0).chains.at(0).molecule.sequence, "MKTAYIAKQRQISFVK") << text;
    EXPECT_THAT(fasta.changes, IsEmpty()) << text;
  }
  EXPECT_THAT(parse_fasta("MKTAYIArQR", "f").changes, ElementsAre(HasSubstr("taken for plain residues")));
  EXPECT_THAT(parse_fasta(std::string(60, 'W') + "\nMKT", "f").changes, IsEmpty());
}

TEST(LigandText, IsACodeOrASmilesOrAQuestion) {
  for (const auto& [text, code] : {std::pair("atp", "ATP"),
                                   {"Mg", "MG"},
                                   {"SO4", "SO4"},
                                   {"A1AAD", "A1AAD"},
                                   {"ccd:CO", "CO"},
                                   {"CCD_HEM", "HEM"}}) {
    EXPECT_EQ(read_ligand(text).ccd, code);
  }
  for (const char* text : {"CCCC", "c1ccccc1", "C[C@H](N)C(=O)[O-]", "F/C=C\\Cl", "[Mg+2]", "C%10CC%10"}) {
    EXPECT_EQ(read_ligand(text).smiles, text);
  }
  EXPECT_THAT(complaint_of([] { read_ligand("CCO"); }), HasSubstr("write ccd:CCO or smiles:CCO"));
  for (const char* text : {"caffeine", "C1CC(", "Mg2+"}) {
    EXPECT_THAT(complaint_of([&] { read_ligand(text); }), HasSubstr("is neither a ligand's code"));
  }
}

class FoldInput : public testing::Test, public Scratch {
 protected:
  Targets targets_of(const Strings& files, const std::map<std::string, std::string>& params = {}) {
    Request request{.params = params, .sweep = sweep};
    return read_targets(files, request);
  }

  // The outlines of the targets, or else the complaint.
  std::string read(const fs::path& file, const std::map<std::string, std::string>& params = {}) {
    Strings outlines;
    try {
      for (const Target& target : targets_of({file}, params)) outlines.push_back(outline_of(target));
    } catch (const Error& error) {
      return error.problem().message + "; " + error.problem().hint;
    }
    return join(outlines, " | ");
  }

  std::string read_fasta(const std::string& text, const std::map<std::string, std::string>& params = {}) {
    return read(write("f.fasta", text), params);
  }

  std::string read_sheet(const std::string& text, const std::map<std::string, std::string>& params = {}) {
    return read(write("s.csv", text), params);
  }

  std::string read_pairs(const std::string& text, std::map<std::string, std::string> params = {}) {
    params["pair_list"] = write("p.csv", text);
    return read_fasta(">u\nMKW\n>v\nYYY", params);
  }

  // The warnings.
  static std::string told_of(const std::function<void()>& work) {
    testing::internal::CaptureStderr();
    work();
    return testing::internal::GetCapturedStderr();
  }

  std::vector<Axis> sweep;
};

TEST_F(FoldInput, TheFaultySamplesGiveTheirValues) {
  NEED_SAMPLES();
  EXPECT_THAT(read(sample("faults/typed-records.fasta")),
              testing::EndsWith("RLRGG dna:B=GATTACA ccd:C=SAH smiles:D=CCCCN"));
  EXPECT_THAT(read(sample("faults/short-dna.fasta")), HasSubstr(">site|dna or add --dna"));
  EXPECT_THAT(read(sample("faults/short-dna.fasta"), {{"dna", "true"}}), testing::EndsWith(" dna:B=GCGCAT"));
  EXPECT_THAT(read(sample("faults/rcsb-copies.fasta")), HasSubstr(": A,B=PQITLW"));
  const Target aligned = targets_of({sample("faults/own-alignment.a3m")}).at(0);
  EXPECT_EQ(count_chains(aligned), 1);
  EXPECT_EQ(aligned.entities[0].alignment.filename(), "own-alignment.a3m");
  const Target complex = targets_of({sample("faults/complex.a3m")}).at(0);
  EXPECT_EQ(complex.entities.at(0).sequence.size(), 15U);
  EXPECT_EQ(complex.entities.at(1).first_column, 15);
  const Targets pairs = targets_of({sample("faults/pairs.fasta")},
                                   {{"pair_list", sample("faults/pairs-from-a-spreadsheet.csv")}});
  EXPECT_THAT(names_of(pairs), ElementsAre("ubiquitin+protease"));
}

TEST_F(FoldInput, HeadersGiveKindsAndCopies) {
  EXPECT_EQ(read_fasta(">sp|P1|DNA_HUMAN DNA polymerase\nMKTW"), "f: A=MKTW");
  EXPECT_EQ(read_fasta(">1ABC_1|Chains A[auth H], C[auth I]|x\nMKTW\n>1ABC_2|Chain B|DNA "
                       "(5'-D(*GP*C)-3')|\nGC\n>1ABC_3|Chain D|y\nACGU"),
            "f: A,C=MKTW dna:B=GC rna:D=ACGU");
  EXPECT_THAT(read_fasta(">1ABC_1|Chain A|silk peptide\nGAGAGA"), HasSubstr("looks like DNA or RNA"));
  EXPECT_EQ(read_fasta(">1ABC_1|Chain A|operator\nGATTACAGATTACAG"), "f: dna:A=GATTACAGATTACAG");
  EXPECT_EQ(read_fasta(">H|Protein\nGAGA\n>L | CCD\natp\n>S|smiles\nc1:c:c:c:c:c:1"),
            "f: H=GAGA ccd:L=ATP smiles:S=c1:c:c:c:c:c:1");
  EXPECT_EQ(read_fasta(">job\nMKTW:MKTW:dna|GAT\nTACA|2:ccd|MG:smiles|c1;cc[nH]c1"),
            "f: A,B=MKTW dna:C,D=GATTACA ccd:E=MG smiles:F=c1:cc[nH]c1");
  EXPECT_EQ(read_fasta(">protein|name=x\nMKTW\n>ligand|name=y\nCCO"), "f: A=MKTW smiles:B=CCO");
  EXPECT_EQ(read_fasta(">a\nMKTW\n>b\nacguacgu"), "f: A=MKTW rna:B=ACGUACGU");
}

TEST_F(FoldInput, RecordsThatMayBeAlternativesGetAQuestion) {
  const std::string first = ">wt\nMKTAYIAKQRQISFVKSHFS\n>other\n";
  for (const char* second :
       {"MKTAYIAKQRQISFVKSHFA", "MKTAYIAKQQISFVKSHFS", "TAYIAKQRQISFVKSH", "HHHHHHMKTAYIAKQRQISFVKSHFSEE"}) {
    EXPECT_THAT(read_fasta(first + second),
                AllOf(HasSubstr("'wt' and 'other' look like variants"), HasSubstr("--each")));
    EXPECT_THAT(read_fasta(first + second, {{"complex", "true"}}), HasSubstr(" B="s + second));
  }
  EXPECT_THAT(read_fasta(first + "MKTAYIAKQRQISFVKSHFS"), HasSubstr("A,B="));
  EXPECT_THAT(read_fasta(first + "MRS-WLDEPGNN-TVEAGYS"), HasSubstr("as an alignment's do"));
  EXPECT_THAT(read_fasta(">a\nMKT:WWW\n>b\nMKT:YYY"), HasSubstr("complexes already"));
}

TEST_F(FoldInput, EditsAreCheckedAndNamed) {
  const std::string two = ">big\nMKWAYIAKQR\n>small\nMDEF\n";
  EXPECT_EQ(read_fasta(two, {{"mutate", "w3a,p.Glu3Lys"},
                             {"range", "big:2-5"},
                             {"copies", "B:2"},
                             {"ligand", "MG,MG,c1ccccc1"}}),
            "f_W3A_E3K_big:2-5: A=KAAY B,C=MDKF ccd:D,E=MG smiles:F=c1ccccc1");
  EXPECT_EQ(read_fasta("MKW:MKW", {{"mutate", "B:K2A"}}), "f_B:K2A: A=MKW B=MAW");
  EXPECT_EQ(read_fasta(">1ABC_1|Chains A, B|x\nMKW", {{"copies", "1"}}), "f: A=MKW");
  for (const auto& [name, text, complaint] :
       {std::tuple("mutate", "A:W2A",
                   "residue 2 of f is K, not W; residues are numbered from 1 in the sequence as it is given; "
                   "residue 3 is W"),
        {"mutate", "M1A", "say which, as in A:M1A or B:M1A"},
        {"mutate", "W30A", "f has no residue 30"},
        {"mutate", "W3J", "'J' at position 3"},
        {"mutate", "W3del", "not a substitution"},
        {"range", "2-3", "fits several chains"},
        {"range", "A:5-11", "within the chain's 10 residues"},
        {"copies", "C:2", "f has no chain 'C'"},
        {"copies", "0", "not a valid number of copies"}}) {
    EXPECT_THAT(read_fasta(two, {{name, text}}), HasSubstr(complaint));
  }
  EXPECT_THAT(read_fasta(two, {{"mutate", "R10A"}, {"range", "A:1-5"}}),
              HasSubstr("the mutation at 10 would be cut off"));
}

TEST_F(FoldInput, ASweepOverAnEditMakesTargets) {
  sweep = {parse_axis("mutate=wt,K2A"), parse_axis("ligand=ATP,GTP")};
  EXPECT_EQ(read_fasta("MKW"),
            "f+ATP: A=MKW ccd:B=ATP | f+GTP: A=MKW ccd:B=GTP | f_K2A+ATP: A=MAW ccd:B=ATP | f_K2A+GTP: A=MAW "
            "ccd:B=GTP");
  sweep = {parse_axis("each=true,false")};
  EXPECT_THAT(read_fasta("MKW"), HasSubstr("cannot be swept"));
}

TEST_F(FoldInput, AnOwnAlignmentHasToBeOfTheProtein) {
  const fs::path own = write("own.a3m", ">q\nMKWAYIAKQR\n>h\nMKW-YIddAKQR\n");
  const Entity cut =
      targets_of({write("f.fasta", "KWAYIAK")}, {{"msa", own}, {"range", "3-6"}}).at(0).entities.at(0);
  EXPECT_EQ(cut.sequence, "AYIA");
  EXPECT_EQ(cut.first_column, 3);
  EXPECT_THAT(read_fasta("MDEFHHHLLS", {{"msa", own}}), HasSubstr("it is not the alignment of the protein"));
  EXPECT_TRUE(targets_of({own}, {{"msa", "none"}}).at(0).entities.at(0).is_single_sequence);
  EXPECT_EQ(targets_of({write("b.fasta", ">A|protein|own.a3m\nMKWAYIAKQR")}).at(0).entities.at(0).alignment,
            own);
  EXPECT_EQ(read(write("c.txt", "#3,2\t2,1\n>101\t102\nMKWYY\n")), "c: A,B=MKW C=YY");
  EXPECT_THAT(read(write("c.a3m", "#3,3\t1,1\n>q\nMKWYY\n")), HasSubstr("do not fit the first sequence"));
}

TEST_F(FoldInput, ASheetIsReadAsSpreadsheetsSaveIt) {
  const std::string table =
      "\xEF\xBB\xBF"
      "Constructs of March###\r\n###\r\nSample ID#Protein sequence#Mutations#Ligand "
      "SMILES#DNA#Copies#Notes\r\n"
      "wild#mkwayi#WT#CCO##2.0#\"old, \"\"good\"\"\"\r\n\r\nW3A#MKWAYI:GAGA#W3A##gattaca##\r\n";
  for (const char* separator : {",", ";", "\t"}) {
    EXPECT_EQ(read(write("s.csv", replace_all(table, "#", separator))),
              "wild: A,B=MKWAYI smiles:C=CCO | W3A: A=MKAAYI B=GAGA dna:C=GATTACA");
  }
  EXPECT_EQ(read_fasta(">p\nMKWAYI", {{"samples", write("m.csv", "mutation\nK2A\nW3A\n")}}),
            "p_K2A: A=MAWAYI | p_W3A: A=MKAAYI");
  EXPECT_EQ(read(write("n.csv", "id,fasta\nx,f.fasta\n")), "x: A=MKWAYI");
  EXPECT_EQ(read_fasta(">p\nMKW\n>q\nYYY", {{"samples", write("m.csv", "protein 1,protein 2\nq,p\n")}}),
            "q+p: A=YYY B=MKW");
  for (const auto& [text, complaint] :
       {std::pair("protein\nactin\n", "m.csv:2: no sequence is called 'actin'"),
        {"x,MKWAYI\n", "no header names the columns"},
        {"name,sequence\nx,\n", "m.csv:2: the row has no sequence"},
        {"name,mutation\nx,K2A,W3A\n", "more cells than the header"}}) {
    EXPECT_THAT(read_fasta(">p\nMKW", {{"samples", write("m.csv", text)}}), HasSubstr(complaint));
  }
}

TEST_F(FoldInput, EachEnginesFileGivesTheSameTarget) {
  for (const auto& [name, text] :
       {std::pair("j.json", R"({"name": "j", "dialect": "alphafold3", "modelSeeds": [1], "sequences": [
             {"protein": {"id": ["A", "B"], "sequence": "mkts", "modifications": [{"ptmType": "SEP", "ptmPosition": 4}]}},
             {"dna": {"id": "C", "sequence": "GAT"}}, {"ligand": {"id": "D", "ccdCodes": ["NO"]}}]})"),
        {"j.json", R"([{"name": "j", "modelSeeds": [], "sequences": [
             {"proteinChain": {"count": 2, "sequence": "MKTS", "modifications": [{"ptmType": "CCD_SEP", "ptmPosition": 4}]}},
             {"dnaSequence": {"sequence": "GAT", "count": 1}}, {"ligand": {"ligand": "CCD_NO", "count": 1}}]}])"},
        {"j.json", R"({"queries": {"j": {"chains": [
             {"molecule_type": "PROTEIN", "chain_ids": ["A", "B"], "sequence": "MKTS", "non_canonical_residues": {"4": "SEP"}},
             {"molecule_type": "dna", "chain_ids": "C", "sequence": "GAT"},
             {"molecule_type": "ligand", "chain_ids": "D", "ccd_codes": "NO"}]}}})"},
        {"j.yaml",
         "version: 1\nsequences:\n- protein: {id: [A, B], sequence: MKTS, modifications: [{position: 4, ccd: "
         "SEP}]}\n"
         "- dna: {id: C, sequence: GAT}\n- ligand: {id: D, ccd: NO}\n"}}) {
    EXPECT_EQ(read(write(name, text)), "j: A,B=MKTS/SEP4 dna:C=GAT ccd:D=NO") << text;
    EXPECT_EQ(targets_of({path() / name}).at(0).own_key, "");
  }
  const fs::path bonded = write("k.yaml", "sequences: [protein: {id: A, sequence: MKTS, cyclic: true}]");
  EXPECT_EQ(targets_of({bonded}).at(0).own_key, "cyclic");
  EXPECT_THAT(read(bonded, {{"mutate", "K2A"}}), HasSubstr("whose file has 'cyclic'"));
  EXPECT_THAT(read(write("r.json", R"({"ptm": 0.8})")), HasSubstr("not one of its results"));
}

TEST_F(FoldInput, ThePdbsDescriptionTellsDnaFromRna) {
  const std::string header = ">1ABC_1|Chain A|";
  EXPECT_EQ(read_fasta(header + "RNA (5'-R(*GP*CP*GP*CP*AP*A)-3')|\nGCGCAA"), "f: rna:A=GCGCAA");
  EXPECT_EQ(read_fasta(header + "poly(A) RNA|\nAAAAAAAAAAAAAAAA"), "f: rna:A=AAAAAAAAAAAAAAAA");
  EXPECT_EQ(read_fasta(header + "RNA polymerase promoter|\nGATTACA"), "f: dna:A=GATTACA");
  EXPECT_THAT(read_fasta(header + "DNA (5'-D(*GP*CP*UP*GP*C)-3')|\nGCUGC"), HasSubstr("not a base of DNA"));
  EXPECT_THAT(read_fasta(header + "aptamer|\nGGCAGG"), HasSubstr("could be DNA or RNA"));
}

TEST_F(FoldInput, WithDnaNoBasesAreFoldedAsAProtein) {
  EXPECT_EQ(read_fasta(">p\nMKEF\n>s\nGAT", {{"dna", "true"}}), "f: A=MKEF dna:B=GAT");
  for (const char* motif : {"AGGTCANNNTGACCY", "TATAWAWR", "RRRCWWGYYY"}) {
    EXPECT_THAT(read_fasta(motif, {{"dna", "true"}}), HasSubstr("stand for several bases"));
  }
}

TEST_F(FoldInput, RecordsAreNotJoinedWithoutAWord) {
  EXPECT_THAT(told_of([&] { read_fasta(">wt\nMKW\n>complex\nYYY:MKW"); }), HasSubstr("add --each"));
  EXPECT_THAT(told_of([&] { read_fasta(">fab\nMKW:YYY\n>antigen\nMDEF"); }), HasSubstr("add --each"));
  std::string many;
  for (int i = 0; i < 11; ++i) many += ">p\nMKW\n";
  EXPECT_THAT(told_of([&] { read_fasta(many); }), HasSubstr("its 11 records are folded as one complex"));
}

TEST_F(FoldInput, OneOfTheCopiesCanBeChanged) {
  EXPECT_EQ(read_fasta("MKW", {{"copies", "2"}, {"mutate", "A:K2R"}}), "f_A:K2R: A=MRW B=MKW");
  EXPECT_EQ(read_fasta("MKW", {{"copies", "2"}, {"mutate", "B:K2R"}}), "f_B:K2R: A=MKW B=MRW");
  EXPECT_EQ(read_fasta("MKW", {{"copies", "2"}, {"mutate", "K2R"}}), "f_K2R: A,B=MRW");
  EXPECT_EQ(read_fasta("MKW:MKW", {{"copies", "2"}, {"mutate", "A:K2R"}}), "f_A:K2R: A=MRW B=MKW");
  EXPECT_EQ(read_fasta(">a\nMKW\n>b\nMKW", {{"copies", "a:2"}, {"range", "a:1-2"}}), "f_a:1-2: A,B=MK C=MKW");
  EXPECT_THAT(read_fasta("MKW:YYY", {{"copies", "2"}, {"range", "B:1-2"}}),
              HasSubstr("after --copies has been applied"));
  EXPECT_THAT(read_fasta("MKW", {{"copies", "2,3"}}), HasSubstr("another number of copies"));
}

TEST_F(FoldInput, OptionsCountFromTheWholeSequenceAfterASheetsRange) {
  const std::string sheet = "name,sequence,range,mutation\na,MKWAWIAKQR,3-9,K8E\n";
  EXPECT_EQ(read_sheet(sheet, {{"mutate", "W3F"}}), "a_K8E_3-9_W3F: A=FAWIAEQ");
  EXPECT_EQ(read_sheet(sheet, {{"range", "5-8"}}), "a_K8E_3-9_5-8: A=WIAE");
  EXPECT_THAT(read_sheet(sheet, {{"mutate", "K2A"}}), HasSubstr("has no residue 2"));
  EXPECT_THAT(read_sheet(sheet, {{"range", "1-8"}}), HasSubstr("write it as 3-9"));
  EXPECT_THAT(read_sheet(sheet, {{"range", "3-5"}}), HasSubstr("the mutation at 8 would be cut off"));
}

TEST_F(FoldInput, AnEditThatNamesARecordIsForTheTargetsThatHaveIt) {
  const std::string two = ">u\nMKW\n>v\nYYY";
  const fs::path prey = write("prey.fasta", ">v\nYYY");
  EXPECT_EQ(read_fasta(two, {{"each", "true"}, {"range", "u:1-2"}}), "u_1-2: A=MK | v: A=YYY");
  EXPECT_THAT(read_fasta(two, {{"each", "true"}, {"range", "x:1-2"}}), HasSubstr("has no chain 'x'"));
  EXPECT_EQ(read_fasta(">u\nMKW", {{"pairs", prey}, {"mutate", "K2R,v:Y1A"}}), "u_K2R+v_Y1A: A=MRW B=AYY");
  EXPECT_EQ(read_pairs("u,v\nv,v", {{"mutate", "u:K2R"}}), "u+v_u:K2R: A=MRW B=YYY | v+v: A,B=YYY");
  EXPECT_EQ(read_fasta(">a\nMKW\n>b\nEF", {{"pairs", prey}, {"complex", "true"}}), "f+v: A=MKW B=EF C=YYY");
  sweep = {parse_axis("mutate=wt,v:Y1A")};
  EXPECT_EQ(read_fasta(two, {{"each", "true"}}), "u: A=MKW | v: A=YYY | v_Y1A: A=AYY");
  EXPECT_EQ(read_fasta(">u\nMKW", {{"pairs", prey}}), "u+v: A=MKW B=YYY | u+v_Y1A: A=MKW B=AYY");
}

TEST_F(FoldInput, AGivenNameKeepsTheMutation) {
  EXPECT_EQ(read_fasta("MKW", {{"target", "foo"}, {"mutate", "K2R"}}), "foo_K2R: A=MRW");
  EXPECT_EQ(read_fasta("MKW", {{"target", "foo-k2r"}, {"mutate", "K2R"}}), "foo-k2r: A=MRW");
}

TEST_F(FoldInput, ASheetsNamesAndEmptyCellsAreNoMolecules) {
  write("u.fasta", ">u\nMKW");
  for (const auto& [text, outline] :
       {std::pair("sequence,fasta\nT1024,u.fasta", "T1024: A=MKW"),
        {"protein,sequence\nKRAS,MKW", "KRAS: A=MKW"},
        {"name,protein,sequence\nx,KRAS,MKW", "x: A=MKW"},
        {"name,chain,sequence\nab,H,MKW", "ab: A=MKW"},
        {"name,sequence,sequence 2,peptide,dna,smiles,copies\nx,MKW,NA,NULL,NA,NA,NA", "x: A=MKW"},
        {"name,sequence,ligand,ion\nx,MKW,Na,ccd:NA", "x: A=MKW ccd:B,C=NA"},
        {"Mutants\nname,sequence\nx,MKW", "x: A=MKW"},
        {"Sequences,,\nname,sequence,ligand\nx,MKW,ATP", "x: A=MKW ccd:B=ATP"}}) {
    EXPECT_EQ(read_sheet(text), outline);
  }
  for (const auto& [text, complaint] :
       {std::pair("name,protein,mutation\ny,TP53,", "could be a name or a peptide"),
        {"name,sequence\ny,TP53", "the number 53"},
        {"name,chain,sequence\nab,H,MKW\nab,L,YYY", "could be the chains of one complex"},
        {"protein,sequence\nMKTAYIAKQRQISFVKSHFS,MKW", "could hold names, or a chain of its own"},
        {"name,sequence,ligand\nx,MKW,NA", "write ccd:NA, or leave the cell empty"}}) {
    EXPECT_THAT(read_sheet(text), HasSubstr(complaint));
  }
  EXPECT_THAT(read_sheet("sequence\nMKW", {{"complex", "true"}}), HasSubstr("cannot join the rows"));
  for (const char* text : {"name,mutation\nu_m,K2R\nu,W3A", "name,mutation\nu,W3A\nu_m,K2R"}) {
    EXPECT_THAT(read_fasta(">u\nMKW\n>v\nYYY", {{"samples", write("m.csv", text)}}),
                HasSubstr("no sequence is called 'u_m'"));
  }
}

TEST_F(FoldInput, ASheetsNumberedColumnsBelongTogether) {
  for (const auto& [text, outline] :
       {std::pair("sequence 1,copies 1,sequence 2,copies 2\nMKW,2,YYY,3", "line 2: A,B=MKW C,D,E=YYY"),
        {"sequence,copies,sequence 2,copies 2\nMKW,2,YYY,", "line 2: A,B=MKW C=YYY"},
        {"sequence,copies,sequence,copies\nMKW,,YYY,2", "line 2: A=MKW B,C=YYY"},
        {"sequence 1,range 1,sequence 2,range 2\nMKW,1-2,YEF,2-3", "line 2_1:1-2_2:2-3: A=MK B=EF"},
        {"sequence 1,sequence 2,mutation 2\nMKW,MKW,K2R", "line 2_2:K2R: A=MKW B=MRW"},
        {"sequence,mutation 1,mutation 2\nMKW,K2R,W3A", "line 2_K2R_W3A: A=MRA"}}) {
    EXPECT_EQ(read_sheet(text), outline);
  }
  EXPECT_THAT(read_sheet("sequence 1,sequence 2,mutation 2\nMKW,YYY,K2R"), HasSubstr("is Y, not K"));
  EXPECT_THAT(read_sheet("sequence,ligand 1,copies 1\nMKW,MG,2"), HasSubstr("not clear which sequence"));
  const Target target = targets_of({write("s.csv", "sequence 1,sequence 2,msa 2\nMKW,YYY,none")}).at(0);
  EXPECT_FALSE(target.entities.at(0).is_single_sequence);
  EXPECT_TRUE(target.entities.at(1).is_single_sequence);
}

TEST_F(FoldInput, APairListsHeaderSaysWhichColumnsAreCopies) {
  for (const auto& [text, name] : {std::pair("Protein A,Protein B,score\nu,v,3", "u+v:"),
                                   {"Protein A,Protein B,remarks\nu,v,weak", "u+v:"},
                                   {"bait,prey,spectral_count\nu,v,14", "u+v:"},
                                   {"bait,prey,number of replicates\nu,v,3", "u+v:"},
                                   {",bait,prey\n0,u,v", "u+v:"},
                                   {"bait,prey,prey_copies\nu,v,2", "u+vx2:"},
                                   {"bait,prey,bait_n,prey_n\nu,v,2,3", "ux2+vx3:"},
                                   {"Protein A,Protein B,copies B,copies A\nu,v,3,2", "ux2+vx3:"},
                                   {"bait,bait copies,prey,prey copies\nu,2,v,3", "ux2+vx3:"},
                                   {"bait,prey\nu,v,2,3", "ux2+vx3:"}}) {
    EXPECT_THAT(read_pairs(text), testing::StartsWith(name)) << text;
  }
  EXPECT_THAT(read_pairs("bait,prey,count\nu,v,3"), HasSubstr("not clear what the column 'count' counts"));
  EXPECT_THAT(told_of([&] { read_pairs("bait,prey,ligand\nu,v,ATP"); }), HasSubstr("not used: ligand"));
}

TEST_F(FoldInput, NoPartOfAJobIsLostWithoutAWord) {
  const auto job = [&](const std::string& of_chain, const std::string& of_job = "") {
    return read(write("j.json", R"([{"sequences": [{"proteinChain": {"sequence": "MKW")" + of_chain + "}}]" +
                                    of_job + "}]"));
  };
  EXPECT_THAT(job("", R"(, "covalent_bonds": [{"entity1": "1"}])"),
              HasSubstr("cannot take 'covalent_bonds'"));
  EXPECT_THAT(job(R"(, "copies": 2)"), HasSubstr("cannot take 'copies'"));
  EXPECT_THAT(told_of([&] { EXPECT_EQ(job(R"(, "maxTemplateDate": "2024-05-08")"), "j: A=MKW"); }),
              HasSubstr("--max-template-date"));
  EXPECT_THAT(told_of([&] { job(R"(, "useStructureTemplate": false)"); }), HasSubstr("--templates none"));
  const fs::path seeded = write("o.json", R"({"seeds": [1], "queries": {"q": {"chains": [
      {"molecule_type": "protein", "chain_ids": "A", "sequence": "MKW"}]}}})");
  EXPECT_THAT(told_of([&] { read(seeded); }), HasSubstr("'seeds' beside the queries is not used"));
}

TEST_F(FoldInput, BoltzsFastaMayNameItsCsvAlignment) {
  const fs::path table = write("m.csv", "key,sequence\n-1,MKW\n");
  const Target target = targets_of({write("f.fasta", ">A|protein|m.csv\nMKW\n>L|ccd\nATP")}).at(0);
  EXPECT_EQ(outline_of(target), "f: A=MKW ccd:L=ATP");
  EXPECT_EQ(target.own_engine, "boltz");
  EXPECT_THAT(target.own_input, HasSubstr(table.string()));
}

TEST_F(FoldInput, AnAlignmentsLinesMayEndInCarriageReturns) {
  EXPECT_EQ(read(write("c.a3m", "#3,2\t2,1\r>q\rMKWYY\r>h\rMK-YY\r")), "c: A,B=MKW C=YY");
}

TEST_F(FoldInput, BatchesHaveOneShapeAndSimilarLengths) {
  std::string preys = ">self\nMKW\n";
  for (const int length : {9, 2000, 5, 7, 8}) {
    preys += ">p" + std::to_string(length) + "\n" + std::string(static_cast<std::size_t>(length), 'W') + "\n";
  }
  Request request;
  give_targets(targets_of({write("bait.fasta", ">bait\nMKW:YYY")}, {{"pairs", write("preys.fasta", preys)}}),
               3, request);
  const Axis& batches = request.sweep.at(0);
  EXPECT_THAT(batches.values, ElementsAre("bait+p5 and 2 more", "bait+p9", "bait+p2000", "bait+self"));
  EXPECT_EQ(partners_of(batches.targets.front().front()), "A,B:C");
  EXPECT_EQ(partners_of(batches.targets.back().front()), "A,C:B")
      << "the prey is a copy of the bait's first chain";

  const Request stored = Json(request).get<Request>();
  EXPECT_EQ(Json(stored), Json(request));
  EXPECT_EQ(stored.sweep.at(0).targets.at(0).at(1).job, "bait-p7");
  EXPECT_EQ(outline_of(Json::parse(R"({"item": "MKW:YY:MKW"})").get<Request>().targets.at(0)),
            ": A,C=MKW B=YY");
}

}  // namespace
}  // namespace molrun
