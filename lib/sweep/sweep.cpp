#include "sweep/sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "backend/server_clock.hpp"
#include "task/checks.hpp"
#include "util/error.hpp"
#include "util/unicode.hpp"

namespace ml_task::sweep {

std::string Trial::status_word() const {
  if (attempt.phase < Phase::Live) {
    return "Pending";
  }
  return attempt.is_stopped_early && attempt.progress.has_ended() &&
                 !attempt.progress.has_succeeded()
             ? "EarlyStopped"
             : attempt.progress.status_word();
}

bool Trial::has_failed() const {
  return attempt.phase == Phase::Over && !attempt.progress.has_succeeded() &&
         !attempt.is_stopped_early;
}

double Trial::hours() const {
  const Progress& progress = attempt.progress;
  if (!progress.launched) {
    return 0;
  }
  const Time end =
      progress.finished.value_or(progress.has_ended() ? *progress.launched : server_now());
  return std::chrono::duration<double, std::ratio<3600>>(
             std::max(end - *progress.launched, Duration()))
      .count();
}

void Trial::start_attempt(int number) {
  earlier_gpu_hours = gpu_hours();
  attempt = {.number = number};
}

void Tally::add(const Trial& trial) {
  const Attempt& attempt = trial.attempt;
  ++trials;
  gpu_hours += trial.gpu_hours();
  if (attempt.phase == Phase::Pending) {
    ++pending;
  } else if (attempt.phase != Phase::Over) {
    ++live;
  } else if (attempt.progress.has_succeeded()) {
    ++succeeded;
  } else if (attempt.is_stopped_early) {
    ++stopped_early;
  } else if (attempt.progress.status == Status::Killed) {
    ++killed;
  } else {
    ++failed;
  }
}

Strings task_ids_of(const std::vector<Trial*>& trials) {
  Strings ids;
  ids.reserve(trials.size());
  for (const Trial* const trial : trials) {
    ids.push_back(trial->attempt.id);
  }
  return ids;
}

std::string key_of(const std::string& sweep, const std::string& trial, int attempt) {
  return fmt::format("sweep\n{}\n{}\n{}", sweep, trial, attempt);
}

Sweep::Sweep(std::string name) : name_(std::move(name)) {
  constexpr std::size_t longest_name = 60;
  if (name_.empty() || name_.starts_with('-') || count_characters(name_) > longest_name ||
      odd_name_character(name_)) {
    throw Error(
        ErrorKind::Invalid, fmt::format("a sweep cannot be named `{}`", name_),
        fmt::format("use up to {} letters, digits, Chinese characters, `-` and `_`", longest_name));
  }
}

void Sweep::set_metric(Metric metric) {
  if (!metric_ || metric_->name != metric.name || metric_->pattern != metric.pattern) {
    for (Trial& trial : trials_) {
      trial.attempt.curve = {};
      trial.attempt.is_measured = false;
    }
  }
  metric_ = std::move(metric);
}

Trial& Sweep::trial(const std::string& name) {
  const auto [place, is_new] = places_.try_emplace(name, trials_.size());
  return is_new ? trials_.emplace_back(Trial{.name = name}) : trials_[place->second];
}

std::vector<Trial*> Sweep::in_phase(Phase phase) {
  std::vector<Trial*> found;
  for (Trial& trial : trials_) {
    if (trial.attempt.phase == phase && (trial.is_wanted || phase != Phase::Pending)) {
      found.push_back(&trial);
    }
  }
  return found;
}

std::optional<double> Sweep::score(const Trial& trial) const {
  return metric_ ? trial.attempt.curve.score(*metric_) : std::nullopt;
}

bool Sweep::ranks_before(const Trial& one, const Trial& other) const {
  const Metric metric = metric_.value_or(Metric());
  const auto standing = [&](const Trial& trial) {
    return std::pair(!metric.is_better(score(trial), std::nullopt), trial.has_failed());
  };
  return standing(one) == standing(other) ? metric.is_better(score(one), score(other))
                                          : standing(one) < standing(other);
}

std::vector<const Trial*> Sweep::ranking() const {
  std::vector<const Trial*> ranked;
  for (const Trial& trial : trials_) {
    if (trial.is_listed()) {
      ranked.push_back(&trial);
    }
  }
  std::ranges::stable_sort(
      ranked, [&](const Trial* one, const Trial* other) { return ranks_before(*one, *other); });
  return ranked;
}

const Trial* Sweep::best() const {
  if (std::ranges::any_of(trials_, &Trial::has_partial_log)) {
    return nullptr;
  }
  const auto first = std::ranges::min_element(
      trials_, [&](const Trial& one, const Trial& other) { return ranks_before(one, other); });
  return first != trials_.end() && metric_ && !first->has_failed() &&
                 metric_->is_better(score(*first), std::nullopt)
             ? &*first
             : nullptr;
}

Tally Sweep::tally() const {
  Tally tally;
  for (const Trial& trial : trials_) {
    if (trial.is_listed()) {
      tally.add(trial);
    } else {
      tally.gpu_hours += trial.gpu_hours();
    }
  }
  return tally;
}

Tally Sweep::tally_of_wanted() const {
  Tally tally;
  for (const Trial& trial : trials_) {
    if (trial.is_wanted) {
      tally.add(trial);
    }
  }
  return tally;
}

Strings Sweep::parameter_names() const {
  std::set<std::string> names;
  for (const Trial& trial : trials_) {
    for (const auto& [name, value] : trial.parameters) {
      names.insert(name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace ml_task::sweep
