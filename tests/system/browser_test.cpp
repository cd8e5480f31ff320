// Each kind of report in a real browser, wide and narrow.
#include <fmt/core.h>

#include "report/html.hpp"
#include "report/views.hpp"
#include "system/browser_fixture.hpp"

namespace molrun {
namespace {

class Browser : public SystemTest, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override { NEED_BROWSER(); }

  Json look(const fs::path& page, const std::string& script) {
    return look_at(*this, page, script, GetParam());
  }

  const std::string hostile = "</script><img src=x onerror=document.title='taken'>";
};
INSTANTIATE_TEST_SUITE_P(AtWidth, Browser, testing::Values(1200, phone_width),
                         testing::PrintToStringParamName());

TEST_P(Browser, ShowsThePlotsSortsATableAndRunsNoneOfTheUsersText) {
  write("e.xvg", "@ s0 legend \"" + hostile + "\"\n@ s1 legend \"Density\"\n0 9 1000\n1 11 1010\n");
  ASSERT_TRUE(exits(0, molrun({"analyze", "energy", "e.xvg", "--out", "out"})));
  const Json page = look("out/report.html", R"js($$("th")[1].click();
    return { means: $$("td:nth-child(2)").map((cell) => cell.textContent),
             shown: $$("img").filter((image) => image.naturalWidth > 0).length };)js");
  EXPECT_EQ(page["title"], "e.xvg · molrun");
  EXPECT_EQ(page["means"], Json({"1005", "10"}));
  EXPECT_EQ(page["shown"], 2);
}

// The reference is the model itself, turned and moved, so it has to come to lie on the model.
TEST_P(Browser, LinksAPredictionsPaePlotToItsModelAndLaysTheReferenceOverIt) {
  NEED_3D();
  NEED_SAMPLES();
  const fs::path job = sample("alphafold/colabfold_afanalysis");
  std::string moved;
  for (std::string line : split(read_file(matching_paths(job / "*_relaxed_rank_001_*.pdb").at(0)), '\n')) {
    if (line.starts_with("ATOM")) {
      line.replace(
          30, 16,
          fmt::format("{:8.3f}{:8.3f}", 50 - std::stod(line.substr(38, 8)), std::stod(line.substr(30, 8))));
    }
    moved += line + "\n";
  }
  write("known.pdb", moved);
  ASSERT_TRUE(exits(0, molrun({"analyze", "fold", job, "--reference", "known.pdb", "--out", "out"})));
  const Json page = look("out/report.html", R"js(
    const { model, firstChild } = $(".view"), { residues, reference } = JSON.parse(firstChild.textContent);
    const anchors = model.selectedAtoms({ atom: "CA" }), colourOf = (atom) => atom.style.cartoon.colorfunc(atom);
    const before = anchors.map(colourOf);
    fire($(".pae canvas"), "pointerdown", 0, 0.98);
    fire($(".pae canvas"), "pointerup", 0.2, 1);
    const after = anchors.map(colourOf), picked = $(".picked").textContent;
    anchors[2].callback(anchors[2]);
    return { topics: $$(".finding b").map((topic) => topic.textContent), picked, clicked: $(".picked").textContent,
             misplaced: anchors.filter((atom, i) => atom.residueIndex !== i).length,
             miscoloured: residues.filter(({ plddt }, i) => (plddt >= 70) !== ["#0053d6", "#65cbf3"].includes(before[i])).length,
             after: [after[0], after[after.length >> 1], after.at(-1)],
             off: Math.max(...reference.flat().map((point, i) => Math.hypot(...point.map((x, k) => x - residues[i].at[k])))) };)js");
  EXPECT_EQ(page["topics"], Json({"Chain A.", "Chain B.", "Interface A–B.", "Reference.", "Alignment."}));
  EXPECT_EQ(page["misplaced"], 0);
  EXPECT_EQ(page["miscoloured"], 0);
  EXPECT_EQ(page["after"], Json({"#cc2f8a", "#e3e6ea", "#009e73"}));
  EXPECT_THAT(page["picked"], testing::ContainsRegex("^A [A-Z]+ 1 to A .*\\. B .* to B "));
  EXPECT_THAT(page["clicked"], testing::ContainsRegex("^A [A-Z]+ 3: pLDDT"));
  EXPECT_LT(page["off"], 0.01);
}

TEST_P(Browser, RanksSeveralJobsAndLinksEachToAPageOfItsOwn) {
  NEED_3D();
  NEED_SAMPLES();
  fs::copy(sample("alphafold/af2_hetero_alphapulldown"), path() / "<b> #1", fs::copy_options::recursive);
  ASSERT_TRUE(
      exits(0, molrun({"analyze", "fold", "<b> #1", sample("alphafold/boltz_afanalysis"), "--out", "out"})));
  const Json page = look("out/report.html", R"js(
    return { links: Object.fromEntries($$(".screen a").map((link) => [link.textContent, decodeURIComponent(link.pathname)])) };)js");
  ASSERT_EQ(page["links"].size(), 2U);
  ASSERT_TRUE(page["links"].contains("<b> #1"));
  for (const std::string file : page["links"]) {
    const Json hit = look(file, R"js(const { model, firstChild } = $(".view");
      return { unmatched: JSON.parse(firstChild.textContent).residues.length -
                          new Set(model.selectedAtoms({}).flatMap((atom) => atom.residueIndex ?? [])).size };)js");
    EXPECT_EQ(hit["unmatched"], 0) << file;
  }
}

TEST_P(Browser, SortsAndFiltersTenThousandPairsButDrawsOnlyAHundredRows) {
  report::Screen screen{.columns = {"ipSAE", "pLDDT"}};
  for (int i = 0; i < 10'000; ++i) {
    const double ipsae = (10'000 - i) / 10'000.0;
    screen.entries.push_back({fmt::format("bait{}+prey{}", i / 100, i % 100),
                              ipsae,
                              ipsae,
                              80,
                              "jobs/a.html",
                              {to_text(ipsae), std::to_string(i % 97)}});
  }
  screen.entries[5].name = "bait0+" + hostile;
  screen.entries[5].link = "javascript:alert(1)";
  write("page.html", render_html({.title = "screen",
                                  .sections = {{.title = "Ranking", .view = screen_view_file}},
                                  .files = {{screen_view_file, screen_view(screen)}}}));
  const Json page = look("page.html", R"js(
    const type = (field, text) => Object.assign(field, { value: text }).dispatchEvent(new Event("input"));
    const state = () => [$(".count").textContent, $$("tbody tr").length, $("tbody tr").cells[1].textContent].join();
    const states = [state()], protocols = [...new Set($$("tbody a").map((link) => link.protocol))];
    fire($(".heat-map"), "pointermove", 0.995, 0.995);
    type($("[type=number]"), "0.9946"), states.push(state());
    type($("[type=number]"), "0"), type($("[type=search]"), "BAIT99 prey1"), states.push(state());
    type($("[type=search]"), ""), $$("thead th")[4].click(), states.push(state());
    $(".view > button").click(), states.push(state());
    return { states, protocols, hovered: $(".readout").textContent };)js");
  EXPECT_EQ(page["title"], "screen · molrun");
  EXPECT_EQ(page["states"], Json({"10000 of 10000,100,bait0+prey0", "55 of 10000,55,bait0+prey0",
                                  "11 of 10000,11,bait99+prey1", "10000 of 10000,100,bait0+prey96",
                                  "10000 of 10000,200,bait0+prey96"}));
  EXPECT_EQ(page["protocols"], Json({"file:"}));
  EXPECT_THAT(page["hovered"], testing::StartsWith("bait99+prey99: 10000 of 10000"));
}

TEST_P(Browser, PlaysAFilmOfAProteinWithItsLigand) {
  NEED_3D();
  NEED_SAMPLES();
  const fs::path folder = sample("gromacs/complex-streamd");
  ASSERT_TRUE(
      exits(0, molrun({"analyze", "trajectory", "-s", folder / "md_out.tpr", "-f", folder / "md_out.xtc",
                       "--film", "--rmsd", "--ligand", "resname UNL", "--out", "out"})));
  const Json page = look("out/report.html", R"js(
    const atoms = $(".view").model.selectedAtoms({}), places = () => atoms.map(({ x, y, z }) => [x, y, z]), first = places();
    const slider = $("[type=range]");
    Object.assign(slider, { value: slider.max }).dispatchEvent(new Event("input"));
    const moves = places().map((place, i) => Math.hypot(...place.map((x, k) => x - first[i][k])));
    return { topics: $$(".finding b").map((topic) => topic.textContent), mean_move: moves.reduce((a, b) => a + b) / moves.length,
             ligands: [...new Set(atoms.filter(({ style }) => style.sphere).map(({ resn }) => resn))] };)js");
  EXPECT_EQ(page["topics"], Json({"Settling.", "Ligand UNL."}));
  EXPECT_EQ(page["ligands"], Json({"UNL"}));
  EXPECT_THAT(page["mean_move"].get<double>(), AllOf(testing::Gt(0.3), testing::Lt(3)))
      << "in Å: it moves, and is whole and fitted";
}

TEST_P(Browser, PlotsEachMetricOfASweepOrAComparisonAndBreaksNoNumber) {
  recipe(R"(params: {n: {type: int}, label: {default: a}}
steps:
  - name: a
    run: [awk, -v, "n={{n}}", 'BEGIN { printf "third %.17g\nsmall %.17g\nsame 1\n", n / 3, -n / 7e9 }']
    metrics: {third: {pattern: 'third (.+)'}, small: {pattern: 'small (.+)'}, same: {pattern: 'same (.+)'}})");
  ASSERT_TRUE(exits(0, run({"--sweep", "n=1,2,4", "--label", hostile})));
  ASSERT_TRUE(exits(0, molrun({"report", "out/points/0", "out/points/2", "--out", "both.html"})));
  for (const char* file : {"out/report.html", "both.html"}) {
    const Json page = look(file, R"js(
      const numbers = $$("td").filter((cell) => cell.textContent && !isNaN(cell.textContent));
      const lines = (cell) => { const range = new Range(); range.selectNodeContents(cell); return new Set([...range.getClientRects()].map(({ top }) => top)).size; };
      return { plots: $$("img").filter((image) => image.naturalWidth > 0).map(({ alt }) => alt),
               numbers: numbers.map((cell) => cell.textContent), broken: numbers.filter((cell) => lines(cell) > 1).length };)js");
    EXPECT_EQ(page["plots"], Json({"small", "third"})) << file;
    EXPECT_THAT(page["numbers"].get<Strings>(), AllOf(Contains("0.333333"), Contains("-1.42857e-10")))
        << file;
    EXPECT_EQ(page["broken"], 0);
    EXPECT_NE(page["title"], "taken");
  }
  EXPECT_THAT(read("out/sweep.csv"), HasSubstr("0.3333333333333333"));
}

}  // namespace
}  // namespace molrun
