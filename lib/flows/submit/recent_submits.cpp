#include "flows/submit/recent_submits.hpp"

#include <algorithm>
#include <chrono>

#include "util/json.hpp"
#include "util/time.hpp"

namespace ml_task {
namespace {

constexpr int recent_submits_version = 1;
/// Far longer than a listing is expected to lag.
constexpr std::chrono::minutes recent_submit_lifetime{10};

struct RecentTask {
  std::string id;
  std::string name;
};

/// Returns the task on a line of the file, or nothing if the line is too old or cannot be read.
std::optional<RecentTask> recent_task_in(const std::string& line) {
  const Json parsed = parse_json(line).value_or(Json());
  const JsonView entry(parsed);
  const Time created = from_unix_ms(entry["Time"].integer().value_or(0));
  const bool is_recent = entry["Version"].integer() == recent_submits_version &&
                         created > now() - recent_submit_lifetime;
  if (!is_recent) {
    return std::nullopt;
  }
  return RecentTask{.id = entry["Id"].text(), .name = entry["Name"].text()};
}

}  // namespace

void RecentSubmits::add(const std::string& id, const std::string& name) const {
  const Json entry{
      {"Version", recent_submits_version}, {"Time", to_unix_ms(now())}, {"Id", id}, {"Name", name}};
  const std::string line = to_compact_json(entry) + '\n';
  // The file starts afresh once all its lines are old. A sweep can make it long, so the search
  // begins with the newest.
  const Strings lines = split(file_.read(), '\n');
  const auto is_recent = [](const std::string& old) { return recent_task_in(old).has_value(); };
  if (std::any_of(lines.rbegin(), lines.rend(), is_recent)) {
    file_.append(line);
  } else {
    file_.replace(line);
  }
}

Strings RecentSubmits::ids(const std::optional<std::string>& name) const {
  Strings found;
  for (const std::string& line : split(file_.read(), '\n')) {
    const std::optional<RecentTask> task = recent_task_in(line);
    if (task && (!name || task->name == *name)) {
      found.push_back(task->id);
    }
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace ml_task
