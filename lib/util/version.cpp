#include "util/version.hpp"

#include <link.h>

#include <span>

#include "util/digest.hpp"

namespace ml_task {
namespace {

std::string_view find_build_id(std::string_view notes) {
  const auto padded = [](std::size_t size) { return (size + 3) / 4 * 4; };
  while (notes.size() >= sizeof(ElfW(Nhdr))) {
    const auto& note = *reinterpret_cast<const ElfW(Nhdr)*>(notes.data());
    notes.remove_prefix(std::min(notes.size(), sizeof note + padded(note.n_namesz)));
    if (note.n_type == NT_GNU_BUILD_ID) {
      return notes.substr(0, note.n_descsz);
    }
    notes.remove_prefix(std::min(notes.size(), padded(note.n_descsz)));
  }
  return {};
}

/// A callback for dl_iterate_phdr. It appends the object's build ID to the string at `id`.
int append_build_id(dl_phdr_info* object, std::size_t /*size*/, void* id) {
  for (const auto& segment : std::span(object->dlpi_phdr, object->dlpi_phnum)) {
    if (segment.p_type == PT_NOTE) {
      const std::uintptr_t address = object->dlpi_addr + segment.p_vaddr;
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
      const auto* const notes = reinterpret_cast<const char*>(address);
      *static_cast<std::string*>(id) += find_build_id({notes, segment.p_memsz});
    }
  }
  return 1;  // This stops after the first object, which is the program itself.
}

}  // namespace

std::string_view program_version() {
  return ML_TASK_VERSION;
}

std::string program_build() {
  std::string id;
  dl_iterate_phdr(append_build_id, &id);
  return to_hex(id);
}

}  // namespace ml_task
