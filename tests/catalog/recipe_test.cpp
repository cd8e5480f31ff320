#include "catalog/catalog.hpp"
#include "helpers/property.hpp"
#include "helpers/testing.hpp"

namespace molrun {
namespace {

// The body starts on line 3.
Recipe load(const std::string& body) {
  Scratch scratch;
  return load_recipe(scratch.write("r.yaml", "format: 1\nname: r\n" + body));
}

TEST(Recipe, EachMistakeIsNamedWithItsLineAndAFix) {
  const std::string step = "steps:\n  - name: a\n    run: [echo]\n";
  const std::vector<Strings> cases{
      {"stpes: []", ":3: unknown key 'stpes'", "did you mean 'steps'?"},
      {step + "    ouputs: [x]", ":6: unknown key 'ouputs'", "did you mean 'outputs'?"},
      {"summary: s", ":1: the recipe has no steps", "add steps:"},
      {"name: again", ":3: 'name' is given twice", "remove one"},
      {"steps:\n  - name: a", ":4: 'run' is missing", "add run:"},
      {"steps:\n  - {name: a, run: echo hi}", ":4: 'run' must be a list", "[sh, -c"},
      {"steps:\n  - {name: ../a, run: [x]}", ":4: '../a' cannot be a name", "letters"},
      {"steps:\n  - {name: a, run: [echo, {{x}}]}", ":4: YAML reads {{", "quotes"},
      {"steps:\n  - {name: a, run: [echo, '{{x']}", ":4: '{{' is never closed", "{{{{"},
      {"steps:\n  - {name: a, run: [echo, null]}", ":4: this item has no value", "quote it"},
      {"steps:\n  - {name: a, run: [echo, '{{run.dri}}']}", ":4: unknown placeholder", "'run.dir'"},
      {"steps:\n\t- name: a", ":4: not valid YAML", "spaces"},
      {step + "  - {name: a, run: [x]}", ":6: there already is a step 'a'", "its own name"},
      {step + "    needs: [a]", ":6: there is no step 'a' above", "comes after"},
      {step + "    when: fast", ":6: there is no parameter 'fast'", "none"},
      {step + "    network: maybe", ":6: 'network' cannot be 'maybe'", "true or false"},
      {step + "    env: {A B: c}", ":6: 'A B' cannot name a variable", "underscores"},
      {step + "    metrics: {e: 'x('}", ":6: not a regular expression", "RE2"},
      {step + "    metrics: {e: 'x'}", ":6: the pattern needs exactly one group", "for example"},
      {step + "---\nname: b", ":7: a second document", "---"},
      {"files: [../up]", ":3: '../up' is not inside", "relative"},
      {"files: [absent.py]", "absent.py: no such file", "spelling"},
      {"params: {n: {type: itn}}", ":3: unknown type 'itn'", "'int'"},
      {"params: {n: {type: int, default: 1.5}}", ":3: '1.5' is not a whole number", "digits"},
      {"params: {n: {type: int, default: 0, min: 1}}", ":3: 0 is too small", "at least 1"},
      {"params: {n: {min: 1}}", ":3: only a number has a min", "type: int"},
      {"params: {json: {}}", ":3: 'json' is molrun's own word", "another name"},
      {"params: {a_b: {}, a-b: {}}", "would be the same option", "rename"},
      {"summary: caf\xe9", ":3: this is not UTF-8", "encoding"},
      {"summary:\u00a0s", ":3: a no-break space", "retype"},
      {step + "```", ":6: this is Markdown", "delete"},
      {"examples: &a [*a]", "alias stands inside", "remove it"}};
  for (const Strings& mistake : cases) {
    EXPECT_THAT(complaint_of([&] { load(mistake[0]); }), AllOf(HasSubstr(mistake[1]), HasSubstr(mistake[2])))
        << mistake[0];
  }
}

TEST(Recipe, NeedsAKnownFormat) {
  Scratch scratch;
  EXPECT_THAT(complaint_of([&] { load_recipe(scratch.write("r.yaml", "")); }),
              HasSubstr(":1: 'format' is missing"));
  EXPECT_THAT(complaint_of([&] { load_recipe(scratch.write("r.yaml", "format: 2")); }),
              HasSubstr("a newer molrun"));
}

TEST(Recipe, ReadsWithAByteOrderMarkAndAnyLineEnding) {
  Scratch scratch;
  for (const char* ending : {"\r\n", "\r"}) {
    const std::string text =
        join({"\ufeffformat: 1", "name: r", "steps:", "  - name: a", "    run: [x]", ""}, ending);
    EXPECT_THAT(names_of(load_recipe(scratch.write("r.yaml", text)).steps), ElementsAre("a"));
  }
}

TEST(Recipe, AStepFollowsTheOneBeforeUnlessItSaysOtherwise) {
  const Recipe recipe = load(R"(steps:
  - {name: a, run: [x], metrics: {m: '(.*)'}}
  - {name: b, run: [x]}
  - {name: c, run: [x], needs: []}
  - {name: d, run: [x, "{{steps.a.m}}"], needs: [c]})");
  EXPECT_THAT(recipe.steps[1].needs, ElementsAre("a"));
  EXPECT_THAT(recipe.steps[2].needs, IsEmpty());
  EXPECT_THAT(recipe.steps[3].needs, ElementsAre("c", "a"));
}

TEST(Template, InsertsAValueAsItIs) {
  expect_property([] {
    const std::string value = *awkward_text() + "{{x}}";
    RC_ASSERT(Template("<{{ x }}>").fill([&](const std::string&) { return std::optional(value); }).value() ==
              "<" + value + ">");
  });
}

TEST(Template, BracesCanBeLiteral) {
  const auto one = [](const std::string&) { return "1"; };
  EXPECT_EQ(Template("{{{{.Id}}").fill(one), "{{.Id}}");
  EXPECT_EQ(Template("{{{x}}}").fill(one), "{1}");
}

TEST(Mounts, ReadEachForm) {
  EXPECT_EQ(parse_mount("/a"), (Mount{"/a", "/a", false}));
  EXPECT_EQ(parse_mount("/a/:/a/"), (Mount{"/a", "/a", false}));
  EXPECT_EQ(parse_mount("/a:ro"), (Mount{"/a", "/a", true}));
  EXPECT_EQ(parse_mount(R"(/a\:b:/c:ro)"), (Mount{"/a:b", "/c", true}));
  for (const char* text : {"", "/a:b", "/a:/b:z"}) {
    EXPECT_THAT(complaint_of([&] { parse_mount(text); }), HasSubstr("is not SRC")) << text;
  }
}

TEST(Catalog, AnEarlierFolderHidesALaterOne) {
  Scratch scratch;
  scratch.write("sites/local.yaml", "format: 1\nname: local\nruntime: host");
  const Catalog catalog({scratch.path(), source_folder()});
  EXPECT_EQ(catalog.site("local").settings.runtime, "host");
  EXPECT_EQ(catalog.recipe("gromacs-bench").image, "gromacs");
  EXPECT_THAT(complaint_of([&] { return catalog.recipe("gromacs-bnech"); }),
              HasSubstr("did you mean 'gromacs-bench'?"));
}

TEST(Catalog, EveryBuiltInEntryLoadsUnderItsOwnName) {
  const Catalog catalog({source_folder()});
  for (const std::string& name : keys_of(catalog.entries(Kind::recipe))) {
    EXPECT_EQ(catalog.recipe(name).name, name);
  }
  for (const std::string& name : keys_of(catalog.entries(Kind::image))) {
    EXPECT_EQ(catalog.variants(name).front().name, name);
  }
  for (const std::string& name : keys_of(catalog.entries(Kind::dataset))) {
    EXPECT_EQ(catalog.dataset(name).name, name);
  }
  for (const std::string& name : keys_of(catalog.entries(Kind::site))) {
    EXPECT_EQ(catalog.site(name).name, name);
  }
}

}  // namespace
}  // namespace molrun
