#pragma once

#include <optional>

#include "task/storage.hpp"
#include "util/json.hpp"

namespace ml_task::volc {

Json storage_to_wire(const Storage& storage);
/// Nothing for a kind of storage that task files lack.
std::optional<Storage> storage_from_wire(JsonView wire);

}  // namespace ml_task::volc
