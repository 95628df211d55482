#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <list>
#include <memory>

#include "server/api/gateway.hpp"
#include "util/loopback.hpp"

struct event;
struct event_base;
struct evhttp;
struct evhttp_request;

namespace ml_task::server {

/// Wraps libevent's loop and HTTP server. All callbacks run on one thread, so none may be slow.
class EventLoop {
 public:
  using Handler = std::function<Answer(http::Request)>;

  EventLoop(Listener listener, Handler handler);

  void after(Duration delay, std::function<void()> work);
  void on_signal(int number, std::function<void()> work);

  /// Runs until stop(), or until a callback throws.
  void run();
  void stop();

 private:
  struct Callback {
    EventLoop* loop = nullptr;
    std::function<void()> work;
    bool repeats = false;
    std::list<Callback>::iterator place;
    std::unique_ptr<event, void (*)(event*)> source;
  };

  static void on_event(int source, short events, void* callback);
  event* add_callback(int signal, std::function<void()> work);
  void guarded(const std::function<void()>& work);
  void receive(evhttp_request* request);
  void answer_next();

  Handler handler_;
  std::unique_ptr<event_base, void (*)(event_base*)> base_;
  std::unique_ptr<evhttp, void (*)(evhttp*)> server_;
  std::list<Callback> callbacks_;
  std::deque<evhttp_request*> unanswered_;
  std::exception_ptr failure_;
};

}  // namespace ml_task::server
