// The log service's queries and pages, and the file from which a real task's lines come.

#include "server/api/log_search.hpp"

#include "server/api/api_error.hpp"
#include "server/runner/log_file.hpp"
#include "tests/unit/server/server_rig.hpp"

namespace ml_task::test {
namespace {

using namespace std::chrono_literals;

/// Follows a search through all its pages. Returns the lines, with `|` at the end of each page.
std::string search_all_pages(ServerRig& rig, const std::string& id, const std::string& patch) {
  Json request{{"TopicId", server::server_log_topic},
               {"Query", "__tag__mlp_customtask__:" + id},
               {"StartTime", 0},
               {"EndTime", to_unix_ms(now())},
               {"Sort", "asc"}};
  request.merge_patch(quoted_json(patch));
  std::string lines;
  for (int pages = 0; pages < 10; ++pages) {
    const http::Response response =
        rig.send({.path = "/SearchLogs", .body = request.dump()}, "TLS").response;
    Json page = Json::parse(response.body);
    if (response.status != 200) {
      return page["ErrorCode"];
    }
    for (const Json& row : page["Logs"]) {
      lines += replace_all(row["__content__"].get<std::string>(), "line ", "");
    }
    lines += '|';
    if (page["ListOver"] == true) {
      break;
    }
    request["Context"] = page["Context"];
  }
  return lines;
}

}  // namespace

TEST_CASE("server: a log query matches by words and phrases and tags") {
  struct Row {
    const char* query;
    bool matches;
  };
  const server::LogRow line{.job_id = "t-1", .index = 2, .text = "CUDA out of memory (step 7)"};
  for (const Row& row : std::vector<Row>{
           {"cuda", true},
           {"mem*", true},
           {"*", true},
           {"memory cuda", true},
           {"memory nccl", false},
           {"memory AND nccl", false},
           {"nccl OR memory", true},
           {"\"Out Of\"", true},
           {"\"of out\"", false},
           {"\"(step 7)\"", true},
           {"NOT cuda", false},
           {"NOT nccl cuda", true},
           {"cuda OR nccl AND loss", true},
           {"(cuda OR nccl) AND loss", false},
           {"NOT(nccl OR cuda)", false},
           {"__tag__mlp_customtask__:t-1", true},
           {"__tag__mlp_customtask__:t-", false},
           {"__tag__role_index__:2", true},
           {"__tag__role_index__:0", false},
       }) {
    INFO(std::string(row.query));
    CHECK(server::LogSearch::parse(row.query).matches(line) == row.matches);
  }
}

TEST_CASE("server: a malformed log query is refused") {
  const std::string too_deep = std::string(40, '(') + "a" + std::string(40, ')');
  for (const std::string& query :
       Strings{"", "(a", "a)", "()", "\"a", "a AND", "a OR", "NOT", too_deep}) {
    INFO(query);
    CHECK_THROWS_AS(server::LogSearch::parse(query), server::ApiError);
  }
}

TEST_CASE("server: a log query names a job only if every match must be that job's") {
  const auto job_of = [](const char* query) {
    const std::set<std::string> ids =
        server::LogSearch::parse(replace_all(query, "JOB", "__tag__mlp_customtask__:t-1"))
            .job_ids();
    return join(Strings(ids.begin(), ids.end()), " ");
  };
  CHECK(job_of("loss AND (JOB)") == "t-1");
  CHECK(job_of("loss OR JOB") == "");
  CHECK(job_of("NOT JOB") == "");
  CHECK(job_of("(JOB OR JOB2) AND loss") == "t-1 t-12");
}

TEST_CASE("server: pages of a log hold each line once") {
  ServerRig rig;
  server::Outcome& outcome = rig.scenario.outcomes.front();
  outcome.numbered_lines = 5;
  SUBCASE("when the lines have different times") {
    outcome.run_for = 5s;
  }
  SUBCASE("when they share one millisecond") {
    outcome.run_for = 0s;
  }
  const std::string id = rig.submit();
  rig.run(6);
  CHECK(search_all_pages(rig, id, "{'Limit': 2}") == "12|34|5|");
  CHECK(search_all_pages(rig, id, "{'Limit': 2, 'Sort': 'desc'}") == "54|32|1|");
  CHECK(search_all_pages(rig, id, "{'Limit': 5}") == "12345|");
  CHECK(search_all_pages(rig, "*", "{}") == "12345|");
  rig.scenario.log_paging_limit = 3;
  CHECK(search_all_pages(rig, id, "{'Limit': 2}") == "12|3|");
}

TEST_CASE("server: a log search misses the lines that are late or lagging") {
  ServerRig rig;
  rig.scenario.outcomes = {
      {.start_after = 0s, .run_for = 6s, .numbered_lines = 6, .late_every = 3}};
  const std::string id = rig.submit();
  rig.run(4);
  CHECK(search_all_pages(rig, id, "{}") == "1245|");
  rig.run(2);
  CHECK(search_all_pages(rig, id, "{}") == "123456|");
  rig.scenario.log_lag = 4s;
  CHECK(search_all_pages(rig, id, "{}") == "123|");
}

TEST_CASE("server: a log search needs a topic and a job and times") {
  ServerRig rig;
  CHECK(search_all_pages(rig, "t-1", "{}") == "|");
  CHECK(search_all_pages(rig, "t-1", "{'TopicId': 'none'}") == "TopicNotExists");
  for (const char* const patch :
       {"{'Limit': 0}", "{'Limit': 1001}", "{'EndTime': null}", "{'Query': 'loss'}"}) {
    CHECK(search_all_pages(rig, "t-1", patch) == "InvalidArgument");
  }
}

TEST_CASE("server: an instance's log file gives whole lines once and in order") {
  FakeClock clock;
  const User user;
  const Path file = user.home() / "log";
  server::LogWriter writer(file);
  server::InstanceRecord instance{.role = "worker"};
  std::vector<server::LogRow> rows;
  const auto flush_and_read = [&] {
    REQUIRE(writer.flush());
    REQUIRE(server::read_new_lines(file, "t-1", instance, rows));
  };
  writer.add(" one two\n\nthr");
  flush_and_read();
  CHECK(rows.size() == 2);

  clock.advance(-1h);
  writer.add("ee");
  writer.close();
  flush_and_read();
  REQUIRE(rows.size() == 3);
  CHECK(rows[0].text == " one two");
  CHECK(rows[1].text == "");
  CHECK(rows[2].text == "three");
  CHECK(rows[2].time == FakeClock::start);

  // A line without an end is broken, or it would fill the memory.
  writer.add(std::string(1 << 20, 'x'));
  flush_and_read();
  CHECK(rows.back().text.size() == 1 << 20);
}

}  // namespace ml_task::test
