// Handing in, the class's file, and the store that a class shares.
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "system/class_fixture.hpp"

namespace molrun {
namespace {

TEST_F(Class, TheInstructorSeesWhoIsDoneAndWhoIsStuckAndStudentsSeeNoOthersWork) {
  become(student_a);
  const mode_t usual = ::umask(077);
  const Output output = molrun({"run", "count"});
  ::umask(usual);
  EXPECT_THAT(output.out, HasSubstr("3 in a b c"));
  const Output refusal = molrun({"run", "gromacs-bench"});
  EXPECT_TRUE(exits(2, refusal));
  EXPECT_THAT(refusal.err, HasSubstr("bio301 does not use the recipe gromacs-bench"));
  EXPECT_THAT(molrun({"list"}).out, Not(HasSubstr("gromacs")));

  become(student_b);
  EXPECT_TRUE(exits(1, molrun({"run", "count", "--words", "<b>fail</b>"})));
  const fs::path others = matching_paths(path() / "course/hand-in/student01/*.html").at(0);
  EXPECT_NE(as_user({"cat", others}).exit_code, 0);
  EXPECT_NE(molrun({"report", "course/hand-in"}).exit_code, 0);

  become(instructor);
  EXPECT_TRUE(exits(0, as_user({"cat", others})));
  EXPECT_THAT(molrun({"report", "course/hand-in"}).out,
              AllOf(HasSubstr("1 of 3 students handed in"),
                    testing::ContainsRegex("1 +student02 +step 'count' failed"),
                    testing::ContainsRegex("student03 +not started")));
  EXPECT_THAT(read("course/hand-in/_class.csv"),
              testing::ContainsRegex("student01,count,succeeded,1,.*,3 in a b c,3\n"));
  EXPECT_THAT(read("course/hand-in/_class.html"),
              testing::ContainsRegex("<a href=\"./student01/" + others.stem().string() +
                                     "[^>]*html\">student01</a>"));
  write("grades.csv", "kept");
  EXPECT_THAT(molrun({"report", "course/hand-in", "--out", "grades.html"}).err, HasSubstr("would overwrite"));
  become(student_b);
  for (const char* file : {"course/hand-in/_class.html", "course/hand-in/_class.csv"}) {
    EXPECT_NE(as_user({"cat", file}).exit_code, 0);
  }
}

TEST_F(Class, TheReportHasEachPointOfASweepAndALaterRunThatFailedOrDied) {
  become(student_a);
  EXPECT_THAT(molrun({"run", "count", "--sweep", "words=a,a b"}).out, HasSubstr("Handed in:"));
  ASSERT_TRUE(exits(1, molrun({"run", "count", "--words", "I fail here"})));
  become(student_b);
  Process process = start({"run", "count", "--words", "wait", "--out", "out"});
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  process.signal(SIGKILL);
  process.wait();
  become(instructor);
  write_link(path() / "linked", path() / "course/hand-in");
  EXPECT_THAT(
      molrun({"report", "linked/"}).out,
      AllOf(HasSubstr("1 of 3 students handed in"), testing::ContainsRegex("student01 +with words=a b +2\n"),
            HasSubstr("exit code 1: I fail here"),
            testing::ContainsRegex("student02 +stuck .* interrupted")));
}

TEST_F(Class, MistakesInItsFileAreToldToTheInstructor) {
  const auto refusal_of = [&](const std::string& lines) {
    env["MOLRUN_CLASS"] = write("course/draft.yaml", "format: 1\nname: draft\nruntime: host\n" + lines);
    EXPECT_EQ(::chown(env["MOLRUN_CLASS"].c_str(), instructor, instructor), 0);
    return molrun({"prepare", "count"}).err;
  };
  EXPECT_THAT(refusal_of("recipes: [count, gromacs-bnch]"), HasSubstr("did you mean 'gromacs-bench'?"));
  EXPECT_THAT(refusal_of("defaults: {gromacs-md: {length: 100ps}}"),
              HasSubstr("draft.yaml: length of gromacs-md: '100ps'"));
  EXPECT_THAT(refusal_of("defaults: {count: {gpus: all}}"),
              HasSubstr("gpus of count: 'all' is not a whole number"));
  EXPECT_THAT(refusal_of("limits: {time: 2 hours}"), HasSubstr("write it as 30m, 2h"));
  EXPECT_THAT(refusal_of("limits: {memory: 8}"), HasSubstr("write it as 500M or 8G"));
  EXPECT_THAT(refusal_of("limits: {cpus: 0}"), HasSubstr("a whole number from 1"));
  env["MOLRUN_CLASS"] = write("course/roots.yaml", "format: 1\nname: a\nruntime: host\nhand_in: other");
  EXPECT_THAT(molrun({"prepare", "count"}).err, HasSubstr("roots.yaml belongs to root"));
}

TEST_F(Class, ItsGpuLimitAppliesToExecAndAnalyze) {
  use_gpus(1);
  env["MOLRUN_CLASS"] = write("course/cpu.yaml", "format: 1\nname: cpu\nruntime: host\nlimits: {gpus: 0}");
  write("a.a3m", ">q\nACD\n");
  become(student_a);
  for (const char* line : {"exec debian --gpus 1 -- true", "analyze msa a.a3m --device hip"}) {
    EXPECT_THAT(molrun(words(line)).err, HasSubstr("cpu allows each student 0 GPUs")) << line;
  }
}

TEST_F(Class, AStudentHasOneGpuAtATimeAndForALimitedTime) {
  use_gpus(3);
  become(student_a);
  EXPECT_THAT(molrun({"run", "count", "--gpus", "2"}).err, HasSubstr("bio301 allows each student 1 GPU"));
  write(env["HOME"] + "/config.yaml", "format: 1\nslurm: {time: 4h}");
  ASSERT_EQ(::chown(env["HOME"].c_str(), student_a, student_a), 0);
  EXPECT_THAT(molrun({"run", "count", "--help"}).out, HasSubstr("[a b c]"));
  EXPECT_THAT(molrun({"plan", "count", "--site", "aac-mi355x", "--script"}).out, HasSubstr("--time=1\n"));
  EXPECT_THAT(molrun({"plan", "count", "--site", "aac-mi355x", "--time", "2h"}).err,
              HasSubstr("allows a job 1 minute"));
  Process process = start({"run", "count", "--gpus", "1", "--words", "wait", "--out", "out"});
  ASSERT_TRUE(wait_for_file(process, "out/started"));
  EXPECT_THAT(molrun({"run", "count", "--gpus", "1"}).err,
              AllOf(HasSubstr("that would be 2"), HasSubstr("molrun cancel count-")));
  // The limit is for a whole sweep, though each of its points would keep to it.
  env["MOLRUN_CLASS"] =
      write("course/naps.yaml", "format: 1\nname: naps\nruntime: host\nlimits: {gpus: 1, time: 1m}");
  recipe("params: {n: {type: int}}\nsteps: [{name: a, run: [sleep, '{{n}}']}]");
  Process sweep = start({"run", "r.yaml", "--sweep", "n=20,55", "--out", "sweep"});
  env["MOLRUN_CLASS"] = path() / "course/class.yaml";
  become(instructor);
  std::string report;  // a live run hands in with some delay
  while (!contains(report, "in step count") && !process.poll()) {
    report = molrun({"report", "course/hand-in"}).out;
  }
  EXPECT_THAT(report, testing::ContainsRegex("working .* in step count"));
  EXPECT_EQ(process.wait(), 1);
  EXPECT_THAT(molrun({"report", "course/hand-in"}).out, HasSubstr("allows a run 1 minute at a time"));
  EXPECT_EQ(sweep.wait(), 1);
  EXPECT_THAT(status("sweep").points, ElementsAre(testing::Field(&PointRecord::status, Status::succeeded),
                                                  testing::Field(&PointRecord::reason, "timeout")));
}

// The instructor is root here, who has the image already. The students' search programs can only fail.
TEST_F(Class, StudentsWhoFoldWhatWasPreparedSearchNothingAndShareOneImage) {
  NEED(is_installed("apptainer"), "Apptainer");
  const std::string peptide = "MLSDEDFKAVFGMTRSAFANLPLWKQQNLKKEKGLF";
  write("one.fasta", peptide);
  fs::copy(source_folder() / "tests/alphafold/containers", path() / "course/containers",
           fs::copy_options::recursive);
  Sandbox root;
  root.env["MOLRUN_CLASS"] = env["MOLRUN_CLASS"] = write(
      "course/fold.yaml",
      "format: 1\nname: fold\nimages: {alphafold: stand-in}\nstore: " + (path() / "shared").string() +
          "\ndefaults: {alphafold: {gpus: 0, db_preset: reduced_dbs, databases: " + (path() / "db").string() +
          "}}");
  ASSERT_TRUE(exits(0, root.molrun({"exec", "stand-in", "--bind", path(), "--", "python3",
                                    "/app/alphafold/make_databases.py", path() / "db", "new", peptide})));
  ASSERT_TRUE(exits(0, root.molrun({"prepare", "alphafold", path() / "one.fasta"})));
  ASSERT_TRUE(exits(0, root.molrun({"prepare", "count", "--runtime", "apptainer", "--image", "debian"})));
  fs::create_directory(path() / "bin");
  for (const std::string& program : words("jackhmmer hhblits hhsearch hmmsearch hmmbuild kalign")) {
    fs::create_symlink("/bin/false", path() / "bin" / program);
  }
  for (const unsigned student : {student_a, student_b}) {
    become(student);
    const Output output = molrun({"run", "alphafold", "one.fasta", "--until", "search", "--json", "--runtime",
                                  "host", "--env", "PATH=" + (path() / "bin:/usr/bin").string(), "--program",
                                  path() / "course/containers/stand-in/run_alphafold.py"});
    ASSERT_TRUE(exits(0, output));
    EXPECT_THAT(output.out, HasSubstr("\"searched\": 0"));
    EXPECT_THAT(molrun({"plan", "count", "--runtime", "apptainer", "--image", "debian"}).out,
                AllOf(HasSubstr((path() / "shared/root/images/").string()), Not(HasSubstr("unless image"))));
  }
}

TEST_F(Class, StudentsWithRootlessPodmanStartTheInstructorsCopyOfAnImage) {
  NEED(is_installed("podman") && is_installed("fuse-overlayfs"), "Podman and fuse-overlayfs");
  const fs::path fuse = path() / "fuse";
  ASSERT_EQ(::mknod(fuse.c_str(), S_IFCHR, ::makedev(10, 229)), 0);
  fs::permissions(fuse, fs::perms{0666});  // as udev would make it
  replace("/dev/fuse", fuse);
  write("course/containers/lab/image.yaml",
        "format: 1\nname: lab\ncontainerfile: Containerfile\nbase: debian");
  write("course/containers/lab/Containerfile",
        "ARG BASE\nFROM $BASE\nENV WHO=all\nRUN rm /etc/issue; echo kept > /etc/own; chown 7 /etc/own; chmod "
        "600 /etc/own");
  const Strings options{"--runtime", "podman", "--image", "lab"};
  const auto with_options = [&](Strings args) {
    append(args, options);
    return molrun(args);
  };
  log_in(instructor);
  ASSERT_TRUE(exits(0, with_options({"prepare", "count"})));
  EXPECT_EQ(
      capture(command({"find", "course/store", "-type", "b,c", "-o", "-type", "f", "-perm", "/6022"})).out,
      "");

  for (const unsigned student : {student_a, student_b}) {
    log_in(student);
    EXPECT_THAT(with_options({"plan", "count"}).out,
                AllOf(HasSubstr("without a copy"), Not(HasSubstr("unless image"))));
    const Output output = with_options({"run", "count"});
    EXPECT_THAT(output.out, HasSubstr("3 in a b c")) << output.err;
    EXPECT_EQ(molrun({"exec", "lab", "--runtime", "podman", "--", "sh", "-c",
                      "echo $WHO >> /etc/own; cat /etc/own /etc/issue"})
                  .out,
              "kept\nall\n");
    EXPECT_LT(bytes_in(env["HOME"]), 2'000'000);
  }

  fs::permissions(fuse, fs::perms{0600});
  EXPECT_THAT(with_options({"run", "count"}).err, HasSubstr("loading image lab"));
  log_in(instructor);
  EXPECT_THAT(molrun({"report", "course/hand-in"}).out, HasSubstr("2 of 3 students handed in"));
  EXPECT_TRUE(exits(0, molrun({"remove", "image", "lab", "--runtime", "podman"})));
  EXPECT_TRUE(fs::is_empty(path() / "course/store/teacher/images"));
}

using Pausing = SystemTest;

TEST_F(Pausing, ARunStopsAfterAStepAndResumesAlsoOnSlurm) {
  recipe(
      "gpus: 1\nsteps: [{name: a, gpus: 0, run: ['true']}, {name: b, gpus: 0, run: ['true']}, {name: c, run: "
      "['true']}]");
  EXPECT_THAT(run({"--gpus", "0", "--until", "d"}).err, HasSubstr("--until: there is no step 'd'"));
  const auto go_through = [&](const Strings& options) {
    Strings first_part = options;
    append(first_part, {"--until", "a"});
    EXPECT_THAT(run(first_part).out, AllOf(HasSubstr("r: paused"), HasSubstr("molrun resume")));
    EXPECT_EQ(step_statuses(), "a:succeeded b:skipped c:skipped");
    EXPECT_THAT(molrun({"report", "out"}).out, testing::ContainsRegex("b +not run"));
    EXPECT_TRUE(exits(0, molrun({"resume", "out", "--until", "b"})));
    EXPECT_EQ(step_statuses(), "a:succeeded b:succeeded c:skipped");
    EXPECT_THAT(molrun({"resume", "out", "--until", "a"}).err, HasSubstr("already past step 'a'"));
    EXPECT_TRUE(exits(0, molrun({"resume", "out"})));
    EXPECT_EQ(status().status, Status::succeeded);
    EXPECT_EQ(status().steps.front().attempt, 1);
    remove_tree(path() / "out");
  };
  go_through({"--gpus", "0"});
  EXPECT_THAT(run({"--gpus", "0", "--until", "a", "--sweep", "cpus=1,1"}).out,
              HasSubstr("2 points: 2 paused"));
  remove_tree(path() / "out");
  use_cluster();
  if (!cannot_go_on()) go_through({"--site", "slurm"});
}

}  // namespace
}  // namespace molrun
