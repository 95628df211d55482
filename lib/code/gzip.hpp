#pragma once

#include <deque>
#include <functional>
#include <future>
#include <memory>
#include <string>
#include <string_view>

// Compresses and decompresses streams in the gzip format.

struct z_stream_s;

namespace ml_task {

/// Takes a stream of bytes, a piece at a time.
using ByteSink = std::function<void(std::string_view)>;

/// Compresses blocks in parallel, each as a separate gzip member. Every gunzip reads the members as
/// one stream. The output does not depend on the number of threads.
class GzipWriter {
 public:
  explicit GzipWriter(ByteSink sink) : sink_(std::move(sink)) {}

  void write(std::string_view bytes);
  void finish();

 private:
  void start_block();
  /// Sends the oldest blocks to the sink, until at most `max_pending` are left.
  void flush_blocks(std::size_t max_pending);

  ByteSink sink_;
  std::string block_;
  std::deque<std::future<std::string>> compressing_;
};

class GzipReader {
 public:
  explicit GzipReader(ByteSink sink);

  /// Throws Error if the bytes are not gzip.
  void write(std::string_view bytes);

 private:
  ByteSink sink_;
  std::unique_ptr<z_stream_s, void (*)(z_stream_s*)> stream_;
};

}  // namespace ml_task
