// Datasets, from shared storage and from a server that cannot be relied on.
#include <fcntl.h>

#include "helpers/server.hpp"
#include "support/hash.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

class Datasets : public SystemTest {
 protected:
  void SetUp() override {
    NEED(is_installed("python3") && is_installed("curl"), "python3 and curl");
    server.emplace(*this);
    for (int line = 0; line < 5000; ++line) content += sha256(std::to_string(line)) + "\n";
    write("source/db/table", content);
    pack("data.zip", "import shutil; shutil.make_archive('data', 'zip', 'source')");
    recipe(R"(params: {data: {type: directory, default: db}}
steps: [{name: a, run: [cp, "{{data}}/db/table", .]}])");
  }

  void pack(const std::string& name, const std::string& python) {
    ASSERT_TRUE(exits(0, capture(command({"python3", "-c", python}))));
    archive_ = name;
  }

  Output prepare(const std::string& manner) {
    write("home/datasets/db.yaml", "format: 1\nname: db\nfiles: [db/table]\nlook_in: [lab/releases]\nurl: " +
                                       server->url(manner, archive_) + "\nsha256: " + sha256(read(archive_)));
    return molrun({"prepare", "r.yaml", "--runtime", "host"});
  }

  void expect_usable() {
    ASSERT_TRUE(exits(0, run()));
    EXPECT_EQ(read("out/table"), content);
  }

  std::string content;
  std::optional<TestServer> server;

 private:
  std::string archive_;
};

TEST_F(Datasets, ADownloadResumesAfterEachDropAndCanBeListedAndRemoved) {
  ASSERT_TRUE(exits(0, prepare("drops")));
  EXPECT_THAT(split(server->requests(), '\n'),
              AllOf(Contains("GET drops 0").Times(1), Contains(HasSubstr("GET")).Times(testing::Ge(7))));
  expect_usable();
  EXPECT_THAT(molrun({"list", "datasets"}).out, testing::ContainsRegex("db +325 kB +/.*/home/datasets/db-"));
  EXPECT_TRUE(exits(0, molrun({"remove", "dataset", "db"})));
  EXPECT_THAT(molrun({"plan", "r.yaml"}).out, HasSubstr("dataset db is not on this machine"));
}

TEST_F(Datasets, WrongBytesAreDiscarded) {
  const Output output = prepare("wrong");
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("has the SHA-256"));
  EXPECT_THAT(matching_paths(path() / "home/datasets/*db-*"), IsEmpty());
  EXPECT_TRUE(exits(0, prepare("sound")));
}

TEST_F(Datasets, WhatAnEarlierTryLeftIsDroppedIfItCannotBeUsed) {
  for (const char* manner : {"sound", "no-ranges"}) {
    write("home/datasets/.db-" + sha256(read("data.zip")).substr(0, 8) + ".part", "not the beginning");
    EXPECT_TRUE(exits(0, prepare(manner)));
    EXPECT_TRUE(exits(0, molrun({"remove", "dataset", "db"})));
  }
}

TEST_F(Datasets, OneWithoutAChecksumIsDiscardedIfItIsDamaged) {
  write("home/datasets/db.yaml",
        "format: 1\nname: db\nfiles: [db/table]\nsha256: unknown\nurl: " + server->url("sound", "table.gz"));
  pack("table.gz",
       "import gzip; open('table.gz', 'wb').write(gzip.compress(open('source/db/table', 'rb').read()))");
  const std::string whole = read("table.gz");
  for (const std::string& damaged :
       {whole.substr(0, whole.size() / 2), std::string(whole).replace(whole.size() - 8, 4, "oops")}) {
    write("table.gz", damaged);
    EXPECT_THAT(run().err, HasSubstr("arrived damaged"));
    EXPECT_THAT(matching_paths(path() / "home/datasets/*db-*"), IsEmpty());
  }
  write("table.gz", whole);
  expect_usable();
}

TEST_F(Datasets, AHugeOneIsNotDownloadedUnasked) {
  const Output output = prepare("huge");
  EXPECT_TRUE(exits(2, output));
  EXPECT_THAT(output.err, AllOf(HasSubstr("is 11 GB"), HasSubstr("--yes")));
  EXPECT_THAT(server->requests(), Not(HasSubstr("GET")));
}

TEST_F(Datasets, AnArchiveWritesOnlyInItsOwnFolder) {
  const std::string outside = path() / "outside";
  for (const std::string& entry :
       Strings{"'../../../../../outside'", "'" + outside + "'",
               "'link'; e.type = tarfile.SYMTYPE; e.linkname = '" + path().string() + "'"}) {
    pack("data.tar.gz",
         "import tarfile\nwith tarfile.open('data.tar.gz', 'w:gz') as t:\n e = tarfile.TarInfo(); e.name = " +
             entry + "\n t.addfile(e); t.addfile(tarfile.TarInfo('link/outside'))");
    EXPECT_THAT(prepare("sound").err, testing::ContainsRegex("is not inside the dataset's folder|is a link"));
    EXPECT_FALSE(is_present(outside));
  }
}

TEST_F(Datasets, TheSitesCopyComesFirstAndIsNotRemoved) {
  write("shared/releases/db/table", content);
  env["MOLRUN_SITE"] =
      write("lab.yaml",
            "format: 1\nname: lab\nruntime: host\ndatasets: {lab: " + (path() / "shared").string() + "}");
  EXPECT_THAT(prepare("sound").out, HasSubstr("shared/releases"));
  expect_usable();
  EXPECT_EQ(server->requests(), "");
  EXPECT_THAT(molrun({"remove", "dataset", "db"}).err, HasSubstr("is not a copy of yours"));
}

TEST_F(Datasets, OfflineRefusesAnyOtherServer) {
  const Output output = molrun({"prepare", "gromacs-bench", "benchMEM", "--runtime", "host"});
  EXPECT_TRUE(exits(3, output));
  EXPECT_THAT(output.err, HasSubstr("MOLRUN_OFFLINE forbids downloading"));
}

}  // namespace
}  // namespace molrun
