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

/// Returns null unless the line is an entry that is still recent.
Json recent_entry(const std::string& line) {
  Json parsed = parse_json(line).value_or(Json());
  const JsonView entry(parsed);
  const Time created = from_unix_ms(entry["Time"].integer().value_or(0));
  const bool is_recent = entry["Version"].integer() == recent_submits_version &&
                         created > now() - recent_submit_lifetime;
  return is_recent ? std::move(parsed) : Json();
}

}  // namespace

void RecentSubmits::add(const std::string& id, const std::string& name) const {
  const Json entry{
      {"Version", recent_submits_version}, {"Time", to_unix_ms(now())}, {"Id", id}, {"Name", name}};
  const std::string line = to_compact_json(entry) + '\n';
  // The newest lines are last, so this stops at once while a sweep keeps adding to a long file.
  const Strings lines = split(file_.read(), '\n');
  const auto is_recent = [](const std::string& old) { return !recent_entry(old).is_null(); };
  if (std::any_of(lines.rbegin(), lines.rend(), is_recent)) {
    file_.append(line);
  } else {
    file_.replace(line);
  }
}

Strings RecentSubmits::ids(const std::optional<std::string>& name) const {
  Strings found;
  for (const std::string& line : split(file_.read(), '\n')) {
    const Json parsed = recent_entry(line);
    const JsonView entry(parsed);
    if (entry.is_set() && (!name || entry["Name"].text() == *name)) {
      found.push_back(entry["Id"].text());
    }
  }
  std::ranges::reverse(found);
  return found;
}

}  // namespace ml_task
