// The file that `queue options --save` writes.

#include "resources/facts_file.hpp"

#include "tests/support/fake_backend.hpp"
#include "tests/support/user.hpp"
#include "tests/unit/resources/sample_queues.hpp"

namespace ml_task::test {
namespace {

QueueFacts saved_and_read(const QueueFacts& queue) {
  return from_facts_file(make_source("facts.json", to_facts_file(queue)));
}

}  // namespace

TEST_CASE("resources: saved facts keep the sizes and quota but not what is in use") {
  QueueFacts queue = sample_catalog();
  queue.quota->used = {100, 100, {{"A100", 8}}};
  queue.read_at = from_unix_ms(1'700'000'000'000);
  const QueueFacts read = saved_and_read(queue);
  CHECK(read.label() == "gpu");
  CHECK(to_unix_ms(read.read_at) == 1'700'000'000'000);
  CHECK(read.quota->free().gpus_of("A100") == 8);
  CHECK(read.quota->free().cpu == 200);
  CHECK(read.quota->free().memory_gib == 2500);
  CHECK(read.offers->size() == queue.offers->size());
  CHECK(read.gpu_type_of("ml.gni3") == "L20");
  CHECK(size_summary(read.find_flavor("ml.pni2.3xlarge")->size) == "ml.pni2 14/245/1");
  CHECK(to_facts_file(read) == to_facts_file(queue));
}

TEST_CASE("resources: saved facts tell what is unknown from what is empty") {
  for (const Allowlist allowlist : {Allowlist::Unknown, Allowlist::Listed, Allowlist::NotListed}) {
    const QueueFacts read =
        saved_and_read({.id = "q-1", .kind = Catalog{.allowlist = allowlist}, .flavors = Shapes()});
    CHECK(read.allowlist() == allowlist);
    CHECK_FALSE(read.quota.has_value());
    CHECK_FALSE(read.offers.has_value());
    CHECK(read.flavors.has_value());
  }
}

TEST_CASE("resources: saved facts of a partition keep its nodes and limits") {
  QueueFacts queue = sample_partition();
  std::get<Nodes>(queue.kind).cores_per_card = 6;
  const QueueFacts read = saved_and_read(queue);
  REQUIRE(read.nodes() != nullptr);
  CHECK(read.nodes()->kinds.size() == 2);
  CHECK(read.nodes()->kinds.front().cards_of("gpu") == 4);
  CHECK(read.nodes()->kinds.front().count == 2);
  CHECK(read.nodes()->default_card == "gpu");
  CHECK(read.nodes()->cores_per_card.value_or(0) == 6);
  CHECK(read.nodes()->max_time.value_or(Seconds()).count() == 7200);
}

TEST_CASE("resources: a file that is not of saved facts is refused") {
  for (const char* const text :
       {"", "TaskName: train", R"({"Id": "q-1"})", R"({"Version": 2, "Id": "q-1"})",
        R"({"Version": 1, "Id": "q-1", "Offers": [{"CPU": "many", "Memory": 1}]})",
        R"({"Version": 1, "Id": "q-1", "Offers": [)"}) {
    INFO(std::string(text));
    CHECK(error_kind_of([&] { from_facts_file(make_source("facts.json", text)); }) ==
          ErrorKind::Invalid);
  }
}

}  // namespace ml_task::test
