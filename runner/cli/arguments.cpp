#include "cli/arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>

#include "support/error.hpp"
#include "support/value.hpp"

namespace molrun {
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

// CLI11 takes its arguments in reverse, and would give "--name=" the next argument as its value.
Strings for_cli11(const Strings& args, const std::vector<Option>& options) {
  Strings prepared;
  for (const std::string& arg : args) {
    const bool is_empty_value = std::ranges::any_of(options, [&](const Option& option) {
      return !option.value.empty() && arg == "--" + option.name + "=";
    });
    append(prepared, is_empty_value ? Strings{arg.substr(0, arg.size() - 1), ""} : Strings{arg});
  }
  return {prepared.rbegin(), prepared.rend()};
}

void reject_unknown_options(const Strings& leftovers, const std::vector<Option>& options) {
  for (const std::string& word : leftovers) {
    if (word.size() < 2 || word[0] != '-' || parse_number(word)) continue;
    Strings known;
    for (const Option& option : options) known.push_back("--" + option.name);
    const std::string name = split(word, '=')[0];
    fail(Fault::usage, "unknown option " + name, suggest(name, known));
  }
}

std::string flag_value(const Option& option, const std::string& text) {
  const auto value = text == "{}" ? true : parse_bool(text);
  if (!value)
    fail(Fault::usage, "--" + option.name + ": '" + text + "' is not true or false", "give it no value");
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
  options.push_back({"json", "", "Print one JSON document on stdout"});

  CLI::App app(usage.description);
  app.formatter(std::make_shared<HelpFormatter>(usage.synopsis));
  app.footer("Examples:\n  " + join(usage.examples, "\n  "));
  app.set_help_flag();
  app.allow_extras();  // operands are taken from the extras, since CLI11 would split one such as "[a,b]"
  std::vector<CLI::Option*> declared;
  declared.reserve(options.size());
  for (const Option& option : options) declared.push_back(declare(app, option));
  app.set_help_flag("-h,--help", "Show this help");

  const auto dashes = std::ranges::find(args, "--");
  try {
    app.parse(for_cli11({args.begin(), dashes}, options));
  } catch (const CLI::CallForHelp&) {
    throw HelpRequest(app.help());
  } catch (const CLI::ParseError& error) {
    fail(Fault::usage, error.what(), "usage: " + usage.synopsis);
  }

  Arguments arguments{.operands = app.remaining()};
  reject_unknown_options(arguments.operands, options);
  if (dashes != args.end()) append(arguments.operands, {dashes + 1, args.end()});
  check_operands(usage, arguments.operands);
  for (std::size_t i = 0; i < options.size(); ++i) {
    for (const std::string& text : declared[i]->results()) {
      arguments.options[options[i].name].push_back(options[i].value.empty() ? flag_value(options[i], text)
                                                                            : text);
    }
  }
  return arguments;
}

}  // namespace molrun
