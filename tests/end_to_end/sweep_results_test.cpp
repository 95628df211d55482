// Metrics, early stopping and results.

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

std::string column_text(const Json& rows, const char* field) {
  Strings cells;
  for (const Json& row : rows) {
    cells.push_back(JsonView(row)[field].text());
  }
  return join(cells, " ");
}

}  // namespace

TEST_CASE("results rank trials so that NaN and missing values and failures never win") {
  User user;
  const MockServer server(user, R"(Outcomes:
    - {Name: a-nan, RunFor: 0, Log: ["acc=0.99", "acc=nan"]}
    - {Name: a-none, RunFor: 0, Log: ["val_acc=1", "Top-1 is 7"]}
    - {Name: a-json, RunFor: 0, Log: ['{"acc": 0.95}', '{"step": 2, "acc": 0.5}']}
    - {Name: a-plain, RunFor: 0, Log: ["acc: 0.75, Top-1 is 3"]}
    - {Name: a-failed, RunFor: 0, ExitCode: 1, Log: ["acc=1"]})");
  user.write("task.yaml", task_running("echo ${a}"));
  CHECK_EXIT(user.run({"sweep", "run", "-c", "task.yaml", "--name", "s", "--param",
                       "a=nan,none,json,plain,failed", "--metric", "acc"}),
             10);
  const auto results = [&](const Strings& options) {
    return user.run(Strings{"sweep", "results", "s", "-o", "json"} + options).json();
  };
  CHECK(column_text(results({}), "Trial") == "s-a-plain s-a-json s-a-failed s-a-nan s-a-none");
  CHECK(column_text(results({}), "MetricText") == "0.75 0.5 1 NaN ");
  CHECK(results({})[3]["Metric"].is_null());
  CHECK(results({"--goal", "min"})[0]["Metric"] == 0.5);
  CHECK(results({"--use", "best"})[0]["Metric"] == 0.99);
  CHECK(results({"--metric", R"(Top-1 is (\d+))", "--goal", "max"})[0]["Metric"] == 7);
  CHECK(results({})[0]["Metric"] == 0.75);

  user.write("best.yaml", user.run({"sweep", "results", "s", "--best"}).out);
  CHECK_HAS(user.read("best.yaml"), "echo plain");
  CHECK_EXIT(user.run({"submit", "best.yaml"}), 0);
}

TEST_CASE("a user's text stays text in a sweep's CSV and page") {
  User user;
  const MockServer server(user, "Outcomes: [{RunFor: 0, Log: ['<i>=1']}]");
  user.write("task.yaml", task_running("echo ${a}"));
  CHECK_EXIT(
      user.run({"sweep", "run", "-c", "task.yaml", "--name", "s", "--param",
                R"(a==1+1,-3,"><script>alert(1)</script>,中)", "--metric", "<i>", "--goal", "max"}),
      0);
  const std::string csv =
      user.run({"sweep", "results", "s", "-o", "csv", "--html", "page.html"}).out;
  CHECK(csv.starts_with("\xEF\xBB\xBFTrial,Id,Status,<i>,"));
  CHECK_HAS(csv, ",'=1+1\n");
  CHECK_HAS(csv, ",-3\n");
  CHECK_HAS(csv, ",\"\"\"><script>");
  const std::string page = user.read("page.html");
  CHECK_HAS(page, "<td>&quot;&gt;&lt;script&gt;alert(1)");
  for (const char* const unwanted : {"<script>alert", "<i>", "nan", "http"}) {
    CHECK_LACKS(page, unwanted);
  }
}

TEST_CASE("the example sweep finds its optimum and early stopping finds it in half the steps") {
  User user;
  user.environment["ML_TASK_PROFILE"] = "local";
  std::map<std::string, int> steps;
  for (const Strings& options :
       {Strings{"--name", "whole"}, Strings{"--name", "halved", "--early-stop", "1"}}) {
    const Result result =
        user.shell(R"(cd "$1" && ml_task sweep run examples/sweep/sweep.yaml -o json "${@:2}")",
                   Strings{source_path("")} + options);
    CHECK_EXIT(result, 0);
    CHECK_LACKS(result.err, "warning");
    const Json trials = result.json();
    CHECK(trials[0]["Parameters"]["lr"] == "0.3");
    CHECK(trials[0]["Status"] == "Success");
    for (const Json& trial : trials) {
      steps[options[1]] += trial["Steps"].get<int>();
    }
  }
  CHECK(steps["whole"] == 9 * 27);
  CHECK(steps["halved"] <= steps["whole"] / 2);
  CHECK_HAS(user.run({"sweep", "status", "halved"}).out, "Early stopping saved");
}

}  // namespace ml_task::test
