#include "http/client.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include "http/transfer.hpp"
#include "util/error.hpp"
#include "util/interrupt.hpp"

namespace ml_task::http {

class Client::Engine {
 public:
  explicit Engine(ClientOptions options) : options_(std::move(options)) {
    if (curl_global_init(CURL_GLOBAL_DEFAULT) == CURLE_OK) {
      multi_.reset(curl_multi_init());
    }
    if (!multi_) {
      throw Error(ErrorKind::Other, "cannot start libcurl");
    }
    curl_multi_setopt(multi_.get(), CURLMOPT_MAXCONNECTS,
                      static_cast<long>(options_.max_parallel));
  }

  void queue(Builder build, Handler handler) {
    waiting_.push_back({std::move(build), std::move(handler)});
  }

  Limiter& limiter() { return limiter_; }

  void run() {
    try {
      while (!waiting_.empty() || !active_.empty()) {
        step();
      }
    } catch (...) {
      drop_all();
      throw;
    }
  }

 private:
  struct Waiting {
    Builder build;
    Handler handler;
  };
  struct Active {
    std::unique_ptr<Transfer> transfer;
    Handler handler;
  };

  void step() {
    if (is_interrupted()) {
      give_up_if_late();
    }
    if (std::ranges::none_of(active_,
                             [](auto& one) { return one.second.transfer->must_finish(); })) {
      throw_if_interrupted();
    }
    const Duration patience = start_waiting();
    int running = 0;
    check(curl_multi_perform(multi_.get(), &running));
    if (!deliver_finished()) {
      check(curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(patience.count()), nullptr));
    }
  }

  /// After a signal, a request that has gone out gets only a moment for its reply. The caller may
  /// have tasks to stop before it is killed.
  void give_up_if_late() {
    constexpr std::chrono::seconds grace{2};
    if (!interrupted_at_) {
      interrupted_at_ = Limiter::Clock::now();
    }
    while (Limiter::Clock::now() - *interrupted_at_ > grace && !active_.empty()) {
      deliver(active_.begin()->first, CURLE_ABORTED_BY_CALLBACK);
    }
  }

  void deliver(CURL* handle, CURLcode result) {
    const auto finished = active_.extract(handle);
    curl_multi_remove_handle(multi_.get(), handle);
    finished.mapped().handler(finished.mapped().transfer->finish(result));
  }

  /// Requests wait here and not in libcurl, where the wait would count against their timeout.
  /// Returns how soon to be called again.
  Duration start_waiting() {
    constexpr Duration longest_poll{200};
    while (!waiting_.empty() && active_.size() < options_.max_parallel && !is_interrupted()) {
      if (const Duration wait = limiter_.admit(Limiter::Clock::now()); wait > Duration()) {
        return std::min(wait, longest_poll);
      }
      Waiting next = std::move(waiting_.front());
      waiting_.pop_front();
      Request request = next.build();
      if (request.endpoint.secure && !trust_) {
        trust_ = find_trust_store(options_.environment);
      }
      std::optional<Proxy> proxy = find_proxy(request.endpoint, options_.environment);
      auto transfer = std::make_unique<Transfer>(std::move(request), trust_.value_or(TrustStore{}),
                                                 std::move(proxy));
      CURL* const handle = transfer->handle();
      active_[handle] = {std::move(transfer), std::move(next.handler)};
      check(curl_multi_add_handle(multi_.get(), handle));
    }
    return longest_poll;
  }

  bool deliver_finished() {
    bool delivered = false;
    int left = 0;
    while (const CURLMsg* const message = curl_multi_info_read(multi_.get(), &left)) {
      deliver(message->easy_handle, message->data.result);
      delivered = true;
    }
    return delivered;
  }

  void drop_all() {
    for (const auto& [handle, active] : active_) {
      curl_multi_remove_handle(multi_.get(), handle);
    }
    active_.clear();
    waiting_.clear();
  }

  static void check(CURLMcode result) {
    if (result != CURLM_OK) {
      throw Error(ErrorKind::Other, fmt::format("libcurl failed: {}", curl_multi_strerror(result)));
    }
  }

  ClientOptions options_;
  Limiter limiter_;
  std::optional<TrustStore> trust_;
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{nullptr, curl_multi_cleanup};
  std::optional<Limiter::Clock::time_point> interrupted_at_;
  std::deque<Waiting> waiting_;
  std::map<CURL*, Active> active_;
};

Client::Client(ClientOptions options) : engine_(std::make_unique<Engine>(std::move(options))) {}

Client::~Client() = default;

void Client::queue(Builder build, Handler handler) {
  engine_->queue(std::move(build), std::move(handler));
}

void Client::run() {
  engine_->run();
}

Limiter& Client::limiter() {
  return engine_->limiter();
}

std::string library_versions() {
  return curl_version();
}

}  // namespace ml_task::http
