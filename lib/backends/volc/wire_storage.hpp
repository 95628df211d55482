#pragma once

#include <optional>

#include "task/storage.hpp"
#include "util/json.hpp"

// Maps a mount to and from the API's `Storages`.

namespace ml_task::volc {

Json storage_to_wire(const Storage& storage);
/// Returns nothing for a kind of storage that task files lack.
std::optional<Storage> storage_from_wire(JsonView wire);

}  // namespace ml_task::volc
