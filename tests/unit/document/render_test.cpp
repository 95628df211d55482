// Collecting diagnostics, and showing them.

#include "document/render.hpp"

#include "tests/support/documents.hpp"

namespace ml_task::test {

TEST_CASE("document: a marker stands under its text after wide characters") {
  const SourcePtr source = make_source("f.yaml", "a: 1\n名字: bad # c\n");
  const std::size_t at = source->text.find("bad");
  Diagnostics diagnostics;
  diagnostics.add({.code = "code",
                   .message = "message",
                   .span = {source, at, at + 3},
                   .help = "one\ntwo",
                   .labels = {{{source, 0, 1}, "label"}}});
  CHECK(render(diagnostics, {}) ==
        "f.yaml:2:5: error: message [code]\n"
        "    2 | 名字: bad # c\n"
        "      |       ^^^\n"
        "    1 | a: 1\n"
        "      | - label\n"
        "  help: one\n"
        "    two\n");
}

TEST_CASE("document: a shown line has its secret masked and a note has no line") {
  const SourcePtr source = make_source("f", "a: secret");
  Diagnostics diagnostics;
  diagnostics.conceal({source, 3, 9});
  diagnostics.add({Severity::Warning, "w", "warned", {source, 0, 1}});
  diagnostics.add({Severity::Note, "n", "noted", {source, 3, 9}});
  const std::string warning = "f:1:1: warning: warned [w]\n    1 | a: ******\n      | ^\n";
  CHECK(render(diagnostics, {}) == warning + "note: noted\n");
  CHECK(render(diagnostics, {}, Severity::Warning) == warning);
}

TEST_CASE("document: diagnostics come in the file's order and then the command line's") {
  const SourcePtr file = make_source("f", "ab");
  Diagnostics diagnostics;
  diagnostics.add({.code = "flag", .span = {argument_source("-x"), 0, 2}});
  diagnostics.add({.code = "second", .span = {file, 1, 2}});
  diagnostics.add({.code = "nowhere"});
  diagnostics.add({.code = "first", .span = {file, 0, 1}});
  CHECK(diagnostics_in_brief(diagnostics) ==
        "error first <a>; error second <b>; error flag <-x>; error nowhere <>");
}

TEST_CASE("document: an error past the limit of diagnostics still counts") {
  Diagnostics diagnostics;
  for (int i = 0; i < 201; ++i) {
    diagnostics.add({.severity = Severity::Warning});
  }
  CHECK_FALSE(diagnostics.has_errors());
  diagnostics.add({.severity = Severity::Error});
  CHECK(diagnostics.has_errors());
  CHECK(diagnostics.sorted().back().severity == Severity::Error);
  CHECK(diagnostics.sorted().back().message == "2 more problems are not shown");
}

}  // namespace ml_task::test
