// Runs the manual's examples, page by page. The first line of a code block says what it is:
//
//   console            Each "$ " line is run, and must print the lines below it. "..." stands for anything.
//   LANGUAGE file=NAME The block is saved under that name.
//   sh                 Commands that need a GPU, as the block's first line must say. Their options are
//   checked. sh tested-by=FILE  Commands that this script of the repository runs, such as those that install
//   molrun. text               No example, but what a command prints, or a diagram.
//
// A page is given each file of docs_inputs.txt that its commands name.
#include "analysis/formats/gzip.hpp"
#include "system/fixture.hpp"

namespace molrun {
namespace {

Strings pages_of_manual() {
  Strings pages{"README.md"};
  for (const fs::path& file : fs::recursive_directory_iterator(source_folder() / "docs")) {
    if (file.extension() == ".md") pages.push_back(file.lexically_relative(source_folder()));
  }
  std::ranges::sort(pages);
  return pages;
}

class Docs : public InPodman, public testing::WithParamInterface<std::string> {
 protected:
  void run_block(const std::string& kind, const Strings& lines) {
    if (contains(kind, " file=")) {
      write(split(kind, '=').back(), join(lines, "\n") + "\n");
    } else if (kind == "console") {
      run_session(lines);
    } else if (kind.starts_with("sh tested-by=")) {
      EXPECT_TRUE(is_present(source_folder() / split(kind, '=').back())) << kind;
    } else if (kind == "sh" && lines.at(0).starts_with("# Needs a GPU")) {
      for (const std::string& line : lines) check_options(line);
    } else {
      EXPECT_EQ(kind, "text") << "an example that no test sees: " << lines.at(0);
    }
  }

  static void check_link(const std::string& link) {
    const Strings parts = split(link, '#');
    const fs::path page = source_folder() / GetParam();
    const fs::path target = parts[0].empty() ? page : page.parent_path() / parts[0];
    ASSERT_TRUE(is_present(target)) << link;
    if (parts.size() == 1) return;
    Strings anchors;
    for (std::string line : split(lower_case(read_file(target)), '\n')) {
      if (!line.starts_with('#')) continue;
      std::erase_if(line, [](unsigned char letter) {
        return std::ispunct(letter) != 0 && letter != '-' && letter != '_';
      });
      anchors.push_back(replace_all(std::string(trim(line)), " ", "-"));
    }
    EXPECT_THAT(anchors, Contains(parts[1])) << link;
  }

 private:
  void provide_inputs(const std::string& line) {
    for (const std::string& entry :
         split(read_file(source_folder() / "tests/system/docs_inputs.txt"), '\n')) {
      const Strings fields = words(entry);
      if (fields.size() < 2 || fields[0] == "#" || !is_one_of(fields[0], items_of(line, " =:/"))) continue;
      NEED_SAMPLES();
      if (const fs::path from = sample(fields[1]);
          !is_present(path() / fields[0]) && fs::is_directory(from)) {
        fs::copy(from, path() / fields[0], fs::copy_options::recursive);
      } else if (!is_present(path() / fields[0])) {
        write(fields[0], analysis::read_unpacked(from, analysis::most_structure_bytes));
      }
      if (fields.back() == "preparation") use_preparation_programs();
    }
  }

  // With a conda environment of the preparation image's packages, that image need not be built.
  void use_preparation_programs() {
    const std::string programs = variable(own_environment(), "MOLRUN_TEST_PREPARATION");
    if (programs.empty() || !env.emplace("MOLRUN_RUNTIME", "host").second) return;
    env["PATH"] = join({fs::path(MOLRUN_GMX).parent_path(), env["PATH"]}, ":");
    env["PATH"] = join({build_folder(), programs + "/bin", env["PATH"]}, ":");
  }

  void run_session(const Strings& block) {
    std::string printed;
    for (const std::string& line : block) {
      if (line.starts_with("$ ")) {
        provide_inputs(line);
        if (cannot_go_on()) return;
        const Output output = capture(command({"sh", "-c", line.substr(2)}));
        printed = output.err + output.out;
        const bool shows_an_error = &line != &block.back() && (&line)[1].starts_with("error:");
        EXPECT_EQ(output.exit_code != 0, shows_an_error) << line << "\n" << printed;
        continue;
      }
      for (const std::string& part : split(replace_all(line, "...", "\n"), '\n')) {
        EXPECT_THAT(printed, HasSubstr(part));
      }
    }
  }

  void check_options(const std::string& line) {
    Strings args = words(split(line, '#').front());
    if (args.size() < 2 || args[0] != "molrun") return;
    args.erase(std::ranges::find(args, "--"), args.end());
    Strings asking{args[1], "--help"};
    if (is_one_of(args[1], words("run plan prepare analyze"))) asking.push_back(args.at(2));
    if (args[1] == "analyze") std::swap(asking[1], asking[2]);
    const Output help = molrun(asking);
    EXPECT_TRUE(exits(0, help)) << line;
    for (const std::string& arg : args) {
      if (arg.starts_with("--")) {
        EXPECT_THAT(help.out, HasSubstr(split(arg, '=').front())) << line;
      }
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Page, Docs, testing::ValuesIn(pages_of_manual()), [](const auto& test) {
  return join(items_of(replace_all(replace_all(test.param, "docs/", ""), ".md", ""), "/-"), "_");
});

TEST_P(Docs, WorksAsWritten) {
  env["PATH"] = build_folder().string() + ":" + variable(own_environment(), "PATH");
  env["PYTHONPATH"] = source_folder() / "python";
  if (GetParam() == "docs/gpus.md") use_gpus(0);
  const std::string text = read_file(source_folder() / GetParam());
  const Strings lines = split(text, '\n');
  const auto is_fence = [](const std::string& line) { return line.starts_with("```"); };
  for (auto open = std::ranges::find_if(lines, is_fence); open != lines.end() && !cannot_go_on();) {
    const auto close = std::find_if(open + 1, lines.end(), is_fence);
    ASSERT_NE(close, lines.end()) << "a code block is not closed";
    run_block(open->substr(3), {open + 1, close});
    open = std::find_if(close + 1, lines.end(), is_fence);
  }
  for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 1)) {
    const std::string link = text.substr(at + 2, text.find(')', at) - at - 2);
    if (!contains(link, "://")) check_link(link);
  }
}

}  // namespace
}  // namespace molrun
