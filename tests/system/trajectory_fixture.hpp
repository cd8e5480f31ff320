// Running molrun analyze trajectory and the gmx tools on the same files, and comparing their tables.
#pragma once

#include "system/fixture.hpp"

namespace molrun {

// The numbers of an xvg file.
using Rows = std::vector<std::vector<double>>;

// It starts with lysozyme.
class Trajectory : public SystemTest {
 protected:
  void SetUp() override {
    NEED_SAMPLES();
    NEED(is_installed("gmx_d"), "GROMACS in double precision");
    env["GMX_MAXBACKUP"] = "-1";
    env["OMP_NUM_THREADS"] = env["OPENBLAS_NUM_THREADS"] = "1";  // several crawl on a busy machine
    use("lysozyme/md.tpr", "lysozyme/frames.xtc");
  }

  void use(const std::string& topology_name, const std::string& trajectory_name) {
    topology = sample("gromacs") / topology_name;
    trajectory = sample("gromacs") / trajectory_name;
  }

  Output analyze(const Strings& more = {}, const std::string& out = "out") {
    Strings args{"analyze", "trajectory", "-s", topology, "--out", out};
    if (!is_one_of("-f", more)) append(args, {"-f", trajectory});
    append(args, more);
    return molrun(args);
  }

  // In single precision, gmx's own sums over a whole system are off by up to 0.001 nm.
  void gmx(const std::string& tool, const std::string& groups, const std::string& program = "gmx_d") {
    const std::string line = "echo " + groups + " | " + program + " " + tool + " -s " +
                             shell_quote(topology) + " -f " + shell_quote(trajectory);
    ASSERT_TRUE(exits(0, capture(command({"sh", "-c", line}))));
  }

  Rows rows_of(const std::string& file) {
    Rows rows;
    for_each_line(path() / file, [&](std::string_view line) {
      if (line.starts_with('#') || line.starts_with('@')) return;
      rows.emplace_back();
      for (const std::string& word : words(line)) rows.back().push_back(parse_number(word).value());
    });
    return rows;
  }

  // Without the first column unless `from` is 0. RDFs are printed with three decimals.
  void expect_same(const std::string& ours, const std::string& theirs, double tolerance = 1e-4,
                   double share = 0, std::size_t from = 0) {
    const Rows a = rows_of(ours);
    const Rows b = rows_of(theirs);
    ASSERT_EQ(a.size(), b.size()) << ours;
    ASSERT_FALSE(a.empty());
    for (std::size_t i = 0; i < a.size(); ++i) {
      ASSERT_EQ(a[i].size(), b[i].size());
      for (std::size_t k = from; k < a[i].size(); ++k) {
        ASSERT_NEAR(a[i][k], b[i][k], k == 0 ? 1e-3 : tolerance + share * b[i][k]) << ours << ", row " << i;
      }
    }
  }

  void expect_same_files(const std::string& a, const std::string& b) {
    for (const fs::path& file : fs::directory_iterator(path() / a)) {
      if (file.extension() != ".html") {
        EXPECT_TRUE(read_file(file) == read(b / file.filename())) << file;
      }
    }
  }

  std::string topology;
  std::string trajectory;
};

}  // namespace molrun
