// A value of `--var` or of a sweep stays text in a command. In these commands `@` is its place.

#include <fmt/core.h>

#include <random>

#include "task/task_file.hpp"
#include "tests/support/mock_server.hpp"

namespace ml_task::test {
namespace {

TaskFile file_with(const std::string& command, const std::string& value,
                   const std::string& more = "") {
  return TaskFile(make_source("task.yaml", task_running(replace_all(command, "@", "${V}"), more)),
                  {.template_values = {{"V", value}}});
}

/// Returns nothing if the value is refused.
std::optional<std::string> filled(const std::string& command, const std::string& value) {
  const TaskFile file = file_with(command, value);
  return file.diagnostics().has_errors() ? std::nullopt : std::optional(file.task().command());
}

/// Makes scripts that print a value through constructs within constructs, and values to break them.
class Generator {
 public:
  explicit Generator(unsigned seed) : random_(seed) {}

  std::string value() {
    static const Strings parts{"a",          "7",      " ",        "\n",      "\t",       "'",
                               "\"",         "\\",     "\\\\",     "`",       "$",        "$u",
                               ";",          "&",      "|",        "(",       ")",        "{",
                               "}",          "[",      "]",        "*",       "#",        "~",
                               "!",          "/",      "%",        "中",      "\\n",      "\\\n",
                               "\nE1\n",     "\nE2\n", "E3",       "\nE2)\n", "$(>ran)",  "`>ran`",
                               "x[$(>ran)]", ";>ran;", "\n>ran\n", "<(>ran)", "($(>ran))"};
    std::string text;
    for (std::size_t count = 1 + random_() % 4; count > 0; --count) {
      text += pick(parts);
    }
    return text;
  }

  /// In each form, `C` is a command, `W` a word, and `Q` text within double quotes.
  std::string command(int depth) {
    static const Strings leaves{"p W\n",
                                "p W W\n",
                                "p W # it's @\n",
                                "x=W; p \"$x\"\n",
                                "x=(a W # ) '\n); p \"${x[1]}\"\n",
                                "cat <<<W\n",
                                "cat <<'EN'\n' @ \"\nEN\n",
                                "cat <<EN\n\" H '\nEN\n",
                                "cat <<-EN\n\tH\n\tEN\n",
                                "cat <<EN; cat <<\\FN\nH\nEN\n@\nFN\n",
                                "x=${u:-W}; p \"$x\"\n",
                                "x=W; p \"${x#q}\" \"${s/b/@}\"\n",
                                "x=a@; p \"${x%@}\"\n",
                                "x=@; [[ $x == @ && ( a < b ) ]] && p same\n",
                                "x=@; case $x in @) p same;; esac\n",
                                "p $((1 << 2)) $# W\n",
                                "export x=W; p \"$x\"\n",
                                "p @>&1\n"};
    static const Strings evaluated{"x=$((@ + 1))",
                                   "x=\"$(( (1) + @ ))\"",
                                   "((x = @))",
                                   "x=$[@]",
                                   "x=\"$[ \"@\" ]\"",
                                   "[[ @ -eq 1 ]]",
                                   "[[ 1 -lt \"@\" || a ]]",
                                   "[[ -v @ ]]",
                                   "x[@]=1",
                                   "x=([@]=1)",
                                   "x=${s[@ ]}",
                                   "x=\"${s:@:1}\"",
                                   "x=${s:0:'@'}",
                                   "let x=@",
                                   "declare -i x=@",
                                   "declare @=1",
                                   "declare -a x=@",
                                   "declare x[@]=1",
                                   "read @ <<<a",
                                   "printf -v @ a",
                                   "unset s[@]",
                                   "test -v @",
                                   "for ((x = @; 0; )); do :; done",
                                   "x=$((${u:-@}))",
                                   "x=\"$@\"",
                                   "x=${s@}",
                                   ": >&x@"};
    static const Strings nests{"( C)\n",
                               "{ C}\n",
                               "if true; then C fi\n",
                               "for i in 1; do C done\n",
                               "f() { C}; f\n",
                               "case a in b|c) ;; a) C;; esac\n",
                               "case a in\n(a) C esac\n",
                               "# it's `\nC",
                               "CC",
                               "x=$( C); p \"$x\"\n",
                               "x=B; p \"$x\"\n",
                               "cat <( C)\n",
                               "((:); C)\n"};
    if (depth > 0 && random_() % 2 == 0) {
      return expand(pick(nests), depth - 1);
    }
    if (random_() % 5 == 0) {
      return "( " + pick(evaluated) + " ) 2>/dev/null\n";
    }
    return expand(pick(leaves), depth - 1);
  }

 private:
  const std::string& pick(const Strings& choices) { return choices[random_() % choices.size()]; }

  std::string word(int depth) {
    static const Strings forms{"@",     "a@b",   "'@'",          "'\"@ '", "$'@'",  "$'\\'@\\t'",
                               "\"Q\"", "\"Q\"", "\"' Q \\\"\"", "\\'@",   "$\"Q\""};
    return expand(pick(forms), depth);
  }

  /// `backticks` is the letter for those in this place.
  std::string quoted(int depth, const std::string& backticks) {
    static const Strings forms{"@", "a@ ", "${u:-@}", "${u:-\"@\"}", "${s:+a ${u-@}}", "\\$@"};
    if (depth > 0 && random_() % 2 == 0) {
      return expand(pick({"$( C)", backticks, "${u:-$( C)}"}), depth - 1);
    }
    return pick(forms);
  }

  std::string in_backticks(int depth, bool is_quoted) {
    std::string text = replace_all(replace_all(command(depth), "\\", "\\\\"), "`", "\\`");
    if (random_() % 2 == 0) {
      text = replace_all(text, "$", "\\$");
    }
    if (is_quoted && random_() % 2 == 0) {
      text = replace_all(text, "\"", "\\\"");
    }
    return '`' + text + '`';
  }

  /// `H` is text in a here-document, `N` a number for its end word, and `B` and `D` are backticks
  /// outside and within double quotes.
  std::string expand(const std::string& form, int depth) {
    std::string text;
    for (const char letter : form) {
      switch (letter) {
        case 'C':
          text += command(depth);
          break;
        case 'W':
          text += word(depth);
          break;
        case 'Q':
          text += quoted(depth, "D");
          break;
        case 'H':
          text += quoted(depth, "B");
          break;
        case 'B':
        case 'D':
          text += in_backticks(depth, letter == 'D');
          break;
        case 'N':
          text += std::to_string(depth + 1);
          break;
        default:
          text += letter;
      }
    }
    return text;
  }

  std::mt19937 random_;
};

/// Returns what each script printed, with `RAN` after it if it made the file `ran`.
Strings run_in_bash(const Strings& scripts) {
  User user;
  const std::string separator(1, '\0');
  user.write("scripts", join(scripts, separator) + separator);
  const Result result = user.shell(R"(set +eu; p() { printf '<%s>' "$@"; }; s=abc
      while IFS= read -rd '' script; do
        (eval "$script") </dev/null 2>&1
        if [ -e ran ]; then echo RAN; rm ran; fi
        printf '\0'
      done <scripts)");
  Strings printed = split(result.out, '\0');
  REQUIRE(printed.size() == scripts.size() + 1);
  return printed;
}

}  // namespace

TEST_CASE("bash prints any value unchanged from any place that is not refused") {
  const std::string stand_in = "4711";
  const int count = rounds(600, 10'000);
  Strings commands;
  Strings values;
  Strings scripts;
  for (int seed = 0; seed < count; ++seed) {
    Generator generator(seed);
    const std::string command = generator.command(3);
    // Command substitution drops a last line break.
    std::string value = generator.value();
    value += value.ends_with('\n') ? "z" : "";
    if (const std::optional<std::string> script = filled(command, value)) {
      commands.push_back(command);
      values.push_back(value);
      scripts.insert(scripts.end(), {replace_all(command, "@", "z" + stand_in), *script});
    }
  }
  const Strings printed = run_in_bash(scripts);
  int compared = 0;
  for (std::size_t i = 0; i < commands.size(); ++i) {
    INFO("command: " << commands[i] << "\nvalue: " << values[i]
                     << "\nfilled: " << scripts[2 * i + 1]);
    CHECK_LACKS(printed[2 * i + 1], "RAN");
    // bash cannot run a few of the commands, whatever the value.
    if (!contains(printed[2 * i], ": line ")) {
      compared += contains(printed[2 * i], stand_in) ? 1 : 0;
      CHECK(printed[2 * i + 1] == replace_all(printed[2 * i], "z" + stand_in, values[i]));
    }
  }
  CHECK(compared > count / 2);
}

TEST_CASE("a value that version 0.1.0 wrote rightly is written in the same bytes") {
  for (const auto& one : std::vector<std::array<std::string, 3>>{
           {"echo $((@ * 2)) $[@] ${x:@:@}", "8", "echo $((8 * 2)) $[8] ${x:8:8}"},
           {"n=1; ((@))", "n+RANK-0x1f", "n=1; ((n+RANK-0x1f))"},
           {"[[ @ -gt 1 && @ == a ]]; let x=@", "-2", "[[ -2 -gt 1 && -2 == a ]]; let x=-2"},
           {"echo $(($(wc -l <@) / 2))", "a b", "echo $(($(wc -l <'a b') / 2))"},
           {"echo ${rate[@]} \"${rate[@]}\"", "a b", "echo ${rate['a b']} \"${rate[a b]}\""},
           {"echo ${MLP_@_NUM} $@", "PS", "echo ${MLP_PS_NUM} $PS"},
           {"for i in {1..@}; do :; done", "3", "for i in {1..3}; do :; done"},
           {"echo `echo @` $dir@", "/a b", "echo `echo '/a b'` $dir'/a b'"},
           {R"(echo "`echo '@'`")", "$a", R"(echo "`echo '\$a'`")"},
           {"echo $'@'", "it's", R"(echo $'it'\''s')"},
           {R"(echo "${x:-@}" "${x#@}")", "/a b", R"(echo "${x:-/a b}" "${x#/a b}")"},
           {"export @; local x=@", "a=$b", "export 'a=$b'; local x='a=$b'"},
           {"exec @>log # @", "3", "exec 3>log # 3"},
           {"echo a @ b", "", "echo a  b"}}) {
    CHECK(filled(one[0], one[1]).value_or("refused") == one[2]);
  }
}

TEST_CASE("a value that cannot be made safe is refused with a fix and is not quoted back") {
  for (const auto& one : std::vector<std::array<std::string, 3>>{
           {"echo $((@ + 1))", "$(hidden)", "give a whole number"},
           {"echo $((@ + 1))", "hidden", "give a whole number"},
           {"[[ \"@\" -eq 1 ]]", "0.5", "give a whole number"},
           {"x[@]=1", "x[$(hidden)]", "without `$`"},
           {"cat <<END\n@\nEND", "a\nEND\nhidden", "another word"},
           {"cat <<END\nE@@\nEND\ncat <<ENN\nE@@\nENN", "N", "another word"},
           {"echo \"$@\"", "(hidden)", "write `\\$`"},
           {"echo $DIR_@", "hidden", "in braces"},
           {"cat <<END\n$(echo '@')\nEND", "hidden\\\nb", "`value=${V}`"},
           {"echo " + replace_all(std::string(100, '('), "(", "$( ") + "@", "a;hidden",
            "only letters"}}) {
    INFO(one[0]);
    const std::vector<Diagnostic> found = file_with(one[0], one[1]).diagnostics().sorted();
    REQUIRE(found.size() == 1);
    CHECK(found[0].severity == Severity::Error);
    CHECK(found[0].code == "unsafe-value");
    CHECK_HAS(found[0].help, one[2]);
    CHECK_LACKS(found[0].message + found[0].help, "hidden");
  }
}

TEST_CASE("a value is quoted for what Entrypoint leaves open and replaces a whole default") {
  CHECK(file_with("echo \"a", "$(id)", "Args: ${V}\"").task().command() == "echo \"a \\$(id)\"");
  CHECK(filled("echo ${V:-${OTHER}} @>file", "1") == "echo 1 '1'>file");
}

}  // namespace ml_task::test
