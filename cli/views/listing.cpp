#include "cli/views/listing.hpp"

namespace ml_task::cli {

void print_listing(const Table& table, const Json& rows, const Context& context) {
  if (context.wants_json()) {
    print_json(rows);
  } else {
    Terminal::print(table.render(context.terminal().output_palette(), Terminal::output_width()));
  }
}

}  // namespace ml_task::cli
