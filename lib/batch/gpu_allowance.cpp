#include "batch/gpu_allowance.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <set>
#include <utility>

#include "flows/jobs/live_gpus.hpp"

namespace ml_task::batch {

void GpuAllowance::require_room(const std::string& subject, std::vector<double> gpus,
                                const Survey& survey) {
  if (!options_.max_gpus) {
    return;
  }
  survey.require_sizes_for("`MaxGpus`");
  std::ranges::sort(gpus, std::greater());
  // With `--detach`, those that the cap holds back are live too: they wait on the back end.
  if (options_.limits.max_live && !options_.detaches) {
    gpus.resize(std::min(gpus.size(), *options_.limits.max_live));
  }
  const double peak = std::accumulate(gpus.begin(), gpus.end(), 0.0);
  GpuRequest request{.subject = subject, .gpus = peak, .others = peak > 0 ? others() : 0};
  if (gpus.size() > 1 && !options_.detaches) {
    request.remedy = "run fewer at once with `--max-concurrent`";
  }
  require_within_max_gpus(request, *options_.max_gpus);
}

std::size_t GpuAllowance::count_fitting(const std::vector<Member*>& pending) {
  if (!options_.max_gpus) {
    return pending.size();
  }
  double gpus = 0;
  for (const Member& member : batch_.members()) {
    gpus += member.is_live() ? member.gpus : 0;
  }
  for (std::size_t i = 0; i < pending.size(); ++i) {
    const Member& member = *pending[i];
    require_within_max_gpus({.subject = member.name, .gpus = member.gpus}, *options_.max_gpus);
    gpus += member.gpus;
    if (member.gpus > 0 && gpus + others() > static_cast<double>(*options_.max_gpus)) {
      if (!std::exchange(has_held_back_, true)) {
        events_.note(fmt::format("the other {}s wait, to stay within the profile's `MaxGpus`",
                                 batch_.kind().member_noun));
      }
      return i;
    }
  }
  return pending.size();
}

void GpuAllowance::note_created(const Member& member) {
  if (options_.max_gpus && member.gpus > 0) {
    recent_submits().add(member.attempt.id, member.name);
  }
}

const RecentSubmits& GpuAllowance::recent_submits() {
  if (!recent_submits_) {
    recent_submits_.emplace(options_.recent, options_.scope, backend_.account().login());
  }
  return *recent_submits_;
}

double GpuAllowance::others() {
  constexpr Seconds max_age{10};
  if (counted_at_ && steady_now() - *counted_at_ < max_age) {
    return others_;
  }
  std::set<std::string> names;
  std::set<std::string> ids;
  for (const Member& member : batch_.members()) {
    names.insert(member.name);
    ids.insert(member.attempt.id);
  }
  Strings recent_ids = recent_submits().ids(std::nullopt);
  std::erase_if(recent_ids, [&](const std::string& id) { return ids.contains(id); });
  const auto is_outside = [&](const Job& job) { return !job.key || !names.contains(job.name); };
  others_ = count_live_gpus(recent_ids, is_outside, backend_);
  counted_at_ = steady_now();
  return others_;
}

}  // namespace ml_task::batch
