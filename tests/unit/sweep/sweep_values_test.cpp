// A sweep's values as people type them and as spreadsheets save them.

#include "sweep/rows.hpp"
#include "sweep/sweep_file.hpp"
#include "sweep/value_list.hpp"
#include "tests/support/user.hpp"
#include "util/error.hpp"

namespace ml_task::sweep {
namespace {

using Cases = std::vector<std::pair<std::string, std::string>>;

std::string values_given(const std::string& text) {
  Strings values;
  try {
    for (const Point& point : points_of({.parameters = {parse_parameter("a=" + text)}})) {
      values.push_back(point.at("a"));
    }
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
  return join(values, " | ");
}

std::string said_of_grid(const std::string& yaml) {
  Diagnostics diagnostics;
  read_sweep_file(make_source("s", "Name: s\nTask: t\nGrid:\n  a: " + yaml), diagnostics);
  std::string said;
  for (const Diagnostic& one : diagnostics.sorted()) {
    said += std::string(severity_name(one.severity)) + ": " + one.help;
  }
  return said;
}

std::string said_of_rows(const std::string& csv) {
  try {
    return join(parse_rows("rows", csv).warnings, "\n");
  } catch (const Error& error) {
    return std::string("error: ") + error.what();
  }
}

}  // namespace

TEST_CASE("a parameter's commas part its values unless brackets hold them") {
  for (const auto& one : Cases{{"[32,32],[96,96]", "[32,32] | [96,96]"},
                               {"[32\\,32],[96\\,96]", "[32,32] | [96,96]"},
                               {"[32\\,32]", "[32,32]"},
                               {"(0.9, 0.99),none", "(0.9, 0.99) | none"},
                               {R"({"a":[1,2],"b":3},{})", R"({"a":[1,2],"b":3} | {})"},
                               {"(,),it's,5'", "( | ) | it's | 5'"},
                               {"5..30..5", "5 | 10 | 15 | 20 | 25 | 30"},
                               {"00..10..4,-2..-1", "00 | 04 | 08 | -2 | -1"},
                               {"9223372036854775806..9223372036854775807",
                                "9223372036854775806 | 9223372036854775807"},
                               {"../a,v1..v2", "../a | v1..v2"}}) {
    CHECK(values_given(one.first) == one.second);
  }
  CHECK(parse_parameter("a=choice([1,2],[3,4])").values == Strings{"[1,2]", "[3,4]"});
  for (const auto& one : Cases{{"[0.1,0.01]", "one value or several"},
                               {"[1,2],[3,4", "lacks its closing `]`"},
                               {R"("a,b","c")", "quotes do not keep"},
                               {"5..5..30", "step is too long"},
                               {"1..9..0", "whole steps"},
                               {"0..1..0.1", "whole steps"},
                               {"0..9000000000..2", "the limit"}}) {
    CHECK_HAS(values_given(one.first), one.second);
  }
}

TEST_CASE("a list or a range in another notation draws a warning") {
  const auto warning = [](const std::string& text) {
    return find_doubtful_value("a", parse_parameter("a=" + text).values);
  };
  for (const char* const text :
       {"0.1 0.01", "0.1;0.01", "1、2", "1-5", "0:10:2", "{1..5}", "1 .. 5", "1…5", "1..", "1..9:2",
        "1,2,...,9", "range(5)", "1,0。1", "1,000,2,000"}) {
    CHECK_MESSAGE(warning(text), std::string(text));
  }
  for (const char* const text : {"1e-5", "-1", "1..5,7..9..2", "2024-01-31", "32 32,64 64", "../a",
                                 "a b", "0,100", "000,001", "1.2.3"}) {
    CHECK_MESSAGE(!warning(text), std::string(text));
  }
}

TEST_CASE("a sweep file's list without brackets is named") {
  CHECK_HAS(said_of_grid("0.1, 0.01"), "error: write `[0.1, 0.01]`");
  CHECK_HAS(said_of_grid("0.1，0.01"), "error: write `[0.1, 0.01]`");
  CHECK_HAS(said_of_grid("\n    - 1..3, 7"), "error: write `[1..3, 7]`");
  CHECK_HAS(said_of_grid("0,1"), "warning: write `[0,1]`");
  CHECK_HAS(said_of_grid("adam, sgd"), "warning: write `[adam, sgd]`");
  for (const char* const clear : {"[0.1, 0.01]", "'0.9, 0.99'", "0.1", "\n    - 1,2\n    - 3,4"}) {
    CHECK(said_of_grid(clear) == "");
  }
}

TEST_CASE("what a spreadsheet leaves in rows is refused or named") {
  for (const auto& one :
       Cases{{"a,b\n800,x\n\"1,200\",y", "error: rows:3: `a` is `1,200`"},
             {"a\n\"128,256\"\n\"10,000.5\"", "error: rows:3: `a` is `10,000.5`"},
             {"a\n\"0,001\"", "error: rows:2: `a` is `0,001`"},
             {"a,b\n1,2\n\n3,#DIV/0!", "error: rows:4: `b` is `#DIV/0!`"},
             {"a\n#N/A", "error: rows:2: `a` is `#N/A`"},
             {"a,b\nx,1\ny,2\nTotal,3", "error: rows:4: it looks like a row of totals"},
             {"a,b\n1,x\n合计,\n2,y", "error: rows:3: it looks like a row of totals"},
             {"a,b,c\nx,1,0.1\ny,2,0.2\n,3,0.3", "error: rows:4: it looks like a row of totals"},
             {"a,b\n1,2\na,b\n3,4", "error: rows:3: it repeats the heading"},
             {"a,b\n1,5\n2,7\nAverage,6", "rows:4: it looks like a row of totals"},
             {"a\n\"12,500\"", "rows:2: `a` is `12,500`"},
             {"a\n10%\n20%", "rows:2: `a` is `10%`"},
             {"a\n1 200", "rows:2: `a` is `1 200`"},
             {"a\n０.１", "rows:2: `a` is `０.１`"},
             {"a\n(ms)\n1\n2", "rows:2: `a` is `(ms)`"},
             {"a\n1\nn/a\n2", "rows:3: `a` is `n/a`"},
             {"a\n−1", "rows:2: `a` is `−1`"},
             {"a,b\n1,x\n,y", "rows:3: `a` is empty"}}) {
    const std::string said = said_of_rows(one.first);
    CHECK_MESSAGE(said.starts_with(one.second), said);
  }
  for (const char* const clear :
       {"a\n\"32,32\"\n\"1,200\"", "a\n1\n2\n3", "a\n1\n2\nauto", "a,b\nmean,1\nmax,1\nsum,1",
        "a,b\ntotal,1\nx,2", "a,b\n#fff,32 64\n#1,", "a,b\n1,--fast\n2,",
        R"({"a": "1,200", "b": "#N/A"})"}) {
    CHECK(said_of_rows(clear) == "");
  }
}

}  // namespace ml_task::sweep
