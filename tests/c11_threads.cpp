// Linked into the program under ThreadSanitizer only. librdkafka uses C11 threads, which glibc
// starts behind the sanitizer's back, so that they crash. These send them through pthreads.
// NOLINTBEGIN(*-identifier-naming, *-reserved-identifier, *-int-to-ptr)

#include <pthread.h>

#include <cerrno>
#include <cstdint>
#include <memory>

namespace {

enum Result : uint8_t { kSuccess, kBusy, kError, kTimedOut = 4 };
constexpr int kRecursive = 1;

int result_of(int code) {
  return code == 0 ? kSuccess : code == ETIMEDOUT ? kTimedOut : code == EBUSY ? kBusy : kError;
}

struct Start {
  int (*function)(void*);
  void* argument;
};

void* run(void* given) {
  const std::unique_ptr<Start> start(static_cast<Start*>(given));
  return reinterpret_cast<void*>(static_cast<intptr_t>(start->function(start->argument)));
}

}  // namespace

extern "C" {

// The library is not instrumented, so the sanitizer cannot see its atomic counts.
const char* __tsan_default_suppressions() {
  return "called_from_lib:librdkafka.so\ndeadlock:librdkafka.so\nmutex:librdkafka.so\nrace:"
         "librdkafka.so\n";
}

int thrd_create(pthread_t* thread, int (*function)(void*), void* argument) {
  return result_of(pthread_create(thread, nullptr, run, new Start{function, argument}));
}

int thrd_join(pthread_t thread, int* status) {
  void* returned = nullptr;
  const int code = pthread_join(thread, &returned);
  if (status != nullptr) *status = static_cast<int>(reinterpret_cast<intptr_t>(returned));
  return result_of(code);
}

int mtx_init(pthread_mutex_t* mutex, int type) {
  pthread_mutexattr_t attributes;
  pthread_mutexattr_init(&attributes);
  if ((type & kRecursive) != 0) pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
  return result_of(pthread_mutex_init(mutex, &attributes));
}

int mtx_lock(pthread_mutex_t* mutex) { return result_of(pthread_mutex_lock(mutex)); }
int mtx_unlock(pthread_mutex_t* mutex) { return result_of(pthread_mutex_unlock(mutex)); }
void mtx_destroy(pthread_mutex_t* mutex) { pthread_mutex_destroy(mutex); }
int cnd_init(pthread_cond_t* cond) { return result_of(pthread_cond_init(cond, nullptr)); }
int cnd_signal(pthread_cond_t* cond) { return result_of(pthread_cond_signal(cond)); }
int cnd_broadcast(pthread_cond_t* cond) { return result_of(pthread_cond_broadcast(cond)); }
void cnd_destroy(pthread_cond_t* cond) { pthread_cond_destroy(cond); }

int cnd_wait(pthread_cond_t* cond, pthread_mutex_t* mutex) {
  return result_of(pthread_cond_wait(cond, mutex));
}

int cnd_timedwait(pthread_cond_t* cond, pthread_mutex_t* mutex, const timespec* until) {
  return result_of(pthread_cond_timedwait(cond, mutex, until));
}
}
// NOLINTEND(*-identifier-naming, *-reserved-identifier, *-int-to-ptr)
