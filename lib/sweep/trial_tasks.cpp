#include "sweep/trial_tasks.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "resources/outlook.hpp"
#include "resources/quota.hpp"
#include "task/secrets.hpp"
#include "util/interrupt.hpp"
#include "util/json.hpp"

namespace ml_task::sweep {
namespace {

/// Whether a script or a program in `text` could be reading the variable.
bool mentions(std::string_view text, const std::string& name) {
  for (std::size_t at = text.find(name, 1); at != std::string::npos; at = text.find(name, at + 1)) {
    const bool ends_word =
        at + name.size() == text.size() || !is_identifier(text.substr(at, name.size() + 1));
    if (ends_word && contains("$\"'{:", text.substr(at - 1, 1))) {
      return true;
    }
  }
  return false;
}

void drop_mentioned(std::string_view text, Strings& names) {
  std::erase_if(names, [&](const std::string& name) {
    return mentions(text, name) || contains(text, parameters_variable);
  });
}

Strings unused_parameters(const Trial& trial, const TaskFile& file, const FrozenCode* code) {
  constexpr std::uint64_t largest_source = std::uint64_t{1} << 20U;
  Strings names;
  for (const auto& [name, value] : trial.parameters) {
    if (!is_task_key(name) && !file.filled_names().contains(name)) {
      names.push_back(name);
    }
  }
  drop_mentioned(file.task().command(), names);
  for (std::size_t i = 0; code != nullptr && !names.empty() && i < code->snapshot.entries.size();
       ++i) {
    if (const CodeEntry& entry = code->snapshot.entries[i];
        entry.kind == CodeEntry::Kind::File && entry.size <= largest_source) {
      drop_mentioned(read_file(code->snapshot.base / entry.path).value_or(""), names);
    }
  }
  return names;
}

void add_to(std::optional<double>& sum, std::optional<double> amount, std::optional<double> times) {
  sum = sum && amount && times ? std::optional(*sum + *amount * *times) : std::nullopt;
}

void add_to(Survey& survey, const Preparation& preparation, Trial& trial) {
  const Task& task = preparation.plan->task;
  const Amounts demand = demand_of(task.roles, preparation.queue);
  const std::optional<double> price = price_per_hour(task.roles, preparation.queue);
  std::optional<double> hours;
  if (task.deadline > Seconds()) {
    const std::int64_t tries = 1 + (task.retry.enabled ? task.retry.max_retries.value_or(1) : 0);
    hours = (*task.deadline * tries + task.exit_delay.value_or(Seconds())) /
            std::chrono::duration<double>(std::chrono::hours(1));
  }
  trial.gpus = demand.all_gpus();
  survey.gpus += trial.gpus;
  survey.are_sizes_known =
      survey.are_sizes_known && std::ranges::all_of(task.roles, [&](const Role& role) {
        return demand_of({role}, preparation.queue).cpu > 0;
      });
  add_to(survey.hourly_cost, price, 1);
  add_to(survey.max_cost, price, hours);
  add_to(survey.max_gpu_hours, trial.gpus, hours);
}

/// What repeats of one problem share. Warnings about the code are all at one key, but each names
/// other files.
std::string kind_of(const Diagnostic& diagnostic) {
  return fmt::format("{} {} {} {}", severity_name(diagnostic.severity), diagnostic.code,
                     diagnostic.span.begin,
                     diagnostic.code.starts_with("code-") ? diagnostic.message : "");
}

SubmitOptions with_task_file(SubmitOptions options, const Source& source) {
  options.code.task_file = source.name;
  return options;
}

}  // namespace

TrialTasks::TrialTasks(std::string sweep, SourcePtr source, Overrides overrides,
                       const SubmitOptions& options, Backend& backend)
    : sweep_(std::move(sweep)),
      source_(std::move(source)),
      overrides_(std::move(overrides)),
      options_(options),
      jobs_(backend.jobs()),
      preparer_(backend, with_task_file(options, *source_)) {}

TaskFile TrialTasks::file_for(const Trial& trial) const {
  Overrides overrides = overrides_;
  overrides.add_flag("--task_name", "TaskName", trial.name);
  overrides.trial_values["trial"] = trial.name;
  for (const auto& [name, value] : trial.parameters) {
    if (is_task_key(name)) {
      overrides.add_flag("--param " + name, name, value);
    } else {
      overrides.trial_values[name] = value;
      overrides.variables.push_back({name, value});
    }
  }
  overrides.variables.insert(overrides.variables.end(),
                             {{sweep_variable, sweep_},
                              {trial_variable, trial.name},
                              {parameters_variable, to_compact_json(trial.parameters)}});
  return TaskFile(source_, overrides);
}

Preparation TrialTasks::prepare(const Trial& trial, const TaskFile& file) {
  Task task = file.task();
  if (stored_code_.contains(task.code_path)) {
    task.code_path = stored_code_.at(task.code_path);
  }
  return preparer_.prepare(task, key_of(sweep_, trial.name, trial.attempt.number));
}

Survey TrialTasks::check_all(Sweep& sweep, const std::function<void(const Diagnostics&)>& show) {
  Survey survey;
  std::set<std::string> shown;
  bool is_first = true;
  for (Trial& trial : sweep.trials()) {
    if (!trial.is_wanted) {
      continue;
    }
    throw_if_interrupted();
    TaskFile file = file_for(trial);
    const std::optional<ErrorKind> failure = check_offline(file, jobs_, options_);
    const Preparation preparation = failure ? Preparation() : prepare(trial, file);
    file.report(preparation.findings);
    Diagnostics news = file.locate({});
    for (const Diagnostic& diagnostic : file.diagnostics().sorted()) {
      if (shown.insert(kind_of(diagnostic)).second) {
        news.add(diagnostic);
      }
    }
    show(news);
    if (!preparation.plan) {
      throw Error(failure.value_or(ErrorKind::Refused),
                  fmt::format("trial {} cannot be submitted, so none was", trial.name));
    }
    if (std::exchange(is_first, false)) {
      survey.unused_parameters = unused_parameters(trial, file, preparation.code.get());
    }
    add_to(survey, preparation, trial);
    code_paths_[trial.name] = file.task().code_path;
    if (preparation.code) {
      code_to_upload_[file.task().code_path] = preparation.code;
    }
  }
  return survey;
}

Plan TrialTasks::plan(const Trial& trial) {
  Preparation preparation = prepare(trial, file_for(trial));
  if (!preparation.plan) {
    const Finding& error =
        *std::ranges::find(preparation.findings, Severity::Error, &Finding::severity);
    throw Error(ErrorKind::Refused,
                fmt::format("trial {} cannot be submitted: {}", trial.name, error.message),
                error.code == "code-missing"
                    ? "`--accept-changes` gives the remaining trials the code that is here"
                    : error.help);
  }
  return std::move(*preparation.plan);
}

const std::string& TrialTasks::code_path_of(const Trial& trial) const {
  return code_paths_.at(trial.name);
}

std::vector<const FrozenCode*> TrialTasks::code_to_upload() const {
  std::vector<const FrozenCode*> archives;
  std::set<std::string> locations;
  for (const auto& [path, code] : code_to_upload_) {
    if (locations.insert(code->location).second) {
      archives.push_back(code.get());
    }
  }
  return archives;
}

void TrialTasks::use_stored_code(const std::string& code_path, const std::string& location) {
  stored_code_[code_path] = location;
  code_to_upload_.erase(code_path);
}

std::optional<std::string> TrialTasks::continue_earlier(const Trial& trial,
                                                        const std::string& task_hash) {
  const std::optional<EarlierTask> earlier = prepare(trial, file_for(trial)).earlier_task();
  if (!earlier || earlier->task_hash != task_hash) {
    return std::nullopt;
  }
  const std::string start = fmt::format(
      "unlike an upload made now, the code that the sweep began with {}\n  ", earlier->difference);
  if (!preparer_.use_earlier_code()) {
    return start + "it is no longer stored, so the remaining trials get a new upload";
  }
  code_to_upload_.clear();
  return start +
         "the remaining trials get that code too, so that they can be compared; "
         "`--accept-changes` gives them a new upload";
}

}  // namespace ml_task::sweep
