#include "sweep/halving.hpp"

#include <algorithm>
#include <map>

namespace ml_task::sweep {

std::vector<Trial*> hopeless_trials(Sweep& sweep, const Halving& halving) {
  const Metric& metric = *sweep.metric();
  const auto is_better = [&](double one, double other) { return metric.is_better(one, other); };
  std::map<std::int64_t, double> cut_offs;  // by rung
  for (std::int64_t rung = halving.first_rung; true; rung *= halving.factor) {
    std::vector<double> values;
    for (const Trial& trial : sweep.trials()) {
      if (const std::optional<double> value = trial.attempt.curve.at(rung);
          value && !trial.has_failed()) {
        values.push_back(*value);
      }
    }
    if (std::ssize(values) < halving.factor) {
      break;
    }
    const auto last_kept = values.begin() + (std::ssize(values) - 1) / halving.factor;
    std::ranges::nth_element(values, last_kept, is_better);
    cut_offs[rung] = *last_kept;
  }

  std::vector<Trial*> trials = sweep.in_phase(Phase::Live);
  std::erase_if(trials, [&](const Trial* trial) {
    const Curve& curve = trial->attempt.curve;
    const auto above = cut_offs.upper_bound(curve.steps);
    if (above == cut_offs.begin() || trial->attempt.is_stopped_early) {
      return true;
    }
    const auto [rung, cut_off] = *std::prev(above);
    return !metric.is_better(cut_off, curve.at(rung));
  });
  return trials;
}

std::optional<double> gpu_hours_saved(const Sweep& sweep) {
  double whole_runs = 0;
  double their_hours = 0;
  for (const Trial& trial : sweep.trials()) {
    if (trial.attempt.progress.has_succeeded()) {
      ++whole_runs;
      their_hours += trial.hours();
    }
  }
  if (whole_runs == 0) {
    return std::nullopt;
  }
  double saved = 0;
  for (const Trial& trial : sweep.trials()) {
    if (trial.attempt.is_stopped_early && !trial.attempt.progress.has_succeeded()) {
      saved += trial.gpus * std::max(their_hours / whole_runs - trial.hours(), 0.0);
    }
  }
  return saved;
}

}  // namespace ml_task::sweep
