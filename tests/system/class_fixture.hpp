// A class, with an account for the instructor and for each of thirty students.
#pragma once

#include <fmt/core.h>
#include <sched.h>
#include <sys/mount.h>

#include "system/fixture.hpp"

namespace molrun {

inline constexpr unsigned instructor = 61001;
inline constexpr unsigned student_a = 61002;
inline constexpr unsigned student_b = 61003;

class Class : public SystemTest {
 protected:
  void SetUp() override {
    NEED(::geteuid() == 0, "root, to act as several users");
    NEED(::unshare(CLONE_NEWNS) == 0, "a mount namespace");
    open_accounts();
    write("course/recipes/count.yaml", R"(format: 1
name: count
gpus: 0
params: {words: {default: one}}
steps:
  - {name: write, run: [sh, -c, 'echo $0 > words', "{{words}}"], outputs: [words]}
  - {name: count, run: [sh, -c, '! grep -q wait words || { touch started; sleep 600; }; ! grep fail words && wc -w < words'], metrics: {count: {pattern: '^(\d+)'}}}
headline: "{{steps.count.count}} in {{words}}")");
    env["MOLRUN_CLASS"] = write(
        "course/class.yaml",
        "format: 1\nname: bio301\nruntime: host\nrecipes: [count, alphafold]\nhand_in: hand-in\n"
        "defaults: {count: {words: a b c}}\nlimits: {gpus: 1, time: 1m}\nstudents: [student01, student02, "
        "student03]\nstore: " +
            (path() / "course/store").string());
    for (const char* name : {"course", "course/class.yaml"}) {
      ASSERT_EQ(::chown((path() / name).c_str(), instructor, instructor), 0);
    }
    become(instructor);
    ASSERT_TRUE(exits(0, molrun({"prepare", "count"})));
  }

  Output as_user(Strings argv) {
    argv.insert(argv.begin(), launcher.begin(), launcher.end() - 1);
    return capture(command(argv));
  }

  // Replaces the class with one that has these lines in its file, and that nobody is in yet.
  fs::path write_class(const std::string& lines) {
    env.erase("MOLRUN_CLASS");
    fs::path file =
        write("course/class.yaml", "format: 1\nname: bio301\nruntime: host\nhand_in: hand-in\n" + lines);
    EXPECT_EQ(::chown(file.c_str(), instructor, instructor), 0);
    return file;
  }

  // As at a login, with a folder for what lasts until its end.
  void log_in(unsigned uid) {
    become(uid);
    env["XDG_RUNTIME_DIR"] = path() / ("run-" + std::to_string(uid));
    ASSERT_TRUE(exits(0, as_user({"mkdir", "-p", "--mode=700", env["XDG_RUNTIME_DIR"], env["HOME"]})));
  }

  // Rootless Podman leaves each user a process, which holds their namespace.
  void TearDown() override {
    for (const fs::path& file : matching_paths(path() / "run-*/libpod/tmp/pause.pid")) {
      ::kill(std::stoi(read_file(file)), SIGKILL);
    }
    SystemTest::TearDown();
  }

  // For this test's processes alone.
  static void replace(const fs::path& file, const fs::path& with) {
    ASSERT_EQ(::mount(with.c_str(), file.c_str(), nullptr, MS_BIND, nullptr), 0) << file;
  }

 private:
  // The machine's own lists of accounts stay as they are.
  void open_accounts() {
    ASSERT_EQ(::mount(nullptr, "/", nullptr, MS_REC | MS_SLAVE, nullptr), 0);
    std::map<std::string, std::string> added;
    for (unsigned uid = instructor; uid <= instructor + 30; ++uid) {
      const std::string name = uid == instructor ? "teacher" : fmt::format("student{:02}", uid - instructor);
      added["passwd"] += fmt::format("{0}:x:{1}:{1}::{2}/home-{1}:/bin/sh\n", name, uid, path().string());
      added["group"] += fmt::format("{}:x:{}:\n", name, uid);
      added["subuid"] = added["subgid"] += fmt::format("{}:{}:65536\n", name, (uid - 60000) << 16U);
    }
    for (const auto& [name, lines] : added) {
      const fs::path file = "/etc/" + name;
      replace(file, write("etc/" + name, read_file(file) + lines));
    }
  }
};

}  // namespace molrun
