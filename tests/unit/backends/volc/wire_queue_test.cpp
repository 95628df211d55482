#include "backends/volc/wire_queue.hpp"

#include "backends/volc/queue_cache.hpp"
#include "tests/support/fake_clock.hpp"
#include "tests/support/user.hpp"

namespace ml_task::volc {
namespace {

QueueFacts queue_in_reply(const char* text) {
  const Json wire = Json::parse(text);
  QueueFacts facts;
  read_queue_fields(JsonView(wire), facts);
  return facts;
}

}  // namespace

TEST_CASE("volc: a queue is read with its quota and its idle machines") {
  const QueueFacts queue = queue_in_reply(R"({"Name": "gpu", "Status": {"State": "Running"},
      "QuotaCapability": {"Cpu": 100, "MemoryGiB": "800", "GpuCountInfos": [
          {"GpuType": "A100", "Count": 8}, {"GpuType": "A100", "Count": 4}]},
      "QuotaAllocated": {"Cpu": 30},
      "IdleWholeGpuMachines": [{"GpuType": "A100", "MachineCount": 1}],
      "GpuFragmentRates": [{"GpuType": "A100", "Rate": 25}, {"GpuType": "V100", "Rate": 0.5}]})");
  CHECK(queue.accepts_tasks);
  CHECK(queue.quota.value().free().cpu == 70);
  CHECK(queue.quota->total.memory_gib == 800);
  CHECK(queue.quota->total.gpus_of("A100") == 12);
  CHECK(queue.idle_machines.at(0).gpus_each == 8);
  CHECK(queue.catalog()->fragmentation.at("A100") == 0.25);
  CHECK(queue.catalog()->fragmentation.at("V100") == 0.5);

  CHECK_FALSE(queue_in_reply(R"({"QuotaCapability": {"Cpu": 0}})").quota);
  CHECK_FALSE(queue_in_reply(R"({"Status": {"State": "Paused"}})").accepts_tasks);
  CHECK_FALSE(queue_in_reply(R"({"Status": {"State": "Closed"}})").accepts_tasks);
}

TEST_CASE("volc: a size is in GiB and takes its price from a zone that has stock") {
  const Json wire = Json::parse(R"({"Items": [
      {"Id": "a", "Cpu": 2, "MemoryMiB": 1000, "ZoneInfo": [
          {"ZoneId": "x", "StockStatus": "OutOfStock", "PriceByHour": 1},
          {"ZoneId": "y", "StockStatus": "Low", "PriceByHour": 2},
          {"ZoneId": "z", "StockStatus": "OutOfStock", "PriceByHour": 3}]},
      {"Id": "b", "PriceByHour": 9, "ZoneInfo": [{"PriceByHour": 1}]}]})");
  const Shapes shapes = shapes_from_wire(JsonView(wire));
  REQUIRE(shapes.size() == 2);
  CHECK(shapes[0].size.memory_gib == 0.977);
  CHECK(shapes[0].zones == Strings{"x", "y", "z"});
  CHECK(shapes[0].stock == "Low");
  CHECK(shapes[0].price_per_hour == 2.0);
  CHECK(shapes[1].price_per_hour == 9.0);
}

TEST_CASE("volc: a cached queue counts later submits and lasts a minute") {
  const test::User user;
  test::FakeClock clock;
  const QueueCache cache(user.home() / "queues", "key");
  CHECK_FALSE(cache.read());
  cache.write(
      {.id = "q-1", .kind = Catalog{.allowlist = Allowlist::NotListed}, .read_at = now()},
      Json::parse(R"([{"QuotaCapability": {"Cpu": 9}, "QuotaAllocated": {"Cpu": 1}}, {}, {}])"));
  cache.add_use({.cpu = 2, .memory_gib = 8, .gpus = {{"Tesla A100", 1}, {"V100", 2}}});
  cache.add_use({.cpu = 0.5, .memory_gib = 1});

  clock.advance(Seconds(59));
  const QueueFacts queue = cache.read().value();
  CHECK(queue.allowlist() == Allowlist::NotListed);
  CHECK(queue.quota.value().used.cpu == 3.5);
  CHECK(queue.quota->used.memory_gib == 9);
  CHECK(queue.quota->used.gpus_of("Tesla A100") == 1);
  CHECK(queue.quota->used.gpus_of("V100") == 2);
  CHECK_FALSE(QueueCache(user.home() / "queues", "another key").read());
  clock.advance(Seconds(2));
  CHECK_FALSE(cache.read());
}

}  // namespace ml_task::volc
