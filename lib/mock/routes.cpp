#include "mock/routes.hpp"

#include "mock/api_error.hpp"

namespace ml_task::mock {

Page page_of(JsonView request) {
  const Page usual;
  const Page page{.number = request["PageNumber"].integer().value_or(usual.number),
                  .size = request["PageSize"].integer().value_or(usual.size)};
  if (page.number < 1 || page.number > 1'000'000'000 || page.size < 10 || page.size > 100) {
    throw invalid_parameter("PageNumber starts at 1, and PageSize is 10 to 100.");
  }
  return page;
}

Json listing_of(Json items, std::int64_t total, const Page& page) {
  return {{"Items", std::move(items)},
          {"TotalCount", total},
          {"PageNumber", page.number},
          {"PageSize", page.size}};
}

Json listing_of(const std::vector<Json>& all_items, const Page& page) {
  Json items = Json::array();
  for (std::int64_t i = page.offset();
       i < std::min(std::ssize(all_items), page.offset() + page.size); ++i) {
    items.push_back(all_items[i]);
  }
  return listing_of(std::move(items), std::ssize(all_items), page);
}

}  // namespace ml_task::mock
