// Tables, the fields of `--format`, and jobs in words.

#include "cli/views/fields.hpp"
#include "cli/views/job_text.hpp"
#include "cli/views/table.hpp"
#include "tests/support/fake_backend.hpp"
#include "tests/support/user.hpp"
#include "tests/unit/cli/captured_stream.hpp"

namespace ml_task::test {
namespace {

/// Returns what `list` would print of one finished job, given these options.
std::string printed_fields(const Strings& words) {
  const cli::Command command{.name = "list", .options = cli::format_options()};
  const cli::Arguments arguments(command, words);
  const Variables environment;
  cli::Terminal terminal(environment);
  cli::Context context(arguments, environment, terminal);
  const Job job{.id = "t-1",
                .name = "train",
                .created = from_unix_ms(0),
                .progress = {.status = Status::Success, .finished = from_unix_ms(90'000)},
                .roles = {{.name = "worker", .replicas = 2}, {.name = "ps"}}};
  const CapturedStream out(STDOUT_FILENO);
  cli::FieldChoice(arguments, cli::FieldChoice::Subject::ListedJob)
      .print_jobs(std::vector{job}, context);
  return out.text();
}

}  // namespace

TEST_CASE("cli: a table lines up wide characters and leaves no space at a line's end") {
  cli::Table table({"NAME", "ID"});
  table.add_row({{"训练"}, {"1"}});
  table.add_row({{"a"}, {""}});
  CHECK(table.render({}) == "NAME  ID\n训练  1\na\n");
}

TEST_CASE("cli: a table's cell cannot start a line or drive the terminal") {
  cli::Table table({});
  table.add_row({{"a\nb\x1b[2J"}});
  const std::string text = table.render({});
  CHECK(std::ranges::count(text, '\n') == 1);
  CHECK_LACKS(text, "\x1b");
}

TEST_CASE("cli: a table is fitted by cutting one column and then by dropping the last ones") {
  // With its gaps the row is 35 wide. The name may be cut from 20 to 12, and 4 columns stay.
  cli::Table table({}, 1);
  table.add_row({{"i"}, {std::string(20, 'n')}, {"a"}, {"b"}, {"last"}});
  const std::vector<std::pair<std::size_t, std::string>> rows{
      {35, "i  nnnnnnnnnnnnnnnnnnnn  a  b  last\n"},
      {34, "i  nnnnnnnnnnnnnnnnnn…  a  b  last\n"},
      {27, "i  nnnnnnnnnnn…  a  b  last\n"},
      {26, "i  nnnnnnnnnnnnnnnn…  a  b\n"},
      {5, "i  nnnnnnnnnnn…  a  b\n"},
  };
  for (const auto& [width, text] : rows) {
    CHECK(table.render({}, width) == text);
  }
}

TEST_CASE("cli: a labelled value takes a row for each line and none if it is empty") {
  cli::Table table({});
  table.add_field("Name:", "a\nb\n");
  table.add_field("Nothing here:", " ");
  CHECK(table.render({}) == "Name:  a\n       b\n");
}

TEST_CASE("cli: --format picks and renames fields in the order given") {
  const std::vector<std::pair<Strings, std::string>> rows{
      {{"--format", "Status,Id"}, "Status   Id\nSuccess  t-1\n"},
      {{"--format", " jobid = key , ,nnode", "-ojson"},
       R"([{"key":"t-1","NNode":3}])"
       "\n"},
      {{"--format", "Elapsed,End,LaunchTime,Priority", "-ojson"},
       R"([{"Elapsed":90,"End":"1970-01-01T00:01:30Z","LaunchTime":"","Priority":null}])"
       "\n"},
  };
  for (const auto& [words, expected] : rows) {
    const std::string printed = printed_fields(words);
    CHECK(printed == expected);
  }
  const auto misspelt = error_kind_of([] { printed_fields({"--format", "Stats"}); });
  CHECK(misspelt == ErrorKind::Invalid);
}

TEST_CASE("cli: a listing's default fields need no further request") {
  const std::string printed = printed_fields({"-ojson"});
  CHECK_HAS(printed, R"("Id":"t-1","JobId":"t-1")");
  CHECK_LACKS(printed, "ExitCode");
  CHECK_LACKS(printed, "Image");
}

TEST_CASE("cli: roles are put in words") {
  const Role gpus{"worker", 2, ResourceSpec{"ml.pni2", 13, 234, 1}};
  const Role cores{"ps", 1, ResourceSpec{"", 4, 8, 0}};
  const Role named{"chief", 1, NamedFlavor{"ml.g3i.large"}};
  CHECK(cli::role_text(gpus) == "2 × ml.pni2 (1 GPU, 13 cores, 234 GiB)");
  CHECK(cli::role_text(cores) == "1 × CPU server (4 cores, 8 GiB)");
  CHECK(cli::role_text(named) == "1 × ml.g3i.large");
  CHECK(cli::short_roles_text({gpus, cores, named}) == "2×1 GPU + 4 CPU + ml.g3i.large");
}

}  // namespace ml_task::test
