#include "server/api/event_loop.hpp"

#include <event2/buffer.h>
#include <event2/bufferevent.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/keyvalq_struct.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/socket.h>

#include "util/error.hpp"
#include "util/names.hpp"

namespace ml_task::server {
namespace {

constexpr ev_ssize_t max_body_size = 64 << 20;
constexpr ev_ssize_t max_headers_size = 256 << 10;
constexpr int no_signal = -1;

constexpr auto method_names = std::to_array<Named<evhttp_cmd_type>>({
    {EVHTTP_REQ_GET, "GET"},
    {EVHTTP_REQ_POST, "POST"},
    {EVHTTP_REQ_HEAD, "HEAD"},
    {EVHTTP_REQ_PUT, "PUT"},
    {EVHTTP_REQ_DELETE, "DELETE"},
});

http::Request read_request(evhttp_request* raw) {
  const std::string_view target = evhttp_request_get_uri(raw);
  const std::size_t mark = target.find('?');
  http::Request request{.method = name_of(method_names, evhttp_request_get_command(raw)),
                        .path = http::percent_decode(target.substr(0, mark))};
  if (mark != std::string_view::npos) {
    request.query = http::parse_query(target.substr(mark + 1));
  }
  for (const evkeyval* header = evhttp_request_get_input_headers(raw)->tqh_first; header != nullptr;
       header = header->next.tqe_next) {
    request.headers.push_back({header->key, header->value});
  }
  evbuffer* const body = evhttp_request_get_input_buffer(raw);
  request.body.resize(evbuffer_get_length(body));
  evbuffer_remove(body, request.body.data(), request.body.size());
  return request;
}

/// Closes the connection without a reply, or after half of one.
void break_connection(evhttp_request* raw, const Answer& answer) {
  evhttp_connection* const connection = evhttp_request_get_connection(raw);
  if (connection == nullptr) {
    return;  // The client left during a delay.
  }
  const int socket = bufferevent_getfd(evhttp_connection_get_bufferevent(connection));
  if (answer.delivery == Delivery::Half) {
    const std::string& body = answer.response.body;
    const std::string half =
        fmt::format("HTTP/1.1 {} Cut\r\nContent-Length: {}\r\n\r\n{}", answer.response.status,
                    body.size(), body.substr(0, body.size() / 2));
    send(socket, half.data(), half.size(), MSG_NOSIGNAL);
  }
  shutdown(socket, SHUT_RDWR);
}

void deliver(evhttp_request* raw, const Answer& answer) {
  const http::Response& response = answer.response;
  if (answer.delivery != Delivery::Whole) {
    // The reply below then fails, which makes libevent free the request and the connection.
    break_connection(raw, answer);
  }
  for (const http::Field& header : response.headers) {
    evhttp_add_header(evhttp_request_get_output_headers(raw), header.name.c_str(),
                      header.value.c_str());
  }
  if (evhttp_request_get_command(raw) != EVHTTP_REQ_HEAD) {
    evbuffer_add(evhttp_request_get_output_buffer(raw), response.body.data(), response.body.size());
  }
  evhttp_send_reply(raw, response.status, nullptr, nullptr);
}

}  // namespace

EventLoop::EventLoop(Listener listener, Handler handler)
    : handler_(std::move(handler)),
      base_(event_base_new(), event_base_free),
      server_(base_ ? evhttp_new(base_.get()) : nullptr, evhttp_free) {
  // libevent closes the descriptor that it is given.
  if (!server_ ||
      evhttp_accept_socket(server_.get(), fcntl(listener.socket.get(), F_DUPFD_CLOEXEC, 0)) != 0) {
    throw errno_error("start the server");
  }
  evhttp_set_max_body_size(server_.get(), max_body_size);
  evhttp_set_max_headers_size(server_.get(), max_headers_size);
  evhttp_set_gencb(
      server_.get(),
      [](evhttp_request* request, void* loop) { static_cast<EventLoop*>(loop)->receive(request); },
      this);
}

void EventLoop::after(Duration delay, std::function<void()> work) {
  const timeval time{.tv_sec = delay.count() / 1000, .tv_usec = delay.count() % 1000 * 1000};
  event_add(add_callback(no_signal, std::move(work)), &time);
}

void EventLoop::on_signal(int number, std::function<void()> work) {
  event_add(add_callback(number, std::move(work)), nullptr);
}

void EventLoop::run() {
  event_base_dispatch(base_.get());
  if (failure_) {
    std::rethrow_exception(failure_);
  }
}

void EventLoop::stop() {
  event_base_loopbreak(base_.get());
}

void EventLoop::on_event(int /*source*/, short /*events*/, void* callback) {
  const Callback& fired = *static_cast<Callback*>(callback);
  fired.loop->guarded(fired.work);
  if (!fired.repeats) {
    fired.loop->callbacks_.erase(fired.place);
  }
}

event* EventLoop::add_callback(int signal, std::function<void()> work) {
  const bool repeats = signal != no_signal;
  callbacks_.push_front(
      {.loop = this, .work = std::move(work), .repeats = repeats, .source = {nullptr, event_free}});
  Callback& callback = callbacks_.front();
  callback.place = callbacks_.begin();
  callback.source.reset(
      event_new(base_.get(), signal, repeats ? EV_SIGNAL | EV_PERSIST : 0, on_event, &callback));
  return callback.source.get();
}

/// An exception must not pass through libevent's C frames.
void EventLoop::guarded(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    failure_ = std::current_exception();
    stop();
  }
}

void EventLoop::receive(evhttp_request* request) {
  // By default, libevent writes only 16 KiB of a reply in each turn.
  bufferevent_set_max_single_write(
      evhttp_connection_get_bufferevent(evhttp_request_get_connection(request)), max_body_size);
  guarded([&] {
    unanswered_.push_back(request);
    if (unanswered_.size() == 1) {
      after(Duration(), [this] { answer_next(); });
    }
  });
}

/// Answers the oldest request, and leaves the next for another turn of the loop. libevent writes
/// only between turns, so a client can then read one reply while the others are being made.
void EventLoop::answer_next() {
  evhttp_request* const request = unanswered_.front();
  unanswered_.pop_front();
  if (!unanswered_.empty()) {
    after(Duration(), [this] { answer_next(); });
  }
  Answer answer = handler_(read_request(request));
  const Duration delay = answer.delay;
  if (delay > Duration()) {
    after(delay, [request, late = std::move(answer)] { deliver(request, late); });
  } else {
    deliver(request, answer);
  }
}

}  // namespace ml_task::server
