#pragma once

#include <map>
#include <string>

#include "http/message.hpp"
#include "mock/scheduler.hpp"
#include "util/json.hpp"

namespace ml_task::mock {

/// What the actions work on.
struct Platform {
  const Scenario& scenario;
  Store& store;
  Scheduler& scheduler;
  bool rehearsal = false;  ///< jobs may name queues that the scenario lacks
};

/// A request whose signature has been verified.
struct Call {
  JsonView body;
  const http::Fields& headers;
};

/// Returns the result, or throws ApiError.
using Action = Json (*)(Platform& platform, const Call& call);
using Actions = std::map<std::string, Action>;

const Actions& job_actions();
const Actions& queue_actions();
/// Of the log service.
Json search_logs(Platform& platform, const Call& call);

/// Throws ApiError if the request's paging is out of range.
Page page_of(JsonView request);
Json listing_of(Json items, std::int64_t total, const Page& page);
/// The same, given every item.
Json listing_of(const std::vector<Json>& all_items, const Page& page);

}  // namespace ml_task::mock
