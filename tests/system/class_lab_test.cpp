// A lab from its rehearsal to its marks: joining, the limits on CPUs and memory, and exact counts.
#include <fcntl.h>

#include <list>

#include "classes/hand_in.hpp"
#include "support/json.hpp"
#include "system/class_fixture.hpp"

namespace molrun {
namespace {

// Python takes so many megabytes, and keeps them until the file `done` is there.
constexpr const char* hog_recipe = R"yaml(format: 1
name: hog
gpus: 0
params: {size: {type: int}}
steps:
  - name: take
    run: [python3, -c, "import os, sys, time\ntaken = b'x' * (int(sys.argv[1]) << 20)\nopen('started', 'w')\nwhile not os.path.exists('done'): time.sleep(0.1)", "{{size}}"])yaml";

TEST_F(Class, AStudentJoinsOnceAndLeaves) {
  const fs::path file =
      write_class("recipes: [count]\nlimits: {cpus: 1, memory: 2 GB}\nstudents: student01, student02");
  become(student_a);
  EXPECT_THAT(molrun({"run", "count"}).err, HasSubstr("unknown recipe"));
  EXPECT_THAT(molrun({"join", "course"}).out,
              AllOf(HasSubstr("joined bio301 as a student"), HasSubstr("1 CPU, 2.0 GiB of memory")));
  EXPECT_THAT(molrun({"run", "count"}).out, HasSubstr("Handed in:"));
  become(student_b);
  ASSERT_TRUE(exits(0, molrun({"join", file})));
  become(instructor);
  ASSERT_TRUE(exits(0, molrun({"join", file})));
  EXPECT_THAT(molrun({"report", "course/hand-in"}).out,
              AllOf(HasSubstr("1 of 2 students handed in"),
                    testing::ContainsRegex("student02 +not started .* has joined")));

  become(student_a);
  fs::remove(file);
  EXPECT_THAT(molrun({"run", "gromacs-bench"}).err, HasSubstr("run molrun leave"));
  EXPECT_TRUE(exits(0, molrun({"leave"})));
  EXPECT_TRUE(exits(0, molrun({"plan", "gromacs-bench", "--runtime", "host"})));
}

TEST_F(Class, AStudentsRunsShareOneLimitOfCpusAndOneOfMemory) {
  NEED(read_machine().usable_cpus >= 2, "two CPUs");
  env["MOLRUN_CLASS"] = write_class("limits: {cpus: 2, memory: 300M}").string();
  env["PATH"] = "/usr/bin:/bin";
  write("course/recipes/hog.yaml", hog_recipe);
  become(student_a);
  EXPECT_THAT(molrun({"run", "count", "--sweep", "cpus=1,3"}).err,
              HasSubstr("bio301 allows each student 2 CPUs"));
  EXPECT_THAT(molrun({"plan", "count", "--site", "slurm", "--script"}).out,
              AllOf(HasSubstr("--mem=300M"), HasSubstr("--cpus-per-task=2")));
  EXPECT_THAT(molrun({"plan", "count", "--site", "slurm", "--memory", "1G"}).err,
              HasSubstr("allows each student 300 MiB"));

  Process small = start({"run", "hog", "--size", "120", "--cpus", "1", "--out", "small"});
  ASSERT_TRUE(wait_for_file(small, "small/started"));
  EXPECT_THAT(molrun({"run", "count"}).err, HasSubstr("2 CPUs at a time, and that would be 3"));
  const Output large = molrun({"run", "hog", "--size", "220", "--cpus", "1"});
  EXPECT_TRUE(exits(1, large));
  EXPECT_THAT(large.err, HasSubstr("it was stopped, since bio301 allows each student 300 MiB of memory"));
  write("small/done", "");
  EXPECT_EQ(small.wait(), 0);
}

TEST_F(Class, ResumingARunNeitherRedatesItsHandInNorTakesItAway) {
  write("course/recipes/check.yaml",
        "format: 1\nname: check\ngpus: 0\nparams: {text: {type: file}}\nsteps: [{name: a, run: [grep, good, "
        "'{{text}}']}]");
  env["MOLRUN_CLASS"] = write_class("").string();
  const auto marks = [&] {
    become(instructor);
    fs::remove(path() / "marks.csv");
    EXPECT_TRUE(exits(0, molrun({"report", "course/hand-in", "--marks", "marks.csv"})));
    become(student_a);
    return split(read("marks.csv"), '\n').at(1);
  };
  become(student_a);
  write("in.txt", "good");
  ASSERT_TRUE(exits(0, molrun({"run", "check", "--text", "in.txt", "--out", "out"})));
  const std::string first = marks();
  const std::string second = local_time(timestamp());
  ASSERT_TRUE(eventually([&] { return local_time(timestamp()) != second; }));
  ASSERT_TRUE(exits(0, molrun({"resume", "out"})));
  EXPECT_EQ(marks(), first);
  write("in.txt", "bad");
  ASSERT_TRUE(exits(1, molrun({"resume", "out"})));
  EXPECT_THAT(marks(), AllOf(testing::StartsWith("student01,,,handed in,1,1,"),
                             testing::EndsWith(first.substr(first.find(",1,1,") + 5))));
}

TEST_F(Class, OfRunsStartedAtOnceOnlyOneGetsTheCpuAndAResumeGetsTheNewLimits) {
  env["MOLRUN_CLASS"] = write_class("limits: {cpus: 1, memory: 50M}").string();
  env["PATH"] = "/usr/bin:/bin";
  write("course/recipes/hog.yaml", hog_recipe);
  become(student_a);
  ASSERT_TRUE(exits(1, molrun({"run", "hog", "--size", "100", "--out", "out"})));
  env["MOLRUN_CLASS"] = write_class("limits: {cpus: 1, memory: 1G}").string();
  write("out/done", "");
  EXPECT_TRUE(exits(0, molrun({"resume", "out"})));

  std::list<Process> runs;
  for (const char* name : {"a", "b", "c", "d"}) {
    runs.push_back(start({"run", "hog", "--size", "1", "--out", name}));
  }
  const auto refused = [&] {
    return std::ranges::count_if(runs, [](Process& run) { return run.poll() == 2; });
  };
  const auto begun = [&] { return std::ssize(matching_paths(path() / "?/run.json")); };
  ASSERT_TRUE(eventually([&] { return refused() + begun() == 4; }));
  EXPECT_EQ(begun(), 1);
  for (const fs::path& record : matching_paths(path() / "?/run.json")) {
    write(record.parent_path() / "done", "");
  }
  for (Process& run : runs) run.wait();
}

TEST_F(Class, ARehearsalRunsTheLabWithinTheLimitsAndHandsNothingIn) {
  env["MOLRUN_CLASS"] = write_class("limits: {cpus: 1}\nstudents: [a, b, c, d, e, f]").string();
  write("course/recipes/nap.yaml",
        "format: 1\nname: nap\ngpus: 0\nparams: {text: {type: file}}\nsteps: [{name: a, run: [sleep, 2]}, "
        "{name: b, needs: [], run: [sleep, 2]}]");
  write("lab/in.txt", "x");
  write(
      "lab/lab.md",
      "Do this:\r\n\r\n    $ molrun run nap --text in.txt \\\r\n      --out first\r\n    nap: succeeded\r\n");
  write("lab/notes/a.txt", "mine");
  fs::permissions(path() / "lab/notes/a.txt", fs::perms::all);
  write("lab/writes.sh",
        "grep mine notes/a.txt; echo lost > notes/a.txt; molrun run count --words fail || true\n");
  write("lab/greedy.sh", "molrun run count --cpus 2\n");
  const auto rehearse = [&](const std::string& args) {
    return as_user({"sh", "-c", "cd lab && " + launcher.back() + " rehearse " + args});
  };
  become(instructor);
  for (int time = 0; time < 2; ++time) {
    const Output output = rehearse("lab.md --cpus 2 --json");
    ASSERT_TRUE(exits(0, output));
    const Json json = Json::parse(output.out);
    EXPECT_EQ(json["students"], 6);
    EXPECT_EQ(json["runs"], 1);
    EXPECT_GE(json["student_seconds"], 2);
    EXPECT_NEAR(json["class_seconds"].get<double>(), 3 * json["student_seconds"].get<double>(), 1e-6);
  }
  EXPECT_THAT(rehearse("greedy.sh").err,
              AllOf(HasSubstr("allows each student 1 CPU"), HasSubstr("as it would for the students")));
  EXPECT_THAT(rehearse("writes.sh").err, HasSubstr("has failed, and would for the students"));
  EXPECT_EQ(read("lab/notes/a.txt"), "mine");
  EXPECT_THAT(rehearse("-- molrun run count").out,
              HasSubstr("6 students who start together will take about"));
  EXPECT_THAT(molrun({"report", "course/hand-in"}).out, HasSubstr("0 of 6 students handed in"));
  become(student_a);
  EXPECT_THAT(rehearse("lab.md").err, HasSubstr("only the instructor"));
}

// Of 31 on the list, one stays away. The others time GROMACS at once, on the machine's own CPUs; then three
// ask for too many CPUs, two take too much memory, and five do another recipe twice.
TEST_F(Class, ThirtyStudentsDoALabAtOnceAndAreCountedExactly) {
  NEED(is_installed("gmx"), "GROMACS");
  Strings roster;
  for (int number = 1; number <= 31; ++number) roster.push_back(fmt::format("student{:02}", number));
  const fs::path file =
      write_class("limits: {cpus: 1, memory: 400M, time: 20m}\nstudents: [" + join(roster, ", ") + "]");
  write("course/recipes/hog.yaml", hog_recipe);
  env["PATH"] = (path() / "installed/bin").string() + ":/usr/bin:/bin";
  make_folders(path() / "leases");
  fs::permissions(path() / "leases", fs::perms::all | fs::perms::sticky_bit);
  std::list<Process> students;
  for (unsigned number = 1; number <= 30; ++number) {
    become(instructor + number);
    const std::string then = number <= 3    ? "! molrun run gromacs-bench --sweep cpus=1,2"
                             : number <= 5  ? "! molrun run hog --size 600"
                             : number <= 10 ? "molrun run count && molrun run count --words '=1+1'"
                                            : "true";
    Strings argv(launcher.begin(), launcher.end() - 1);
    append(argv, {"sh", "-c",
                  "molrun join " + file.string() + " && molrun run gromacs-bench --steps 20 && " + then});
    const File log(path() / (roster[number - 1] + ".log"), O_WRONLY | O_CREAT);
    students.emplace_back(command(argv), SpawnOptions{.out = log.descriptor(), .err = log.descriptor()});
  }
  for (std::size_t i = 0; Process & student : students) {
    EXPECT_EQ(student.wait(), 0) << read(roster[i++] + ".log");
  }

  std::map<int, std::map<std::string, std::string>> uses;  // of each CPU: the end of each step, by its start
  for (const auto& [student, files] : read_hand_in(path() / "course/hand-in")) {
    for (const Record& run : files.runs) {
      for (const StepRecord& step : run.steps) {
        ASSERT_EQ(step.cpus.size(), 1U) << student << " " << step.name;
        uses[step.cpus[0]][step.started] = std::max(uses[step.cpus[0]][step.started], step.ended);
      }
    }
  }
  for (const auto& [cpu, steps] : uses) {
    // A step's end is dated just after its lease has been let go.
    for (auto step = steps.begin(); std::next(step) != steps.end(); ++step) {
      EXPECT_GT(seconds_between(step->second, std::next(step)->first), -1) << "two steps had CPU " << cpu;
    }
  }

  become(instructor);
  ASSERT_TRUE(exits(0, molrun({"join", file})));
  EXPECT_EQ(nlohmann::json::parse(
                molrun({"report", "course/hand-in", "--json", "--marks", "marks.csv"}).out)["counts"],
            nlohmann::json::parse(
                R"({"students": 31, "students_handed_in": 30, "students_finished": 25, "students_stuck": 5,
              "students_working": 0, "students_not_started": 1, "runs": 42, "runs_succeeded": 40, "runs_failed": 2,
              "runs_other": 0, "hand_ins": 35})"));
  EXPECT_THAT(molrun({"report", "course/hand-in"}).out,
              AllOf(testing::ContainsRegex(
                        "3 +student01, student02, student03 +point 1: bio301 allows each student 1 CPU"),
                    testing::ContainsRegex("2 +student04, student05 +step 'take' failed: it was stopped")));
  const Strings marks = split(trim(read("marks.csv")), '\n');
  ASSERT_EQ(marks.size(), 32U);
  EXPECT_THAT(marks[6], testing::StartsWith("student06,,,handed in,3,2,,1 in =1+1,"));
  EXPECT_EQ(marks[31], "student31,,,not started,0,0,,,,,,,");
  EXPECT_THAT(molrun({"report", "course/hand-in", "--marks", "marks.csv"}).err,
              HasSubstr("would be overwritten"));
  EXPECT_THAT(molrun({"report", "course/hand-in", "--until", "2020-01-31 9:00"}).out,
              HasSubstr("0 of 31 students"));
  EXPECT_THAT(molrun({"report", "course/hand-in", "--since", "2020-01-31"}).out,
              HasSubstr("30 of 31 students"));
  EXPECT_THAT(molrun({"report", "course/hand-in", "--since", "1/2/2027"}).err,
              HasSubstr("write it as 2027-01-31"));
}

}  // namespace
}  // namespace molrun
