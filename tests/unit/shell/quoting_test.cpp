// Quoting a word, and the rough reading of a command's quotes.

#include "shell/quoting.hpp"

#include "shell/shell_text.hpp"
#include "tests/support/documents.hpp"

namespace ml_task::test {

TEST_CASE("shell: a word is quoted unless every character of it is plain") {
  CHECK(shell_quote("a-b_c/d.e=f:g,h@1%+") == "a-b_c/d.e=f:g,h@1%+");
  CHECK(shell_quote("") == "''");
  CHECK(shell_quote("it's") == R"('it'\''s')");
  for (const char special : std::string(" \t\n\"$`\\!*?[]{}()<>|&;#~")) {
    CHECK(shell_quote(std::string{special}) == std::string{'\'', special, '\''});
  }
}

TEST_CASE("shell: a word of a batch script has no carriage return and may start at home") {
  CHECK(batch_quote("a\rb") == R"('a'$'\r''b')");
  CHECK(batch_quote_path("~/my runs") == "~/'my runs'");
  CHECK(batch_quote_path("~ann/runs") == "'~ann/runs'");
}

TEST_CASE("shell: the rough reading knows the quoting at each place") {
  struct Row {
    std::string command;  ///< the place is at the `@`
    Quoting quoting;
  };
  for (const Row& row : std::vector<Row>{{"a 'b' \"c\" @", Quoting::None},
                                         {"a '\"\\' '@'", Quoting::Single},
                                         {R"(a "'\"@")", Quoting::Double},
                                         {R"(a \'@)", Quoting::None},
                                         {R"x("$(a @)")x", Quoting::None},
                                         {R"x("$(a "b") @")x", Quoting::Double},
                                         {"a=(b @)", Quoting::InArray},
                                         {"case a in b) '@'", Quoting::Single},
                                         {"a # it's @", Quoting::Comment},
                                         {"a#b @", Quoting::None},
                                         {"a # it's\n@", Quoting::None},
                                         {"a <<END\nit's @\nEND", Quoting::HereDocument},
                                         {"a <<-'END'\n@\nEND", Quoting::LiteralHereDocument},
                                         {"a <<\"END\"\nb\nEND\n@", Quoting::None},
                                         {"a <<<b\n@", Quoting::None},
                                         {"a $((1 << 2))\n@", Quoting::None}}) {
    INFO(row.command);
    const std::vector<Quoting> quoting = quoting_of(row.command);
    CHECK(quoting.size() == row.command.size());
    CHECK(quoting.at(row.command.find('@')) == row.quoting);
  }
}

TEST_CASE("shell: a variable is mentioned only by its whole name after a dollar") {
  for (const std::string text : {"$A", "x${A}y", "${A:-1}", "$AB $A/"}) {
    CHECK_MESSAGE(mentions_variable(text, "A"), text);
  }
  for (const std::string text : {"A", "$AB", "$BA", "${A_1}", "{A}"}) {
    CHECK_MESSAGE(!mentions_variable(text, "A"), text);
  }
}

}  // namespace ml_task::test
