#include "resources/offers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <tuple>

#include "resources/quota.hpp"

namespace ml_task {
namespace {

constexpr std::size_t max_suggestions = 3;
/// Files give three decimals, and the platform gives memory in MiB.
constexpr double tolerance = 0.001;

bool is_cpu_server(const Shape& shape, const QueueFacts& queue) {
  return shape.size.gpus == 0 && queue.gpu_type_of(shape.size.family).empty();
}

bool is_of_family(const Shape& shape, const std::string& family, const QueueFacts& queue) {
  return family.empty() ? is_cpu_server(shape, queue) : shape.size.family == family;
}

/// Returns how unlike two sizes are. It compares ratios, so that one core out of 4 counts for more
/// than one GiB out of 1,000.
double distance(const ResourceSpec& from, const ResourceSpec& to) {
  const auto ratio = [](double one, double other) {
    return std::abs(std::log(std::max(one, tolerance) / std::max(other, tolerance)));
  };
  return ratio(from.cpu, to.cpu) + ratio(from.memory_gib, to.memory_gib);
}

const Shapes& or_none(const std::optional<Shapes>& shapes) {
  static const Shapes none;
  return shapes ? *shapes : none;
}

}  // namespace

bool covers(const ResourceSpec& large, const ResourceSpec& small) {
  return large.cpu + tolerance > small.cpu && large.memory_gib + tolerance > small.memory_gib &&
         large.gpus >= small.gpus;
}

std::optional<Shape> shape_of(const Role& role, const QueueFacts& queue) {
  if (role.flavor() != nullptr) {
    const Shape* const flavor = queue.find_flavor(role.flavor()->id);
    return flavor == nullptr ? std::nullopt : std::optional(*flavor);
  }
  const Shape* const offer = find_offer(*role.spec(), queue);
  return Shape{.size = *role.spec(),
               .gpu_type = queue.gpu_type_of(role.spec()->family),
               .price_per_hour = offer == nullptr ? std::nullopt : offer->price_per_hour};
}

const Shape* find_offer(const ResourceSpec& spec, const QueueFacts& queue) {
  for (const Shape& offer : or_none(queue.offers)) {
    if (covers(offer.size, spec) && covers(spec, offer.size) &&
        is_of_family(offer, spec.family, queue)) {
      return &offer;
    }
  }
  return nullptr;
}

std::vector<ResourceSpec> nearest_offers(const ResourceSpec& spec, const QueueFacts& queue) {
  std::vector<ResourceSpec> specs;
  for (const Shape& offer : or_none(queue.offers)) {
    ResourceSpec size = offer.size;
    if (spec.family.empty() && is_cpu_server(offer, queue)) {
      size.family.clear();
    }
    const bool is_same_kind = (size.gpus > 0) == (spec.gpus > 0);
    const bool is_new = std::ranges::find(specs, size) == specs.end();
    if (is_same_kind && is_new && fits_quota(offer, queue)) {
      specs.push_back(std::move(size));
    }
  }
  // Family counts first, and then the number of GPUs. Only the best such group is suggested.
  const auto group_of = [&](const ResourceSpec& size) {
    return std::tuple(size.family != spec.family, std::abs(size.gpus - spec.gpus));
  };
  std::ranges::stable_sort(specs, {}, [&](const ResourceSpec& size) {
    return std::tuple(group_of(size), distance(spec, size));
  });
  if (!specs.empty()) {
    const auto best_group = group_of(specs.front());
    std::erase_if(specs, [&](const ResourceSpec& size) { return group_of(size) != best_group; });
  }
  specs.resize(std::min(specs.size(), max_suggestions));
  return specs;
}

std::optional<ResourceSpec> convert_flavor(const Shape& flavor, const QueueFacts& queue) {
  const ResourceSpec& whole = flavor.size;
  const ResourceSpec half{
      .cpu = whole.cpu / 2, .memory_gib = whole.memory_gib / 2, .gpus = whole.gpus};
  // The flavor's own family is preferred, and then the nearest size.
  const auto rank = [&](const ResourceSpec& size) {
    return std::tuple(size.family != whole.family, distance(whole, size));
  };
  std::optional<ResourceSpec> best;
  for (const Shape& offer : or_none(queue.offers)) {
    const bool is_same_kind = offer.size.family == whole.family ||
                              (is_cpu_server(flavor, queue) && is_cpu_server(offer, queue));
    const bool is_in_range = covers(whole, offer.size) && covers(offer.size, half);
    if (!is_same_kind || !is_in_range) {
      continue;
    }
    if (!best || rank(offer.size) < rank(*best)) {
      best = offer.size;
    }
  }
  return best;
}

Shapes covering_flavors(const ResourceSpec& spec, const QueueFacts& queue) {
  Shapes flavors = or_none(queue.flavors);
  const std::string family = spec.gpus > 0 ? spec.family : "";
  std::erase_if(flavors, [&](const Shape& flavor) {
    return !fits_quota(flavor, queue) || !covers(flavor.size, spec) ||
           !is_of_family(flavor, family, queue);
  });
  std::ranges::stable_sort(flavors, {}, [&](const Shape& flavor) {
    return std::tuple(flavor.size.gpus, distance(spec, flavor.size));
  });
  flavors.resize(std::min(flavors.size(), max_suggestions));
  return flavors;
}

std::string spec_to_paste(const ResourceSpec& spec) {
  const bool has_family = !spec.family.empty();
  return fmt::format("ResourceSpec: {{{}CPU: {}, Memory: {}{}}}",
                     has_family ? fmt::format("Family: \"{}\", ", spec.family) : "",
                     format_number(spec.cpu), format_number(spec.memory_gib),
                     has_family || spec.gpus > 0 ? fmt::format(", GPUNum: {}", spec.gpus) : "");
}

Shapes filter_shapes(Shapes shapes, const ShapeFilter& filter) {
  if (filter.gpus) {
    std::erase_if(shapes, [&](const Shape& shape) { return shape.size.gpus != *filter.gpus; });
  }
  if (!filter.family.empty()) {
    std::erase_if(shapes, [&](const Shape& shape) {
      return shape.size.family != filter.family && shape.size.family != "ml." + filter.family;
    });
  }
  std::ranges::sort(shapes, {}, [](const Shape& shape) {
    return std::tie(shape.gpu_type, shape.size.family, shape.size.gpus, shape.size.cpu,
                    shape.size.memory_gib);
  });
  return shapes;
}

}  // namespace ml_task
