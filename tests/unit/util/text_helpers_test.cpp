// Splitting, matching, numbers and sizes, and reading other people's JSON.

#include "tests/support/user.hpp"
#include "util/text.hpp"

namespace ml_task::test {

TEST_CASE("util: splitting and joining keep empty parts") {
  CHECK(split("", ',') == Strings{""});
  CHECK(split(",a,,", ',') == Strings{"", "a", "", ""});
  CHECK(join({"", "a", ""}, ", ") == ", a, ");
  CHECK(replace_all("aXXXb", "XX", "X") == "aXXb");
  CHECK(replace_all("a'b", "'", "''") == "a''b");
  CHECK(trim(" \t\r\na b\r\n") == "a b");
  CHECK(trim(" \n").empty());
}

TEST_CASE("util: letter case is ignored in ASCII only") {
  CHECK(equal_ignoring_case("PyTorch", "pytorch"));
  CHECK_FALSE(equal_ignoring_case("PyTorch", "pytorchddp"));
  CHECK_FALSE(equal_ignoring_case("[", "{"));
  CHECK(to_lower("ÉZ任") == "Éz任");
  CHECK(to_upper("éz任") == "éZ任");
}

TEST_CASE("util: a typo or a part of a name finds the closest candidate") {
  struct Row {
    std::string typed;
    std::string match;
  };
  const Strings names{"Tags", "Envs", "Env", "RoleReplicas", "Priority", "Id"};
  for (const Row& row : std::vector<Row>{
           {"PRIORITY", "Priority"},
           {"Tgas", "Tags"},
           {"Prioty", "Priority"},
           {"env", "Env"},
           {"Envx", "Envs"},
           {"Replicas", "RoleReplicas"},
           {"PriorityLevel", "Priority"},
           {"Togo", ""},
           {"Ro", ""},
           {"Identity", ""},
           {"", ""},
       }) {
    INFO(row.typed);
    CHECK(closest_match(row.typed, names).value_or("") == row.match);
  }
}

TEST_CASE("util: numbers and booleans must be the whole text") {
  CHECK(parse_integer("+7") == 7);
  CHECK(parse_integer("-7") == -7);
  CHECK(parse_number("1e-3") == 0.001);
  for (const std::string bad : {"", "+", "+-7", " 7", "7 ", "1,5", "1_000"}) {
    INFO(bad);
    CHECK_FALSE(parse_integer(bad));
    CHECK_FALSE(parse_number(bad));
  }
  CHECK_FALSE(parse_integer("7.0"));
  CHECK(parse_boolean("YES") == true);
  CHECK(parse_boolean("Off") == false);
  CHECK_FALSE(parse_boolean("y").has_value());
}

TEST_CASE("util: a size is read in GiB") {
  struct Row {
    std::string text;
    std::optional<double> gibibytes;
  };
  for (const Row& row : std::vector<Row>{
           {"8", 8},
           {"8G", 8},
           {"8 GB", 8},
           {"1.5GiB", 1.5},
           {"512Mi", 0.5},
           {"2t", 2048},
           {"", {}},
           {"Gi", {}},
           {"-8", {}},
           {"8Ki", {}},
           {"8Gigs", {}},
       }) {
    INFO(row.text);
    CHECK(parse_gibibytes(row.text) == row.gibibytes);
  }
}

TEST_CASE("util: numbers and sizes and lists are written for people") {
  CHECK(format_number(100) == "100");
  CHECK(format_number(0) == "0");
  CHECK(format_number(2.0 / 3) == "0.667");
  CHECK(count_of(1, "GPU") == "1 GPU");
  CHECK(count_of(1.5, "core") == "1.5 cores");
  CHECK(format_bytes(999) == "999 B");
  CHECK(format_bytes(1000) == "1.0 KiB");
  CHECK(format_bytes(3U << 19U) == "1.5 MiB");
  CHECK(format_bytes(std::uint64_t{1} << 50U) == "1024.0 TiB");
  CHECK(list_choices({"a"}) == "`a`");
  CHECK(list_choices({"a", "b", "c"}) == "`a`, `b` or `c`");
}

TEST_CASE("util: JSON of an unexpected type reads as empty") {
  const Json json =
      *parse_json(R"({"n": "12", "x": 1.5, "t": "true", "blank": [0, "", {"a": false}]})");
  const JsonView view(json);
  CHECK(view["n"].integer() == 12);
  CHECK(view["x"].text() == "1.5");
  CHECK_FALSE(view["x"].integer());
  CHECK_FALSE(view["t"].flag());
  CHECK(view["n"].items().empty());
  CHECK_FALSE(view["n"]["deeper"]["still"].is_set());
  CHECK(view["blank"].is_set());
  CHECK_FALSE(view["blank"].has_content());
  CHECK(view.has_content());
}

TEST_CASE("util: JSON is refused only if its real nesting is too deep") {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  CHECK(parse_json(nested(64)).has_value());
  CHECK_FALSE(parse_json(nested(65)).has_value());
  CHECK(parse_json("\"\\\"" + nested(65) + "\"").has_value());
}

TEST_CASE("util: printed JSON has no raw control character or invalid byte") {
  CHECK(to_compact_json("a\u009B©\x1B\u0085z") == "\"a\\u009b©\\u001b\\u0085z\"");
  CHECK(to_compact_json("\xFF") == "\"\uFFFD\"");
  CHECK(to_compact_json(json_number(2.0)) == "2");
}

}  // namespace ml_task::test
