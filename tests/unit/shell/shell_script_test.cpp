// The exact reading of a script, and writing a value for one place in it.

#include "shell/shell_script.hpp"

#include "shell/shell_literal.hpp"
#include "tests/support/documents.hpp"

namespace ml_task::test {
namespace {

/// Returns the place of the script's one `@`.
shell::Place place_of_at_sign(const std::string& script) {
  const shell::Script read = shell::read_script(replace_all(script, "@", {&shell::value_mark, 1}));
  REQUIRE(read.places.size() == 1);
  return read.places.front();
}

/// Shows each command as `keywords/assignments/words` and its ending.
std::string commands_in_brief(const std::string& script) {
  Strings parts;
  for (const shell::Command& command : shell::read_script(script).commands) {
    parts.push_back(join(command.keywords, ",") + '/' + join(command.assignments, ",") + '/' +
                    join(command.words, ",") + command.ending);
  }
  return join(parts, " ");
}

}  // namespace

TEST_CASE("shell: a script is split into its commands") {
  struct Row {
    std::string script;
    std::string commands;
  };
  for (const auto& [script, commands] :
       std::vector<Row>{{"A=1 a 'b c' \\\n d=2 # e; f", "/A=1/a,'b c',d=2;"},
                        {"a && b || c | d |& e & f", "//a&& //b|| //c| //d| //e& //f;"},
                        {"a 2>&1 >>log <in b &>all <<<text", "//a,b;"},
                        {"if ! a; then b; fi", "if,!//a; then//b; fi//;"},
                        {"(a; b) | c", "//a; //b; )//| //c;"},
                        {"f() { a; }", "),{//a; }//;"},  // The function's name is not a command.
                        {"case x in a|b) c;; *) d;; esac", "//case,x,in; //c; //d; esac//;"},
                        {"a +(b|c) d", "//a,+(b|c),d;"},
                        {"a $(b; c)", "//b; //c; //a,$(b; c);"},
                        {"a <<A <<-B\nx\nA\n\ty\n\tB\nb", "//a; //b;"},
                        {"a <<A\nx\\\nA\nb", "//a;"},
                        {"a <<'A'\n$(x)\\\nA\nb", "//a; //b;"}}) {
    INFO(script);
    CHECK(commands_in_brief(script) == commands);
  }
}

TEST_CASE("shell: a place has the syntax and the use that bash gives it") {
  using shell::Syntax;
  using shell::Use;
  struct Row {
    std::string script;
    Syntax syntax;
    Use use = Use::Text;
  };
  for (const Row& row : std::vector<Row>{
           {"a @", Syntax::Bare},
           {"a '@'", Syntax::Single},
           {R"(a $'\'@')", Syntax::Escaped},
           {R"(a "@")", Syntax::Double},
           {R"x(a "$(b @)")x", Syntax::Bare},
           {R"(a "${x:-@}")", Syntax::QuotedDefault},
           {R"(a "${x:-"@"}")", Syntax::NestedDouble},
           {R"(a "${x:-'}'@}")", Syntax::QuotedDefault},
           {"a ${x#@}", Syntax::Pattern},
           {"a ${x/@/b}", Syntax::Pattern, Use::Search},
           {"a ${x/b/@}", Syntax::Pattern, Use::Replacement},
           {"a # @", Syntax::Comment},
           {"a <<E\n'@'\nE", Syntax::HereDocument},
           {"a <<\\E\n$(@)\nE", Syntax::LiteralHereDocument},
           {"a $((1 + (@)))", Syntax::Expression, Use::Arithmetic},
           {"a ${x:@}", Syntax::Expression, Use::Arithmetic},
           {"x[@]=1", Syntax::Expression, Use::Subscript},
           {"[[ '@' -gt 1 ]]", Syntax::Single, Use::Arithmetic},
           {"[ @ -gt 1 ]", Syntax::Bare},
           {"builtin let x=@", Syntax::Bare, Use::Arithmetic},
           {"declare -i x=@", Syntax::Bare, Use::Arithmetic},
           {"declare x=@", Syntax::Bare},
           {"declare @=1", Syntax::Bare, Use::Reread},
           {"read @", Syntax::Bare, Use::Reread},
           {"read -p @ x", Syntax::Bare},
           {"printf -v @ a", Syntax::Bare, Use::Reread},
           {"unset @", Syntax::Bare, Use::Reread},
           {"a >&@", Syntax::Bare, Use::Reread},
           {"a ${x@}", Syntax::Bare, Use::Word},
           {replace_all(std::string(70, 'x'), "x", "$(") + '@', Syntax::Bare, Use::Word}}) {
    INFO(row.script);
    const shell::Place place = place_of_at_sign(row.script);
    CHECK(place.use == row.use);
    if (row.use != Use::Word) {  // Only letters and digits are allowed there, in any syntax.
      CHECK(place.syntax == row.syntax);
    }
  }
}

TEST_CASE("shell: a place knows the text that a value would join") {
  CHECK(place_of_at_sign("a $@").neighbour == shell::Neighbour::Dollar);
  CHECK(place_of_at_sign("a $x@").neighbour == shell::Neighbour::Variable);
  CHECK(place_of_at_sign("a ${x}@").neighbour == shell::Neighbour::None);
  CHECK(place_of_at_sign("a @>log").neighbour == shell::Neighbour::Redirection);
  CHECK(place_of_at_sign("a @ >log").neighbour == shell::Neighbour::None);
}

TEST_CASE("shell: a value is written for its place and is unsafe there as it is") {
  struct Row {
    std::string script;
    std::string value;
    std::string written;
  };
  for (const Row& row : std::vector<Row>{{"a @", "b c", "'b c'"},
                                         {"a @", "~", "'~'"},
                                         {"a @>log", "2", "'2'"},
                                         {"a '@'", "it's", R"(it'\''s)"},
                                         {"a $'@'", R"(\n)", R"(\\n)"},
                                         {"a \"@\"", "$x\"", R"(\$x\")"},
                                         {"a \"@\"", "b\\", R"(b\\)"},
                                         {"a \"${x:-@}\"", "}", R"(\})"},
                                         {"a ${x/b/@}", "&", "'&'"},
                                         {"a `b '@'`", "`", R"(\`)"},
                                         {"a <<E\n@\nE", "$x'", R"(\$x')"}}) {
    INFO(row.script);
    const shell::Place place = place_of_at_sign(row.script);
    const std::string following = row.script.substr(row.script.find('@') + 1);
    CHECK(shell::write_literal(row.value, place) == row.written);
    CHECK(shell::read_literal(row.written, place, following) == row.value);
    CHECK_FALSE(shell::read_literal(row.value, place, following).has_value());
  }
}

}  // namespace ml_task::test
