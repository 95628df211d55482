// The YAML reader: what it reads, where it places values, and what it refuses.

#include <fmt/core.h>

#include "document/edit.hpp"
#include "document/parse.hpp"
#include "tests/support/user.hpp"

namespace ml_task::test {
namespace {

/// Shows a tree on one line, with `~` for null and each scalar between `<` and `>`.
std::string sketch_of(const Node& node) {
  Strings parts;
  for (const Node& item : node.items) {
    parts.push_back(sketch_of(item));
  }
  for (const Entry& entry : node.entries) {
    parts.push_back(entry.key + ':' + sketch_of(entry.value));
  }
  switch (node.kind) {
    case Node::Kind::Scalar:
      return '<' + node.text + '>';
    case Node::Kind::List:
      return '[' + join(parts, " ") + ']';
    case Node::Kind::Mapping:
      return '{' + join(parts, " ") + '}';
    default:
      return "~";
  }
}

Node cleanly_parsed(const std::string& text) {
  Diagnostics diagnostics;
  const std::optional<Node> document = parse_yaml(make_source("file", text), diagnostics);
  REQUIRE(diagnostics.sorted().empty());
  return document.value();
}

Diagnostic refusal_of(const std::string& text) {
  Diagnostics diagnostics;
  REQUIRE_FALSE(parse_yaml(make_source("file", text), diagnostics).has_value());
  REQUIRE(diagnostics.sorted().size() == 1);
  return diagnostics.sorted().front();
}

}  // namespace

TEST_CASE("the YAML reader gives each value as it was written") {
  for (const auto& [text, tree] : std::vector<std::pair<std::string, std::string>>{
           {"", "~"},
           {"# a comment\n", "~"},
           {"a: 010\nb: 1e3\nc: yes", "{a:<010> b:<1e3> c:<yes>}"},
           {"a:\nb: ~\nc: null\nd: 'null'\ne: !!str null", "{a:~ b:~ c:~ d:<null> e:<null>}"},
           {"a: 1\na: 2", "{a:<1> a:<2>}"},
           {"%YAML 1.1\n---\na: 1\n...\n---\n", "{a:<1>}"},
           {"? a\n: b\n? c\n", "{a:<b> c:~}"},
           {"a:\n- b\n-\n- - c", "{a:[<b> ~ [<c>]]}"},
           {"a: [b, c,]", "{a:[<b> <c>]}"},
           {R"({"a":[1,{"b":null}]})", "{a:[<1> {b:~}]}"},
           {"a: [http://h?x=1, why? no]", "{a:[<http://h?x=1> <why? no>]}"},
           {R"(a: "\_\N\xf8\'?")", "{a:<\u00A0\u0085\u00F8'?>}"},
           {"a: b\n  c\n\n  d # e", "{a:<b c\nd>}"},
           {"a: 'b\n\n\n  '", "{a:<b\n\n>}"},
           {"a: \"\n\n  \"", "{a:<\n>}"},
           {"a: |\n  b\n  \tc\n\n", "{a:<b\n\tc\n>}"},
           {"a: |\r\n  b\r\n  c\r\n", "{a:<b\nc\n>}"},
           {"a: >\n  b\n  c\n\n  d\n", "{a:<b c\nd\n>}"},
           {"a: >+\n  b\n\n\nc: |+\n  d\n\n", "{a:<b\n\n\n> c:<d\n\n>}"},
           {"- &a |\n  b\n- *a", "[<b\n> <b\n>]"},
           {"a: 1\rb: 2\n", "{a:<1> b:<2>}"},
           {"a: 1\n\t\n \t# b\nc:\t2\t\n", "{a:<1> c:<2>}"},
           {"-\ta: 1\n  b: 2", "[{a:<1> b:<2>}]"},
           {"a: \x1b\u2028\u0085", "{a:<\x1b\u2028\u0085>}"},
           {"a: &x\n  b: 1\n  c: 2\nd:\n  <<: *x\n  c: 3", "{a:{b:<1> c:<2>} d:{b:<1> c:<3>}}"},
           {"<<: [{a: 1}, {a: 2, b: 3}]", "{a:<1> b:<3>}"}}) {
    INFO(text);
    CHECK(sketch_of(cleanly_parsed(text)) == tree);
  }
}

TEST_CASE("the YAML reader knows the text of each value") {
  for (const auto& [text, written] : std::vector<std::pair<std::string, std::string>>{
           {"好: 1\na: b c  # d", "b c"},
           {"a: b\n  c\nd: 1", "b\n  c"},
           {"a: 'b''c' # d", "'b''c'"},
           {R"(a: "b\"c" )", R"("b\"c")"},
           {"a: &x !!str b", "b"},
           {"a: | # b\r\n  c\r\n  d\r\n\r\ne: 1", "| # b\r\n  c\r\n  d"},
           {"{a: b?c, d: 1}", "b?c"},
           {"a:\n\nb: 1", "a"}}) {
    INFO(text);
    CHECK(cleanly_parsed(text)["a"].span.text() == written);
  }
  CHECK(cleanly_parsed("-\n# a - b\n- c").items.at(0).span.position().line == 1);
}

TEST_CASE("the YAML reader refuses a mistake with its place and its cause") {
  for (const auto& [text, place, cause] :
       std::vector<std::tuple<std::string, std::string, std::string>>{
           {"a: \"b\nc: d\n", "1:4", "never closed"},
           {"a: 'b", "1:4", "never closed"},
           {"a: 'b\n---\nc'", "1:4", "never closed"},
           {"a: \"b\nc: \"d\"", "2:5", "opens on line 1"},
           {"- \"a\n- \"b\"\n- c: d", "2:4", "opens on line 1"},
           {"\"a: 1\nb: \"c\"\nd: 2", "2:5", "opens on line 1"},
           {R"(a: "C:\data")", "1:7", "backslash"},
           {R"(a: "C:\Users\me\x")", "1:7", "backslash"},
           {"a: 1\nb", "2:1", "ends with `: `"},
           {"a: 1\nb\nc: 2", "2:1", "ends with `: `"},
           {"a:\nb # c\nd: 1", "2:1", "ends with `: `"},
           {"a:\n- b: 1\n  c\n- d", "3:3", "ends with `: `"},
           {"a: 1\nb:2\n", "2:1", "no space after it"},
           {"a: 1\n: b", "2:1", "does not fit"},
           {"a: b: c", "1:5", "holds `: `"},
           {",", "1:1", "does not fit"},
           {"a: [b,,c]", "1:4", "not closed"},
           {"a: [b\nc: d", "1:4", "not closed"},
           {"- {a: b\n- c", "1:3", "not closed"},
           {"- {a: - b}", "1:3", "not closed"},
           {"a: 1\n\"b", "2:1", "never closed"},
           {"a: 1\n* b: c\n", "2:1", "reference"},
           {"a: b\x01", "1:5", "control character 0x01"},
           {"a: {b: ${C}}", "1:4", "not closed"},
           {"a: &>log b", "1:4", "reference"},
           {"a: * b", "1:4", "reference"},
           {"a: *b", "1:4", "reference"},
           {"&a [*a]", "1:5", "contains it"},
           {"<<: a", "1:1", "only mappings"},
           {"a: ! b", "1:4", "tag"},
           {"a: !{b}", "1:4", "tag"},
           {"a: !!b^c d", "1:4", "tag"},
           {"a: > b", "1:6", "starts a block"},
           {"a: `b`", "1:4", "the sign `"},
           {"%%writefile a\nb: 1", "1:1", "the sign %"},
           {"a: 1\n%b: 2\n", "2:1", "the sign %"},
           {"  a: 1\nb: 2", "2:1", "would be lost"},
           {"{a: 1}\nb: 2", "2:1", "would be lost"},
           {"a: 1\n---\n---\nb: 2", "4:1", "would be lost"},
           {"a: \xC4\xE3", "1:4", "not UTF-8"},
           {"a:\n    b:\n\tc: 1", "3:1", "not clear how far"},
           {std::string(65, '[') + std::string(65, ']'), "1:65", "64 levels"}}) {
    INFO(text);
    const Diagnostic refusal = refusal_of(text);
    const Position position = refusal.span.position();
    CHECK(fmt::format("{}:{}", position.line, position.column) == place);
    CHECK_HAS(refusal.message + refusal.help, cause);
  }
}

TEST_CASE("the YAML reader takes tabs for indentation when their width makes no difference") {
  for (const auto& [text, fixed] : std::vector<std::pair<std::string, std::string>>{
           {"a:\n\tb: 1", "a:\n    b: 1"},
           {"a:\n\t- b: 1\n\t\tc: 2", "a:\n  - b: 1\n    c: 2"},
           {"a:\n        b: 1\n\tc: 2", "a:\n        b: 1\n        c: 2"},
           {"a: |\n\tb\n\t\tc：d", "a: |\n    b\n    \tc：d"},
           {"a: |\n\tb\n\t\tc\n", "a: |\n    b\n    \tc\n"}}) {
    INFO(text);
    const SourcePtr source = make_source("file", text);
    Diagnostics diagnostics;
    CHECK(same_content(parse_yaml(source, diagnostics).value(), cleanly_parsed(fixed)));
    CHECK(apply_edits(source, diagnostics.sorted().at(0).fix) == fixed);
  }
}

TEST_CASE("the YAML reader takes a long script that is full of punctuation") {
  const std::string script = replace_all(std::string(110'000, 'a'), "a", "[,");
  CHECK(cleanly_parsed("a: '" + script + "'")["a"].text.size() == script.size());
}

}  // namespace ml_task::test
