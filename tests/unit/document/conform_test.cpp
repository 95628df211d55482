// Checking a document against a key table.

#include "document/conform.hpp"

#include "document/edit.hpp"
#include "tests/support/documents.hpp"

namespace ml_task::test {
namespace {

Key toy_key_table() {
  using enum ValueType;
  return {.name = "toy file",
          .type = Mapping,
          .members = {
              {.name = "Title"},
              {.name = "Count", .type = Integer, .minimum = 1, .maximum = 9, .other_names = {"N"}},
              {.name = "Size", .type = Gibibytes},
              {.name = "Wait", .type = TimeSpan},
              {.name = "Fast", .type = Boolean},
              {.name = "Colour", .type = Choice, .choices = {"Red", "Green"}},
              {.name = "Words", .is_list = true},
              {.name = "Ports", .type = Integer, .is_named = true},
              {.name = "Groups", .type = Integer, .is_list = true, .is_named = true},
              {.name = "Owner",
               .type = Mapping,
               .members = {{.name = "Login", .required = true, .other_names = {"Account"}}}},
          }};
}

struct ConformedToy {
  explicit ConformedToy(const std::string& text, UnknownKeys unknown_keys = UnknownKeys::Warn)
      : document(yaml_tree(text)) {
    conform(document, toy_key_table(), diagnostics, unknown_keys);
  }

  Node document;
  Diagnostics diagnostics;
};

struct ConformRow {
  std::string text;
  std::string expected;
};

}  // namespace

TEST_CASE("document: conform gives each valid value its normal form") {
  for (const auto& [text, expected] :
       std::vector<ConformRow>{{"Count: 1", R"({"Count":1})"},
                               {"Count: 09", R"({"Count":9})"},
                               {"Count: 2.0", R"({"Count":2})"},
                               {"Count: ' 3 '", R"({"Count":"3"})"},
                               {"Size: 512Mi", R"({"Size":0.5})"},
                               {"Wait: 1h30m", R"({"Wait":"1h30m"})"},
                               {"Colour: GREEN", R"({"Colour":"Green"})"},
                               {"Title: ' a '", R"({"Title":" a "})"},
                               {"Words: one", R"({"Words":["one"]})"},
                               {"Groups: {a: 1, b: [2, 3]}", R"({"Groups":{"a":[1],"b":[2,3]}})"},
                               {"Ports: {a: 1, A: 2}", R"({"Ports":{"a":1,"A":2}})"},
                               {"x-base: &n 4\n.hidden: 1\nCount: *n", R"({"Count":4})"},
                               {"Count:", R"({"Count":null})"}}) {
    INFO(text);
    const ConformedToy toy(text);
    CHECK(diagnostics_in_brief(toy.diagnostics) == "");
    CHECK(tree_as_json(toy.document) == expected);
  }
}

TEST_CASE("document: conform reports each mistake once and at its place") {
  for (const auto& [text, expected] :
       std::vector<ConformRow>{{"Count: 0", "error invalid-value <0>"},
                               {"Count: 10", "error invalid-value <10>"},
                               {"Count: 1.5", "error invalid-value <1.5>"},
                               {"Size: 1e13", "error invalid-value <1e13>"},
                               {"Wait: soon", "error invalid-value <soon>"},
                               {"Fast: maybe", "error invalid-value <maybe>"},
                               {"Colour: Blue", "error invalid-value <Blue>"},
                               {R"(Title: "a\0")", R"(error invalid-value <"a\0">)"},
                               {"Title:\n- a", "error invalid-value <- a>"},
                               {"Ports: {a: x}", "error invalid-value <x>"},
                               {"Groups: {a: [1, y]}", "error invalid-value <y>"},
                               {"Ports: 80", "error wrong-type <80>"},
                               {"Words:\n  a: b", "error wrong-type <a: b>"},
                               {"Owner: me", "error wrong-type <me>"},
                               {"just words", "error wrong-type <just words>"},
                               {"Owner: {Login: ''}", "error missing-key <''>"},
                               {"Owner:\n  Login:\n  - a", "error invalid-value <- a>"},
                               {"Ports: {a: 1, a: 2}", "error duplicate-key <a>"},
                               {"Count: 1\nCOUNT: 2", "error duplicate-key <COUNT>"},
                               {"count: 1", "warning key-case <count>"},
                               {"Count: ３", "error full-width <３>"},
                               {"Words: [a，b]", "error full-width <a，b>"},
                               {"Title: a\u00A0", "error odd-space <a\u00A0>"}}) {
    INFO(text);
    CHECK(diagnostics_in_brief(ConformedToy(text).diagnostics) == expected);
  }
}

TEST_CASE("document: an unknown key is said to be ignored only where it is") {
  const Diagnostic warning = ConformedToy("Cuont: 1").diagnostics.sorted().at(0);
  CHECK(warning.severity == Severity::Warning);
  CHECK(warning.message == "unknown key `Cuont` is ignored");

  const Diagnostic error = ConformedToy("Cuont: 1", UnknownKeys::Refuse).diagnostics.sorted().at(0);
  CHECK(error.severity == Severity::Error);
  CHECK(error.message == "unknown key `Cuont`");
  CHECK(error.help == "the closest known key is `Count`");

  CHECK(diagnostics_in_brief(
            ConformedToy("Owner: {Login: a, Pet: b}\nx-a: 1", UnknownKeys::Refuse).diagnostics) ==
        "error unknown-key <Pet>");
  CHECK(ConformedToy("{Token:abc}").diagnostics.sorted().at(0).message ==
        "unknown key `Token:…` is ignored");
}

TEST_CASE("document: an unknown key is renamed only when there is no doubt") {
  for (const auto& [text, expected] : std::vector<ConformRow>{
           {"Cont: 1", "Count: 1"},
           {"Owner: {Account: me}", "Owner: {Login: me}"},
           {"N: 1", "N: 1"},                            // The key is not required.
           {"CountOfThings: 1", "CountOfThings: 1"},    // It is more than a typo.
           {"Cont: many", "Cont: many"},                // The value would be wrong.
           {"Cont: 1\ncount: 2", "Cont: 1\nCount: 2"},  // The key is there already.
           {"Zebra: 1", "Zebra: 1"}}) {
    INFO(text);
    const ConformedToy toy(text);
    std::vector<Edit> edits;
    for (const Diagnostic& diagnostic : toy.diagnostics.sorted()) {
      edits.insert(edits.end(), diagnostic.fix.begin(), diagnostic.fix.end());
    }
    CHECK(apply_edits(toy.document.span.source, edits) == expected);
  }
}

}  // namespace ml_task::test
