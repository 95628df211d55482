// Changing a document's text or its tree, and showing the change.

#include "document/edit.hpp"

#include "document/diff.hpp"
#include "document/key_path.hpp"
#include "tests/support/documents.hpp"

namespace ml_task::test {

TEST_CASE("document: edits are made in order and never overlap") {
  const SourcePtr source = make_source("file", "abcdef");
  const SourcePtr other = make_source("file", "abcdef");
  CHECK(apply_edits(source, {{{source, 4, 5}, "E"}, {{source, 0, 0}, ">"}}) == ">abcdEf");
  CHECK(apply_edits(source, {{{source, 1, 4}, "-"}, {{source, 3, 5}, "+"}}) == "a-ef");
  CHECK(apply_edits(source, {{{other, 0, 6}, ""}}) == "abcdef");
}

TEST_CASE("document: setting a value keeps the rest of the text") {
  struct Row {
    std::string before;
    std::string after;
  };
  for (const auto& [before, after] :
       std::vector<Row>{{"", "a:\n  b: \"v\"\n"},
                        {"z: 1 # note", "z: 1 # note\na:\n  b: \"v\"\n"},
                        {"a:\n    c: 1\n", "a:\n    b: \"v\"\n    c: 1\n"},
                        {"a:\r\n  c: 1\r\n", "a:\r\n  b: \"v\"\r\n  c: 1\r\n"},
                        {"a:\n  b: 'old' # note\n", "a:\n  b: \"v\" # note\n"},
                        {"A:\n  B: old\n", "A:\n  B: \"v\"\n"},
                        {"a: # note\n", "a: {b: \"v\"} # note\n"},
                        {"a: {}\n", "a: {b: \"v\"}\n"},
                        {"{z: 1}\n", "{a: {b: \"v\"}, z: 1}\n"}}) {
    INFO(before);
    const SourcePtr source = make_source("file", before);
    Diagnostics diagnostics;
    CHECK(with_value(source, parse_yaml(source, diagnostics).value(), {"a", "b"}, "v") == after);
  }
}

TEST_CASE("document: a value that would not read back is not set") {
  const Node document = yaml_tree("z: 1\n...\n");
  CHECK(error_of_kind(ErrorKind::Configuration, [&] {
          with_value(document.span.source, document, {"a", "b"}, "v");
        }) == "cannot change file without upsetting its layout; set `a.b` to `v` there yourself");
}

TEST_CASE("document: a diff has one hunk with two lines of context") {
  const SourcePtr source = make_source("f", "1\n2\n3\n4\n5\n6\n7\n8");
  CHECK(unified_diff(source, {{{source, 6, 7}, "x\ny"}}) ==
        "--- f\n+++ f\n@@ -2,5 +2,6 @@\n 2\n 3\n-4\n+x\n+y\n 5\n 6\n");
  CHECK(unified_diff(source, {{{source, 0, 2}, ""}, {{source, 4, 4}, "x\n"}}) ==
        "--- f\n+++ f\n@@ -1,4 +1,4 @@\n-1\n 2\n+x\n 3\n 4\n");
  CHECK(unified_diff(source, {{{source, 14, 14}, "7\n"}}) ==
        "--- f\n+++ f\n@@ -6,3 +6,4 @@\n 6\n 7\n+7\n 8\n\\ No newline at end of file\n");
}

TEST_CASE("document: a key path is names with optional indexes") {
  const KeyPath path = parse_key_path("Roles[12].Name").value();
  REQUIRE(path.size() == 2);
  CHECK(path[0].key == "Roles");
  CHECK(path[0].index == 12U);
  CHECK(path[1].key == "Name");
  CHECK_FALSE(path[1].index.has_value());
  for (const std::string text : {"", "a.", "a[", "a[]", "a[-1]", "a[1]b", "a[1][2]", "1a", "a b"}) {
    INFO(text);
    CHECK_FALSE(parse_key_path(text).has_value());
  }
}

TEST_CASE("document: setting a path changes one value or says why it cannot") {
  const auto after_setting = [](const char* path) {
    Node document = yaml_tree("a: [{b: 1}]\nc: 2");
    set_at(document, parse_key_path(path).value(), Node::of_text("v"));
    return tree_as_json(document);
  };
  CHECK(after_setting("A[0].B") == R"({"a":[{"b":"v"}],"c":2})");
  CHECK(after_setting("a[1].b") == R"({"a":[{"b":1},{"b":"v"}],"c":2})");
  CHECK(after_setting("d.e[0]") == R"({"a":[{"b":1}],"c":2,"d":{"e":["v"]}})");
  CHECK(error_of_kind(ErrorKind::Invalid, [&] {
          after_setting("a[2].b");
        }).starts_with("cannot set `a[2]`, because the list has 1 item;"));
  CHECK(error_of_kind(ErrorKind::Invalid, [&] {
          after_setting("c.d");
        }).starts_with("cannot set `d`, because the file has something else"));
}

}  // namespace ml_task::test
