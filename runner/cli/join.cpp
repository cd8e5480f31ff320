// molrun join and molrun leave
#include "classes/enrolment.hpp"
#include "classes/limits.hpp"
#include "classes/membership.hpp"
#include "cli/commands.hpp"
#include "cli/json_output.hpp"
#include "cli/output.hpp"

namespace molrun::cli {

int join_command(const Strings& args, const plan::World& world) {
  const Arguments arguments = parse_arguments(
      {.synopsis = "molrun join CLASS_FILE",
       .description =
           "Join a class. Its recipes, defaults and limits then hold in all your later shells and\n"
           "notebooks, and your runs are handed in to its instructor, until you run molrun leave.",
       .examples = {"molrun join /srv/bio301/class.yaml"},
       .fewest_operands = 1,
       .most_operands = 1},
      args);
  const classes::Course course = classes::join_class(arguments.operands[0], world.environment);
  const bool teaches = classes::is_instructor(course);
  const Values facts{{"class", course.name},
                     {"file", course.source.string()},
                     {"role", std::string(teaches ? "instructor" : "student")},
                     {"recipes", join(course.recipes, ", ")},
                     {"limits", classes::describe_limits(classes::enrolment_in(course))},
                     {"hand_in", course.hand_in.string()}};
  Table table{.rows = {{"Recipes:", text_in(facts, "recipes")},
                       {"Each student may use:", text_in(facts, "limits")},
                       {"Students hand in to:", course.hand_in}}};
  std::erase_if(table.rows, [](const Strings& row) { return row[1].empty(); });
  print(arguments.flag("json") ? values_json(facts)
                               : "You have joined " + course.name +
                                     (teaches ? " as its instructor, since you own its file.\nIts limits do "
                                                "not apply to you, and your own runs are not handed in.\n"
                                              : " as a student.\n") +
                                     report::render_table(table));
  return 0;
}

int leave_command(const Strings& args, const plan::World& world) {
  const Arguments arguments =
      parse_arguments({.synopsis = "molrun leave",
                       .description = "Leave the class that you have joined. What you have handed in stays.",
                       .examples = {"molrun leave"},
                       .most_operands = 0},
                      args);
  const std::string file = classes::leave_class(world.environment);
  print(arguments.flag("json") ? values_json({{"file", file}})
        : file.empty()         ? "You had joined no class.\n"
                               : "You have left the class of " + printable(file) + ".\n");
  return 0;
}

}  // namespace molrun::cli
