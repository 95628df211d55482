// Files as people really save and type them.

#include <fmt/core.h>

#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

constexpr const char* clean = R"(# a comment
TaskName: 训练  # another
Entrypoint: |
  cat <<-END
  	Note：a tab and a colon stay
  	END
Tags: [a, b]
ImageUrl: python:3.10
Priority: 4
Framework: PyTorchDDP
ActiveDeadlineSeconds: 129600
TaskRoleSpecs:
  - RoleName: worker
    RoleReplicas: 2
    Flavor: custom
    ResourceSpec:
      CPU: 2
      Memory: 8
)";

Json report_on(User& user, const std::string& text, const Strings& options = {}) {
  user.write("task.yaml", text);
  return user.run(Strings{"validate", "task.yaml", "-o", "json"} + options).json().at(0);
}

std::string codes_in(const Json& report) {
  Strings codes;
  for (const Json& diagnostic : report["Diagnostics"]) {
    if (diagnostic["Severity"] != "note") {
      codes.push_back(diagnostic["Code"]);
    }
  }
  return join(codes, " ");
}

std::string with(const char* from, const char* to) {
  REQUIRE(contains(clean, from));
  return replace_all(clean, from, to);
}

std::string indented_with(const std::string& two_spaces) {
  const std::string marked =
      replace_all(replace_all(with("\n      ", "\n@@@"), "\n    ", "\n@@"), "\n  ", "\n@");
  return replace_all(marked, "@", two_spaces);
}

std::string converted(User& user, const char* encoding) {
  user.write("clean.yaml", clean);
  return user.shell("iconv -f UTF-8 -t $1 clean.yaml", {encoding}).out;
}

}  // namespace

TEST_CASE("a file saved or spelled another way gives the clean file's task") {
  User user;
  const Json wanted = report_on(user, clean);
  REQUIRE(codes_in(wanted).empty());
  for (const std::string& text :
       {"\uFEFF" + std::string(clean), converted(user, "UTF-16"),
        "\xFE\xFF" + converted(user, "UTF-16BE"), with("\n", "\r\n"), with("\n", "\r"),
        indented_with("\t"), with("Priority: 4", "Priority:\t4\t"),
        with("Priority: 4", "Priority: 4\n\t\n \t# a comment"), with("- RoleName", "-\tRoleName"),
        "---\n" + std::string(clean) + "---\n", with("Priority: 4", "priority: '4'"),
        with("PyTorchDDP", "pytorchddp"), with("Memory: 8", "Memory: 8Gi"), with("129600", "36h"),
        with("Flavor: custom", "Flavor: Custom"),
        "x-small: &small {CPU: 1, Memory: 8}\n" + with("      Memory: 8", "      <<: *small")}) {
    INFO(text);
    const Json report = report_on(user, text);
    CHECK(report["Valid"] == true);
    CHECK(report["Task"] == wanted["Task"]);
  }
}

TEST_CASE("an ambiguous file draws a message that names the cause and --fix gives the clean file") {
  User user;
  for (const auto& [text, cause] : std::vector<std::pair<std::string, std::string>>{
           {with("Priority: 4", "Priority：4"), "full-width colon"},
           {with("TaskRoleSpecs:", "TaskRoleSpecs："), "full-width colon"},
           {with("Priority: 4", "Priority: ４"), "full-width characters"},
           {with("[a, b]", "[a，b]"), "full-width comma"},
           {with("Priority: 4", "Priority:\u00A04"), "non-breaking"},
           {with("3.10", "3.10\u00A0"), "non-breaking"},
           {with("- RoleName", "-\u00A0RoleName"), "non-breaking"},
           {with("ImageUrl", "\u200BImageUrl"), "zero-width"},
           {indented_with("\u00A0\u00A0"), "non-breaking"},
           {indented_with("\u3000"), "full-width"},
           {with("Priority", "Priorty"), "unknown key"},
           {with("TaskName", "Name"), "unknown key"},
           {replace_all(with("RoleReplicas: 2", "rolereplicas：2"), "Memory", "Memry"),
            "full-width colon"}}) {
    INFO(text);
    const Json report = report_on(user, text, {"--strict"});
    CHECK(report["Valid"] == false);
    CHECK_HAS(report["Diagnostics"].dump(), cause);
    CHECK_HAS(report["Diagnostics"].dump(), R"("Fixable":true)");
    CHECK_EXIT(user.run({"validate", "--fix", "--strict", "task.yaml"}), 0);
    CHECK(user.read("task.yaml") == clean);
  }
  CHECK_HAS(report_on(user, converted(user, "GBK"))["Diagnostics"].dump(), "GBK");
}

TEST_CASE("a file that is not YAML draws the place and the likely cause") {
  User user;
  for (const auto& [lines, line, column, cause] :
       std::vector<std::tuple<std::string, int, int, std::string>>{
           {"Args: \"--a\nTags: [b]", 2, 7, "never closed"},
           {"Args: \"--a\nTags: [\"b\"]", 3, 9, "opens on line 2"},
           {R"(Args: "C:\data")", 2, 10, "backslash"},
           {"Args: *.txt", 2, 7, "reference"},
           {"Args: *txt", 2, 7, "reference"},
           {"Args: ! grep a", 2, 7, "tag"},
           {"Args: !{a}", 2, 7, "tag"},
           {"Args: a\rb", 2, 9, "carriage return"},
           {"Priority:4", 2, 1, "no space after it"},
           {"Priority:4\nArgs: a", 2, 1, "no space after it"},
           {"Args: @file", 2, 7, "the sign @"},
           {"Args: > out.txt", 2, 9, "starts a block"},
           {"Args: 说明: a", 2, 9, "holds `: `"},
           {"Tags: [a, b\nArgs: c", 2, 7, "not closed"},
           {"Args --lr\nTags: [a]", 2, 1, "ends with `: `"},
           {"```\nArgs: a", 2, 1, "Markdown"},
           {"---\nArgs: a", 3, 1, "would be lost"},
           {"Args: a\x02", 2, 8, "control character"},
           {"Args: \x1b\u2028: a", 2, 9, "holds `: `"},
           {R"(Tags: ["\'\'", @])", 2, 16, "the sign @"}}) {
    INFO(lines);
    const Json diagnostics = report_on(user, "TaskName: 训练\n" + lines + '\n')["Diagnostics"];
    REQUIRE(diagnostics.size() == 1);
    CHECK(diagnostics[0]["Line"] == line);
    CHECK(diagnostics[0]["Column"] == column);
    CHECK_HAS(diagnostics[0].dump(), cause);
  }
}

TEST_CASE("a single quote may be escaped inside double quotes") {
  User user;
  const Json report = report_on(user, clean + std::string(R"(Description: "it\'s 好 \\' \'")"));
  CHECK(report["Task"]["Description"] == R"(it's 好 \' ')");
}

TEST_CASE("control characters and line separators are text") {
  User user;
  const std::string text = "\x1b[1m \u2028 \u0085 \x7f \U00040000";
  const Json report = report_on(user, clean + ("# a\u2029Args: b\nDescription: " + text));
  CHECK(report["Task"]["Description"] == text);
  CHECK_FALSE(report["Task"].contains("Args"));
}

TEST_CASE("--fix mends curly quotes and tabs and keeps the file's mode and line ends") {
  User user;
  const Json wanted = report_on(user, clean)["Task"];
  for (const std::string& text : {with("python:3.10", "“python:3.10”"), indented_with("\t")}) {
    user.write("task.yaml", "\uFEFF" + replace_all(text, "\n", "\r\n"));
    CHECK_EXIT(user.run({"validate", "--strict", "task.yaml"}), 2);
    CHECK(user.shell("chmod 664 task.yaml; ml_task validate --fix --strict task.yaml >&2; stat -c "
                     "%a task.yaml")
              .out == "664\n");
    CHECK(user.read("task.yaml").starts_with("\uFEFF# a comment\r\n"));
    CHECK(report_on(user, user.read("task.yaml"))["Task"] == wanted);
  }
}

TEST_CASE("the warning about a tab shows its line but no secret on it") {
  User user;
  for (const char* const text : {"Envs:\n\t- {Name: T, Value: hunter2, IsPrivate: true}\n",
                                 "Envs:\n- Name: T\n  IsPrivate: true\n  Value:\n\t\thunter2\n",
                                 "ImageCredential:\n\tRegistryToken: hunter2\n"}) {
    INFO(text);
    const Result result = user.run({"validate", user.write("task.yaml", text)});
    CHECK_HAS(result.err, "[tab-indent]");
    CHECK_LACKS(result.err, "hunter2");
  }
  const std::string text = "Tags:\n\t- shown\nImageCredential: {RegistryToken: hunter2}\n";
  CHECK_HAS(user.run({"validate", user.write("task.yaml", text)}).err, "- shown");
}

TEST_CASE("--fix leaves what might be meant otherwise") {
  User user;
  for (const char* const line : {"EnableIdleResource: true", "Priorty: 6", "Preemptable: sometimes",
                                 "Description: “a quotation”", "DescriptionOld: x"}) {
    INFO(line);
    CHECK_FALSE(codes_in(report_on(user, clean + std::string(line), {"--fix"})).empty());
    CHECK(user.read("task.yaml") == clean + std::string(line));
  }
}

TEST_CASE("what wastes a night draws a warning whose advice works") {
  struct Pitfall {
    const char* code;
    std::string wrong;
    std::string advice;
    std::string right;
  };
  const std::string retry =
      "RetryOptions: {EnableRetry: true, MaxRetryTimes: 5, PolicySets: [InstanceReclaimed]}";
  const std::string task =
      "TaskName: a\nImageUrl: b\nTaskRoleSpecs: [{RoleName: worker, RoleReplicas: 1, Flavor: c}]\n";
  User user;
  for (const Pitfall& pitfall : std::vector<Pitfall>{
           {"preemptible-without-retry", "Entrypoint: a\nPreemptible: true", retry,
            "Entrypoint: a\nPreemptible: true\n" + retry},
           {"split-command", "Entrypoint: >\n  python a.py\n    --lr 1", "indent every line alike",
            "Entrypoint: >\n  python a.py\n  --lr 1"},
           {"split-command", "Entrypoint: |\n  python a.py # it's\n  --lr 1",
            "end the line before with ` \\`", "Entrypoint: |\n  python a.py \\\n  --lr 1"},
           {"split-command", "Entrypoint: >\n  python a.py \\\n  --lr 1",
            "start the value with `|`", "Entrypoint: |\n  python a.py \\\n  --lr 1"},
           {"odd-character", "Entrypoint: python a.py –lr 1", "dashes again",
            "Entrypoint: python a.py --lr 1"},
           {"public-secret", "Entrypoint: a\nEnvs: [{Name: HF_TOKEN, Value: abc}]",
            "IsPrivate: true",
            "Entrypoint: a\nEnvs: [{Name: HF_TOKEN, Value: abc, IsPrivate: true}]"}}) {
    INFO(pitfall.wrong);
    const Json report = report_on(user, task + pitfall.wrong);
    REQUIRE(codes_in(report) == pitfall.code);
    CHECK(report["Valid"] == true);
    CHECK_HAS(report["Diagnostics"][0]["Help"].get<std::string>(), pitfall.advice);
    CHECK(codes_in(report_on(user, task + pitfall.right)).empty());
  }
  for (const char* const harmless :
       {"Entrypoint: |\n  args=(\n    --lr 1\n  )\n  cat <<END\n  --x\n  END\n  echo 'a\n  --b'",
        "Entrypoint: a\nEnvs: [{Name: TOKENIZERS_PARALLELISM, Value: x}, {Name: SSH_KEY, Value: "
        "/a/b}, {Name: MAX_TOKEN, Value: 512}]"}) {
    CHECK(codes_in(report_on(user, task + harmless)) == "");
  }
}

TEST_CASE("--var fills any field after parsing and leaves other variables") {
  User user;
  const std::string text =
      "TaskName: run-${N}\nDescription: ${TEXT}\nEntrypoint: echo ${N} $N ${HOME} "
      "\\${N}\nImageUrl: ${IMAGE:-none}\nActiveDeadlineSeconds: ${T}\n"
      "TaskRoleSpecs:\n  - RoleName: worker\n    RoleReplicas: ${N}\n    Flavor: ml.g3a.large\n";
  CHECK(
      codes_in(report_on(user, text)) ==
      "unfilled-template unfilled-template unfilled-template unfilled-template unfilled-template");
  const Json report = report_on(user, text,
                                {"--var", "N=2", "--var", "T=1h", "--var", "IMAGE=a:1", "--var",
                                 "TEXT=a: [b\n${N} #c", "--var", "UNUSED=1"});
  CHECK(codes_in(report) == "unused-variable");
  CHECK(report["Task"]["TaskName"] == "run-2");
  CHECK(report["Task"]["Description"] == "a: [b\n${N} #c");
  CHECK(report["Task"]["Entrypoint"] == "echo 2 $N ${HOME} \\${N}");
  CHECK(report["Task"]["ImageUrl"] == "a:1");
  CHECK(report["Task"]["ActiveDeadlineSeconds"] == 3600);
  CHECK(report["Task"]["TaskRoleSpecs"][0]["RoleReplicas"] == 2);
}

TEST_CASE("a value of --var reaches the program as text wherever it stands") {
  User user;
  const std::string value = R"(a  'b' "c" $(touch x) `d` \ ; * $E)";
  for (const char* const command :
       {"printf '%s\\n' ${V}", "printf '%s\\n' \"${V}\"", "printf '%s\\n' '${V}'",
        "# it's\necho \"$(printf %s ${V})\"", "cat <<END\n${V}\nEND", "cat <<'END'\n${V}\nEND"}) {
    INFO(command);
    const Json task = report_on(user, task_running(command), {"--var", "V=" + value})["Task"];
    CHECK(user.shell(task["Entrypoint"]).out == value + '\n');
  }
}

TEST_CASE("a file past a limit is refused within 100 MB") {
  User user;
  std::string bomb = "a0: &a0 [x, x, x, x, x, x, x, x, x]\n";
  for (int level = 1; level < 12; ++level) {
    bomb +=
        fmt::format("a{0}: &a{0} [*a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}, *a{1}]\n",
                    level, level - 1);
  }
  constexpr std::size_t nearly_all = 1'000'000;
  for (const auto& [text, message] : std::vector<std::pair<std::string, std::string>>{
           {",", "[syntax]"},
           {"&a [*a]", "contains it"},
           {bomb, "100,000 values"},
           {std::string(nearly_all, '['), "64 levels"},
           {replace_all(std::string(nearly_all / 2, 'a'), "a", "a,").insert(0, "["),
            "100,000 values"},
           {replace_all(std::string(nearly_all / 8, 'a'), "a", "a: b\n\t\n"), "tab"},
           {replace_all(std::string(nearly_all / 11, 'a'), "a", "a,").insert(0, "["), "[syntax]"},
           {std::string(2 * nearly_all, '#'), "1 MiB"}}) {
    INFO(text.substr(0, 20));
    Process process = user.start({"validate", user.write("task.yaml", text)});
    const Result result = process.wait();
    CHECK_EXIT(result, 2);
    CHECK_HAS(result.err, message);
    CHECK((is_instrumented || result.peak_memory < 100'000'000));
  }
}

}  // namespace ml_task::test
