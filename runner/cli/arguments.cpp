#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "support/console.hpp"
#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun::cli {
namespace {

class HelpFormatter : public CLI::Formatter {
 public:
  explicit HelpFormatter(std::string synopsis) : synopsis_(std::move(synopsis)) { column_width(28); }

  std::string make_usage(const CLI::App* /*app*/, std::string /*name*/) const override {
    return "\nUsage: " + synopsis_ + "\n";
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    return option->get_expected_min() > 0 ? " " + option->get_type_name() : "";
  }

  std::string make_option_name(const CLI::Option* option, bool /*is_positional*/) const override {
    const Strings& letters = option->get_snames();
    return (letters.empty() ? "" : "-" + letters.front() + ", ") + "--" + option->get_lnames().front();
  }

 private:
  std::string synopsis_;
};

CLI::Option* declare(CLI::App& app, const Option& option) {
  const std::string names = option.spellings.empty() ? "--" + option.name : option.spellings;
  CLI::Option* declared =
      option.value.empty() ? app.add_flag(names) : app.add_option(names)->type_name(option.value);
  return declared->description(option.help)->group(option.group)->take_all();
}

struct Words {
  Strings for_cli11;  // in reverse, as it takes them
  Strings after_dashes;
  Strings without_verbose;
};

// Keeps each value with its option, whatever it looks like. Left to itself, CLI11 would give "--name="
// the next word as its value.
Words separate(const Strings& args, const CLI::App& app) {
  const auto takes_value = [&](const std::string& word) {
    const CLI::Option* option = word.starts_with("--") ? app.get_option_no_throw(word) : nullptr;
    return option != nullptr && option->get_expected_min() > 0;
  };
  Words words;
  auto word = args.begin();
  for (; word != args.end() && *word != "--"; ++word) {
    if (split(*word, '=').front() != "--verbose") words.without_verbose.push_back(*word);
    if (const std::string name = word->substr(0, word->size() - 1);
        word->ends_with('=') && takes_value(name)) {
      append(words.for_cli11, {name, ""});
    } else if (takes_value(*word)) {
      if (word + 1 == args.end()) fail(Fault::usage, *word + " needs a value", "write " + *word + " VALUE");
      append(words.for_cli11, {word[0], word[1]});
      words.without_verbose.push_back(*++word);
    } else {
      words.for_cli11.push_back(*word);
    }
  }
  std::ranges::reverse(words.for_cli11);
  words.without_verbose.insert(words.without_verbose.end(), word, args.end());
  if (word != args.end()) words.after_dashes.assign(word + 1, args.end());
  return words;
}

void reject_unknown_options(const Strings& leftovers, const std::vector<Option>& options,
                            const std::string& hint) {
  for (const std::string& word : leftovers) {
    if (word.size() < 2 || word[0] != '-' || parse_number(word)) continue;
    Strings known;
    for (const Option& option : options) known.push_back("--" + option.name);
    const std::string name = split(word, '=')[0];
    fail(Fault::usage, "unknown option " + name,
         suggest(name, known) + (hint.empty() ? "" : " (" + hint + ")"));
  }
}

std::string flag_value(const Option& option, const std::string& text) {
  const auto value = text == "{}" ? true : parse_bool(text);
  if (!value) {
    fail(Fault::usage, "--" + option.name + ": '" + text + "' is not true or false", "give it no value");
  }
  return to_text(*value);
}

void check_operands(const Usage& usage, const Strings& operands) {
  const std::string hint = "usage: " + usage.synopsis;
  if (operands.size() < usage.fewest_operands) fail(Fault::usage, "an argument is missing", hint);
  if (operands.size() > usage.most_operands) {
    fail(Fault::usage, "unexpected argument '" + operands[usage.most_operands] + "'", hint);
  }
}

}  // namespace

Arguments parse_arguments(const Usage& usage, const Strings& args) {
  std::vector<Option> options = usage.options;
  options.push_back({"json", "", "Print the result as one JSON document, on standard output"});
  const bool has_own_verbose = find_named(options, "verbose") != nullptr;  // a recipe's parameter
  if (!has_own_verbose) {
    options.push_back(
        {"verbose", "", "Show every command that molrun runs and each choice it makes, on standard error"});
  }

  CLI::App app(usage.description);
  app.formatter(std::make_shared<HelpFormatter>(usage.synopsis));
  app.footer("Examples:\n  " + join(usage.examples, "\n  "));
  app.set_help_flag();
  app.allow_extras();  // operands are taken from the extras, since CLI11 would split one such as "[a,b]"
  std::vector<CLI::Option*> declared;
  declared.reserve(options.size());
  for (const Option& option : options) declared.push_back(declare(app, option));
  app.set_help_flag("-h,--help", "Show this help");

  Words words = separate(args, app);
  try {
    app.parse(words.for_cli11);
  } catch (const CLI::CallForHelp&) {
    throw HelpRequest(app.help());
  } catch (const CLI::ParseError& error) {
    fail(Fault::usage, error.what(), "usage: " + usage.synopsis);
  }

  Arguments arguments{.operands = app.remaining()};
  arguments.command_line = has_own_verbose ? args : words.without_verbose;
  reject_unknown_options(arguments.operands, options, usage.unknown_option_hint);
  append(usage.passes_on ? arguments.passed_on : arguments.operands, words.after_dashes);
  check_operands(usage, arguments.operands);
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string& text : declared[i]->results()) {
      arguments.options[options[i].name].push_back(options[i].value.empty() ? flag_value(options[i], text)
                                                                            : text);
    }
  }
  if (!has_own_verbose && arguments.flag("verbose")) show_details();
  return arguments;
}

}  // namespace molrun::cli
