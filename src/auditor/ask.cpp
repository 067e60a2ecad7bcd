#include "src/auditor/ask.hpp"

#include <pthread.h>
#include <sched.h>
#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>

namespace cublas_lazy::auditor {
namespace {

struct Job {
  std::vector<char*> arguments;
  std::vector<char*> environment;
  int output = -1;
};

/// Exec makes any child send SIGCHLD, and show to the program's wait. So a child that does neither
/// stands between them.
int run_as_go_between(void* data) {
  const Job& job = *static_cast<const Job*>(data);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, job.output, STDOUT_FILENO);
  pid_t command = 0;
  if (posix_spawn(&command, job.arguments[0], &actions, nullptr, job.arguments.data(),
                  job.environment.data()) == 0)
    waitpid(command, nullptr, 0);
  posix_spawn_file_actions_destroy(&actions);
  return 0;
}

/// Meanwhile the thread is not cancelled, and no handler of the program's runs in a child.
class Undisturbed {
 public:
  Undisturbed() {
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask_);
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_);
  }
  ~Undisturbed() {
    pthread_setcancelstate(cancel_state_, nullptr);
    sigprocmask(SIG_SETMASK, &mask_, nullptr);
  }
  Undisturbed(const Undisturbed&) = delete;
  Undisturbed& operator=(const Undisturbed&) = delete;

 private:
  sigset_t mask_{};
  int cancel_state_ = 0;
};

}  // namespace

Environment environment_for_command(char* const* entries, const std::string& library_path) {
  Environment environment(entries);
  for (const char* name : {"LD_AUDIT", "LD_DEBUG", "LD_PRELOAD", "LD_TRACE_LOADED_OBJECTS"})
    environment.set(name, "");
  environment.set("LD_LIBRARY_PATH", library_path);
  return environment;
}

Fields ask(const std::string& command, const char* event, const Fields& question,
           const Environment& environment) {
  constexpr unsigned close_on_exec = 1;  // MFD_CLOEXEC, which the headers of glibc 2.17 lack.
  std::vector<std::string> words{command, subcommand, event};
  append(words, question.words());
  Job job{pointers_to(words), pointers_to(environment.entries())};
  std::vector<std::max_align_t> stack(4096);

  const Undisturbed undisturbed;
  // A pipe would not end while a child that another thread has forked holds it.
  job.output = static_cast<int>(syscall(SYS_memfd_create, "cublas_lazy", close_on_exec));
  if (job.output < 0) return {};
  const pid_t child =
      clone(run_as_go_between, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &job);
  if (child > 0) waitpid(child, nullptr, static_cast<int>(__WCLONE));
  lseek(job.output, 0, SEEK_SET);
  Fields answer;
  for (const std::string& word : read_words(job.output)) answer.read(word);
  close(job.output);
  return answer;
}

}  // namespace cublas_lazy::auditor
