#include "sbatch/directives.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "shell/quoting.hpp"
#include "util/text.hpp"

namespace ml_task::sbatch {
namespace {

/// Each is its name, then `/` and its letter if it has one, then `=` if it needs a value.
constexpr std::string_view option_table =
    "account/A= acctg-freq= array/a= batch= bb= bbf= begin/b= chdir/D= cluster-constraint= "
    "clusters/M= comment= constraint/C= container= container-id= contiguous core-spec/S= "
    "cores-per-socket= "
    "cpu-freq= cpus-per-gpu= cpus-per-task/c= deadline= delay-boot= dependency/d= distribution/m= "
    "error/e= exclude/x= exclusive export= export-file= extra= extra-node-info/B= get-user-env "
    "gid= "
    "gpu-bind= gpu-freq= gpus/G= gpus-per-node= gpus-per-socket= gpus-per-task= gres= gres-flags= "
    "hint= hold/H ignore-pbs input/i= job-name/J= kill-on-invalid-dep= licenses/L= mail-type= "
    "mail-user= "
    "mcs-label= mem= mem-bind= mem-per-cpu= mem-per-gpu= mincpus= network= nice no-kill/k "
    "no-requeue nodefile/F= nodelist/w= nodes/N= ntasks/n= ntasks-per-core= ntasks-per-gpu= "
    "ntasks-per-node= "
    "ntasks-per-socket= open-mode= output/o= overcommit/O oversubscribe/s parsable partition/p= "
    "prefer= priority= profile= propagate qos/q= quiet/Q reboot requeue reservation= segment= "
    "signal= "
    "sockets-per-node= spread-job switches= tasks-per-node= test-only thread-spec= "
    "threads-per-core= time/t= time-min= tmp= tres-bind= tres-per-task= uid= use-min-nodes "
    "verbose/v wait/W "
    "wait-all-nodes= wckey= wrap= container-image= container-mounts= container-workdir= "
    "container-name= container-env= container-writable";

struct KnownOption {
  std::string name;
  char letter = 0;
  bool needs_value = false;
};

const std::vector<KnownOption>& known_options() {
  static const std::vector<KnownOption> options = [] {
    std::vector<KnownOption> all;
    for (const std::string& entry : split(option_table, ' ')) {
      const std::size_t slash = entry.find('/');
      all.push_back({entry.substr(0, entry.find_first_of("/=")),
                     slash == std::string::npos ? '\0' : entry[slash + 1], entry.ends_with('=')});
    }
    return all;
  }();
  return options;
}

/// Quotes group, a backslash escapes, and a bare `#` starts a comment. Nothing if a quote is open.
std::optional<Strings> words_of(std::string_view text) {
  Strings words;
  bool is_in_word = false;
  char open_quote = 0;
  for (std::size_t i = 0; i < text.size() && (open_quote != 0 || text[i] != '#'); ++i) {
    if (open_quote == 0 && (text[i] == ' ' || text[i] == '\t')) {
      is_in_word = false;
      continue;
    }
    if (!std::exchange(is_in_word, true)) {
      words.emplace_back();
    }
    if (text[i] == '\\' && i + 1 < text.size()) {
      words.back() += text[++i];
    } else if (text[i] == open_quote || (open_quote == 0 && (text[i] == '"' || text[i] == '\''))) {
      open_quote = open_quote == 0 ? text[i] : '\0';
    } else {
      words.back() += text[i];
    }
  }
  return open_quote == 0 ? std::optional(words) : std::nullopt;
}

class DirectiveReader {
 public:
  explicit DirectiveReader(Diagnostics& diagnostics) : diagnostics_(diagnostics) {}

  Directives read(const SourcePtr& script) && {
    const std::string& text = script->text;
    const std::size_t end = end_of_directives(text);
    for (std::size_t at = 0; at < text.size(); at = span_.end + 1) {
      span_ = {script, at, std::min(text.find('\n', at), text.size())};
      read_line(span_.text(), at < end);
    }
    if (last_named(directives_, "ignore-pbs") == nullptr) {
      directives_.insert(directives_.begin(), from_pbs_.begin(), from_pbs_.end());
    }
    return std::move(directives_);
  }

 private:
  void report(Severity severity, const char* code, std::string message, std::string help) {
    diagnostics_.add({.severity = severity,
                      .code = code,
                      .message = std::move(message),
                      .span = span_,
                      .help = std::move(help)});
  }

  void read_line(std::string_view line, bool is_in_time) {
    constexpr std::string_view marker = "#SBATCH";
    if (line.starts_with(marker) && is_in_time) {
      const std::optional<Strings> words = words_of(line.substr(marker.size()));
      words ? read_options(*words)
            : report(Severity::Error, "bad-directive", "a quote is never closed", "close it");
    } else if (line.starts_with(marker)) {
      report(Severity::Warning, "late-directive",
             "Slurm ignores this directive, because it comes after the first command",
             "move it above every command, `set -e` included");
    } else if (is_in_time && to_upper(trim(line)).starts_with("#SBATCH ")) {
      report(Severity::Warning, "not-a-directive", "Slurm takes this line for a comment",
             "write `#SBATCH` in capitals, at the very start of the line");
    } else if (line.starts_with("#PBS ")) {
      read_pbs(words_of(line.substr(4)).value_or(Strings()));
    } else if (line.starts_with("#BSUB ")) {
      report(Severity::Warning, "other-scheduler",
             "Slurm obeys `#BSUB` lines, but ml_task does not read them",
             "write it as an `#SBATCH` line");
    }
  }

  /// A site's plugins add options, so one that is not known is kept.
  KnownOption long_option(const std::string& name) {
    std::vector<KnownOption> matches;
    for (const KnownOption& option : known_options()) {
      if (option.name == name) {
        return option;
      }
      if (option.name.starts_with(name)) {
        matches.push_back(option);
      }
    }
    if (matches.size() == 1) {
      return matches.front();
    }
    Strings names;
    std::ranges::transform(matches.empty() ? known_options() : matches, std::back_inserter(names),
                           &KnownOption::name);
    const std::optional<std::string> closest = closest_match(name, names);
    report(matches.empty() && !closest ? Severity::Warning : Severity::Error, "unknown-directive",
           fmt::format("`--{}` is not an option of sbatch itself", name),
           matches.empty() ? (closest ? fmt::format("the closest is `--{}`", *closest) : "")
                           : "it could be " + list_choices(names));
    return {.name = name};
  }

  void read_options(const Strings& words) {
    for (auto word = words.begin(); word != words.end(); ++word) {
      if (equal_ignoring_case(*word, "hetjob") || equal_ignoring_case(*word, "packjob")) {
        directives_.push_back({"hetjob", std::nullopt, span_});
        continue;
      }
      const auto by_letter = std::ranges::find(known_options(), word->size() > 1 ? (*word)[1] : '-',
                                               &KnownOption::letter);
      const bool is_long = word->size() > 2 && word->starts_with("--");
      if (!is_long && (!word->starts_with('-') || by_letter == known_options().end())) {
        report(Severity::Error, "bad-directive", fmt::format("`{}` is not an option", *word),
               "write `--name=value` with no spaces around `=`, and quote a value that has spaces");
        return;
      }
      const std::size_t value_at = is_long ? word->find('=') : 1;
      const KnownOption option = is_long ? long_option(word->substr(2, value_at - 2)) : *by_letter;
      Directive directive{option.name == "tasks-per-node" ? "ntasks-per-node" : option.name,
                          std::nullopt, span_};
      if (is_long ? value_at != std::string::npos : word->size() > 2) {
        directive.value = word->substr(value_at + 1);
      } else if (option.needs_value && word + 1 != words.end()) {
        directive.value = *++word;
      } else if (option.needs_value) {
        report(Severity::Error, "bad-directive", fmt::format("`{}` has no value", *word),
               "give one");
        return;
      }
      warn_of_traps(directive.value.value_or(""), directive.name);
      directives_.push_back(std::move(directive));
    }
  }

  void warn_of_traps(const std::string& value, const std::string& name) {
    if (value.size() > 1 && value.starts_with('=')) {
      report(Severity::Warning, "literal-value",
             fmt::format("the value is `{}`, with its `=`", value),
             "after a short option, write a space in place of `=`");
    }
    if (contains(value, "$") || value.starts_with('~')) {
      report(Severity::Warning, "literal-value", "Slurm expands neither `$` nor `~` in a directive",
             "write the value out");
    }
    if (name == "time" && std::ranges::count(value, ':') == 1 && !contains(value, "-")) {
      report(Severity::Warning, "short-time",
             fmt::format("`{}` is minutes and seconds, not hours and minutes", value),
             fmt::format("for hours, write `{}:00`", value));
    }
  }

  void read_pbs(const Strings& words) {
    static const std::map<std::string, std::string> equivalents{
        {"-N", "job-name"},         {"-q", "partition"},  {"-A", "account"},
        {"-o", "output"},           {"-e", "error"},      {"nodes", "nodes"},
        {"ppn", "ntasks-per-node"}, {"walltime", "time"}, {"mem", "mem"},
        {"gpus", "gpus-per-node"}};
    std::vector<std::pair<std::string, std::string>> settings;
    for (std::size_t i = 0; i < words.size(); i += 2) {
      const std::string value = i + 1 < words.size() ? words[i + 1] : "";
      if (words[i] != "-l") {
        settings.emplace_back(words[i], value);
        continue;
      }
      for (const std::string& item :
           split(replace_all(replace_all(value, ":ppn", ",ppn"), ":gpus", ",gpus"), ',')) {
        settings.emplace_back(item.substr(0, item.find('=')), item.substr(item.find('=') + 1));
      }
    }
    for (const auto& [name, value] : settings) {
      if (equivalents.contains(name)) {
        from_pbs_.push_back({equivalents.at(name), value, span_});
      } else {
        report(Severity::Warning, "other-scheduler",
               fmt::format("Slurm obeys `#PBS` lines, but ml_task does not read `{}` in one", name),
               "write it as an `#SBATCH` line");
      }
    }
  }

  Diagnostics& diagnostics_;
  Span span_;
  Directives directives_;
  Directives from_pbs_;
};

}  // namespace

std::string Directive::line() const {
  return fmt::format("#SBATCH {}{}{}\n", name == "hetjob" ? "" : "--", quote_for_directive(name),
                     value ? '=' + quote_for_directive(*value) : "");
}

Directives read_directives(const SourcePtr& script, Diagnostics& diagnostics) {
  return DirectiveReader(diagnostics).read(script);
}

const Directive* last_named(const Directives& directives, std::string_view name) {
  const auto found =
      std::ranges::find(directives.rbegin(), directives.rend(), name, &Directive::name);
  return found == directives.rend() ? nullptr : &*found;
}

std::size_t end_of_directives(std::string_view script) {
  std::size_t at = 0;
  while (at < script.size()) {
    const std::string_view line = script.substr(at, script.find('\n', at) - at);
    if (!trim(line).empty() && !trim(line).starts_with('#')) {
      break;
    }
    at += line.size() + 1;
  }
  return std::min(at, script.size());
}

std::string quote_for_directive(std::string_view text) {
  if (shell_quote(text) == text) {
    return std::string(text);
  }
  std::string quoted = "\"";
  for (const char letter : text) {
    quoted += letter == '"' || letter == '\\' ? "\\" : "";
    quoted += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
  }
  return quoted + '"';
}

}  // namespace ml_task::sbatch
