#include "backend/runner.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "data/files.hpp"
#include "shell/quoting.hpp"
#include "task/grep_pattern.hpp"
#include "task/guard_checks.hpp"

namespace ml_task {
namespace {

constexpr Seconds usual_time_to_save{120};
/// After a signal, the guard lets a program be quiet for at least this long.
constexpr Seconds min_quiet_save{600};

std::string signal_name(const Guard& guard) {
  return guard.signal.empty() ? "TERM" : replace_all(guard.signal, "SIG", "");
}

std::string grep_options(const Strings& patterns) {
  Strings words;
  for (const std::string& pattern : patterns) {
    words.push_back("-e " + batch_quote(as_one_line(pattern)));
  }
  return join(words, " ");
}

std::string guard_settings(const Task& task) {
  const Guard& guard = task.guard;
  const Seconds stall_after = guard.stall_after.value_or(Seconds());
  const Seconds start_within = std::max(guard.start_within.value_or(Seconds()), stall_after);
  const Seconds quiet_save = std::max(time_to_save(task), min_quiet_save);
  std::string text = fmt::format("stall_after={} stall_text={} start_within={} start_text={}\n",
                                 stall_after.count(), format_duration(stall_after),
                                 start_within.count(), format_duration(start_within));
  text += fmt::format("watched_instance={} progress={}\n",
                      batch_quote(to_lower(watched_instance(task).value_or(""))),
                      batch_quote(as_one_line(guard.progress)));
  text += fmt::format("fail_on=({})\n", grep_options(guard.fail_on));
  text += fmt::format("save_time={} stalled_code={} matched_code={}\n", quiet_save.count(),
                      stalled_code, matched_code);
  return text;
}

}  // namespace

std::string runner_functions(const Task& task, const std::string& other_signal) {
  const std::string signal = task.guard.sends_signal() ? signal_name(task.guard) : other_signal;
  std::string text = fmt::format("warning_signal={}\n", batch_quote(signal));
  text += "try_mark=ML_TASK_TRY=$BASHPID.$RANDOM$RANDOM.\n";
  // A variable that is not set here could come from the task's environment.
  text += "warn_after=0 frees_space=0 main_process=0\n";
  text += "guard='' output_file='' log_mount='' helpers=()\n";
  text += guard_settings(task);
  return text + data::runner::processes + data::runner::run_command + data::runner::guard;
}

Seconds time_to_save(const Task& task) {
  if (!task.guard.sends_signal()) {
    return {};
  }
  if (task.guard.signal_before) {
    return *task.guard.signal_before;
  }
  if (task.deadline > Seconds()) {
    return std::clamp(*task.deadline / 4, Seconds(1), usual_time_to_save);
  }
  return usual_time_to_save;
}

}  // namespace ml_task
