#include "backends/slurm/job_reader.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "data/files.hpp"
#include "shell/quoting.hpp"

namespace ml_task::slurm {
namespace {

constexpr std::size_t max_ids_in_a_question = 200;
/// SchedMD asks programs not to poll the controller in a tight loop.
constexpr Seconds patience{10};

std::string whole_jobs(const Strings& ids) {
  std::set<std::string> whole;
  for (const std::string& id : ids) {
    whole.insert(Row{.id = id}.whole_job());
  }
  return join({whole.begin(), whole.end()}, ",");
}

/// A row is filed under its own id and its whole job's. An earlier row of one id stays.
void file_rows(const std::vector<Row>& rows, std::map<std::string, std::vector<Row>>& by_id) {
  for (const Row& row : rows) {
    if (contains(row.id, "[") ||
        (by_id.contains(row.id) && std::ranges::count(by_id[row.id], row.id, &Row::id) > 0)) {
      continue;
    }
    by_id[row.id].push_back(row);
    if (row.whole_job() != row.id) {
      by_id[row.whole_job()].push_back(row);
    }
  }
}

const Record* record_of(const std::string& id, const std::map<std::string, Record>& records) {
  return records.contains(id) ? &records.at(id) : nullptr;
}

}  // namespace

std::vector<Row> JobReader::ask_accounting(const Strings& ids) {
  std::vector<Row> rows;
  for (auto first = ids.begin(); first != ids.end() && has_accounting_;) {
    const auto last = first + std::min<std::ptrdiff_t>(ids.end() - first, max_ids_in_a_question);
    const Answer answer = login_.run(fmt::format("{} -j {}", ask_sacct, whole_jobs({first, last})));
    has_accounting_ = answer.status == 0 || answer.is_outage();
    std::ranges::move(parse_rows(has_accounting_ ? answer.require("read Slurm's accounting") : ""),
                      std::back_inserter(rows));
    first = last;
  }
  // What squeue no longer has is not live, whatever a stale row says.
  std::erase_if(rows, [](const Row& row) { return !row.is_final(); });
  return rows;
}

JobReader::RowsById JobReader::ask_slurm(const Strings& ids,
                                         const std::map<std::string, Record>& records) {
  RowsById by_id;
  if (ids.empty()) {
    return by_id;
  }
  const bool are_many_of_ours = ids.size() > max_ids_in_a_question && records.size() >= ids.size();
  const Answer answer = login_.run(
      fmt::format("{} {}", ask_squeue, are_many_of_ours ? "--me" : "-j " + whole_jobs(ids)));
  file_rows(parse_rows(contains(answer.errors, "Invalid job id")
                           ? ""
                           : answer.require("ask Slurm about its jobs")),
            by_id);
  Strings forgotten;
  for (const std::string& id : ids) {
    // squeue forgets an array's early elements while later ones still run.
    const bool is_ended_array = by_id.contains(id) &&
                                contains(by_id[id].front().id.substr(id.size()), "_") &&
                                std::ranges::all_of(by_id[id], &Row::is_final);
    const Record* const record = record_of(id, records);
    const bool is_plain_success =
        record != nullptr && record->end && record->end->detail == "0" && !record->stopped;
    if ((!by_id.contains(id) && !is_plain_success) || is_ended_array) {
      forgotten.push_back(id);
    }
  }
  file_rows(ask_accounting(forgotten), by_id);
  return by_id;
}

std::vector<JobReader::Reading> JobReader::read(const Strings& ids) {
  std::ranges::for_each(ids, require_job_id);
  const std::string question =
      fmt::format("printf 'jobs/%s\\n' {} | {}", join(ids, " "), data::login::print_records);
  const auto read_folders = [&] {
    const Answer answer = login_.run(question);
    return std::string(answer.require("read the tasks' records"));
  };
  const std::string printed = read_folders();
  Folders folders = parse_records(printed);
  const std::map<std::string, Record>& records = folders.records;
  const auto is_about_to_change = [&](const std::string& id) {
    const Record* const record = record_of(id, records);
    const bool is_live = answer_.contains(id) && !std::ranges::all_of(answer_[id], &Row::is_final);
    return is_live && record != nullptr && !is_batch_script(record->task) &&
           (record->end || record->stopped || record->cancelled);
  };
  const bool has_batch_script = std::ranges::any_of(records, [](const auto& entry) {
    return is_batch_script(entry.second.task) && entry.second.end;
  });
  if (asked_about_ != question + printed ||
      now() - asked_at_ > (has_batch_script ? Seconds(2) : patience) ||
      std::ranges::any_of(ids, is_about_to_change)) {
    answer_ = ask_slurm(ids, records);
    asked_about_ = question + printed;
    asked_at_ = now();
    // A job that has ended since the folders were read has written more there.
    if (std::ranges::any_of(records, [&](const auto& entry) {
          return !entry.second.end && answer_.contains(entry.first) &&
                 answer_[entry.first].front().is_final();
        })) {
      folders = parse_records(read_folders());
    }
  }
  std::vector<Reading> readings;
  for (const std::string& id : ids) {
    const Record* const record = record_of(id, records);
    const std::optional<Folders::Unreadable> unreadable =
        folders.unreadable.contains(id) ? std::optional(folders.unreadable.at(id)) : std::nullopt;
    if (record == nullptr && !answer_.contains(id)) {
      throw unreadable ? unreadable_record(id, *unreadable) : no_such_job(id);
    }
    readings.push_back({job_of(id, record, answer_.contains(id) ? answer_[id] : std::vector<Row>()),
                        record == nullptr ? std::nullopt : std::optional(*record), unreadable});
  }
  return readings;
}

std::vector<JobReader::Reading> JobReader::read_selected(
    const std::string& selection, const std::function<bool(const Record&)>& is_wanted) {
  const Answer answer = login_.run(fmt::format(": list\nset -o pipefail\n{{\n{}\n}} | {}",
                                               selection, data::login::print_records));
  auto [records, unreadable] = parse_records(answer.require("list the tasks"));
  std::erase_if(unreadable, [](const auto& entry) { return entry.second.is_another_users; });
  std::erase_if(records, [&](const auto& entry) { return !is_wanted(entry.second); });
  Strings ids;
  for (const auto& [id, record] : records) {
    ids.push_back(id);
  }
  for (const auto& [id, folder] : unreadable) {
    ids.push_back(id);
  }
  std::ranges::for_each(ids, require_job_id);
  RowsById by_id = ask_slurm(ids, records);
  std::vector<Reading> readings;
  readings.reserve(ids.size());
  for (auto& [id, record] : records) {
    readings.push_back({job_of(id, &record, by_id[id]), std::move(record)});
  }
  for (const auto& [id, folder] : unreadable) {
    const Job unknown{.id = id, .progress = {.native_status = "Unknown", .reason = folder.reason}};
    readings.push_back(
        {by_id[id].empty() ? unknown : job_of(id, nullptr, by_id[id]), std::nullopt, folder});
  }
  return readings;
}

std::vector<Job> JobReader::occupants(const std::string& partition) {
  const Answer answer = login_.run(fmt::format("{} -p {}", ask_squeue, shell_quote(partition)));
  std::vector<Job> jobs;
  for (const Row& row : parse_rows(answer.require("ask Slurm about its jobs"))) {
    if (!row.is_final()) {
      jobs.push_back(job_of(row.id.substr(0, row.id.find('+')), nullptr, {row}));
    }
  }
  return jobs;
}

}  // namespace ml_task::slurm
