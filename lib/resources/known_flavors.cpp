#include "resources/known_flavors.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace ml_task {
namespace {

/// Returns whether the id has the form of a CPU flavor, such as `ml.g3i.2xlarge`. CPU families come
/// in far more sizes than the table has.
bool is_plausible_cpu_flavor(const std::string& id) {
  const Strings parts = split(id, '.');
  if (parts.size() != 3 || parts[0] != "ml") {
    return false;
  }
  const std::string& family = parts[1];
  const std::string& size = parts[2];
  const bool is_cpu_family = family.size() <= 4 && family.find_first_of("cgr") == 0;
  const std::string multiple = replace_all(replace_all(size, "xlarge", ""), "large", "");
  return is_cpu_family && size.ends_with("large") && (multiple.empty() || parse_integer(multiple));
}

}  // namespace

const Shapes& known_flavors() {
  static const Shapes flavors{
      {"ml.g3i.8xlarge", {"ml.g3i", 32, 128, 0}},
      {"ml.g3i.12xlarge", {"ml.g3i", 48, 192, 0}},
      {"ml.g3i.16xlarge", {"ml.g3i", 64, 256, 0}},
      {"ml.g3i.24xlarge", {"ml.g3i", 96, 384, 0}},
      {"ml.g3i.48xlarge", {"ml.g3i", 192, 768, 0}},
      {"ml.g3a.8xlarge", {"ml.g3a", 32, 128, 0}},
      {"ml.g3a.12xlarge", {"ml.g3a", 48, 192, 0}},
      {"ml.g3a.16xlarge", {"ml.g3a", 64, 256, 0}},
      {"ml.g3a.24xlarge", {"ml.g3a", 96, 384, 0}},
      {"ml.g3a.32xlarge", {"ml.g3a", 128, 512, 0}},
      {"ml.g3a.48xlarge", {"ml.g3a", 192, 768, 0}},
      {"ml.pni2.3xlarge", {"ml.pni2", 14, 245, 1}, "Tesla-A100-80G"},
      {"ml.pni2.7xlarge", {"ml.pni2", 28, 490, 2}, "Tesla-A100-80G"},
      {"ml.pni2.14xlarge", {"ml.pni2", 56, 980, 4}, "Tesla-A100-80G"},
      {"ml.pni2.28xlarge", {"ml.pni2", 112, 1960, 8}, "Tesla-A100-80G"},
      {"ml.hpcpni2.28xlarge", {"ml.hpcpni2", 112, 1960, 8}, "Tesla-A100-80G"},
      {"ml.pni2l.3xlarge", {"ml.pni2l", 14, 245, 1}, "NVIDIA-A800-SXM4-80GB"},
      {"ml.pni2l.7xlarge", {"ml.pni2l", 28, 490, 2}, "NVIDIA-A800-SXM4-80GB"},
      {"ml.pni2l.14xlarge", {"ml.pni2l", 56, 980, 4}, "NVIDIA-A800-SXM4-80GB"},
      {"ml.pni2l.28xlarge", {"ml.pni2l", 112, 1960, 8}, "NVIDIA-A800-SXM4-80GB"},
      {"ml.hpcpni2l.7xlarge", {"ml.hpcpni2l", 28, 490, 2}, "NVIDIA-A800-SXM4-80GB"},
      {"ml.hpcpni2l.14xlarge", {"ml.hpcpni2l", 56, 980, 4}, "NVIDIA-A800-SXM4-80GB"},
      {"ml.hpcpni2l.28xlarge", {"ml.hpcpni2l", 112, 1960, 8}, "NVIDIA-A800-SXM4-80GB"},
      {"ml.pni3ln.4xlarge", {"ml.pni3ln", 16, 224, 1}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.pni3ln.5xlarge", {"ml.pni3ln", 20, 200, 1}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.pni3ln.8xlarge", {"ml.pni3ln", 32, 448, 2}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.pni3ln.11xlarge", {"ml.pni3ln", 44, 440, 2}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.pni3ln.17xlarge", {"ml.pni3ln", 68, 952, 4}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.pni3ln.22xlarge", {"ml.pni3ln", 88, 880, 4}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.pni3ln.35xlarge", {"ml.pni3ln", 140, 1960, 8}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.pni3ln.45xlarge", {"ml.pni3ln", 180, 1960, 8}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.hpcpni3ln.45xlarge", {"ml.hpcpni3ln", 180, 1960, 8}, "NVIDIA-H20-SXM5-96GB"},
      {"ml.gni3cl.11xlarge", {"ml.gni3cl", 44, 240, 2}, "NVIDIA-L20"},
      {"ml.gni3cl.22xlarge", {"ml.gni3cl", 90, 480, 4}, "NVIDIA-L20"},
      {"ml.gni3cl.45xlarge", {"ml.gni3cl", 180, 960, 8}, "NVIDIA-L20"},
      {"ml.g1ve.2xlarge", {"ml.g1ve", 8, 32, 1}, "Tesla-V100"},
  };
  return flavors;
}

Strings similar_flavors(const std::string& id, const Shapes& flavors) {
  constexpr std::size_t max_similar = 3;
  Strings candidates;
  std::ranges::transform(flavors, std::back_inserter(candidates), &Shape::id);
  Strings similar;
  while (similar.size() < max_similar) {
    const std::optional<std::string> closest = closest_match(id, candidates);
    if (!closest) {
      break;
    }
    std::erase(candidates, *closest);
    similar.push_back(*closest);
  }
  return similar;
}

Findings check_flavor_spelling(const Task& task) {
  Findings findings;
  for (std::size_t i = 0; i < task.roles.size(); ++i) {
    const NamedFlavor* const flavor = task.roles[i].flavor();
    if (flavor == nullptr || is_plausible_cpu_flavor(flavor->id) ||
        std::ranges::count(known_flavors(), flavor->id, &Shape::id) > 0) {
      continue;
    }
    if (const Strings similar = similar_flavors(flavor->id, known_flavors()); !similar.empty()) {
      findings.push_back(
          {Severity::Note, "unknown-flavor", item_key("TaskRoleSpecs", i, "Flavor"),
           fmt::format("the flavor `{}` is not in ml_task's own short table, though the platform "
                       "may have it",
                       flavor->id),
           fmt::format("it is like {}; `--online` asks the platform", list_choices(similar))});
    }
  }
  return findings;
}

}  // namespace ml_task
