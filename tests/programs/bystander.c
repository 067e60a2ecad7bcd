/* Does what an auditor could disturb, and prints what came of it. With BALLAST it is a library with
 * that much thread-local storage. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for __WALL. */
#ifdef BALLAST
__thread char ballast[BALLAST];
char* touch_ballast(void) { return ballast; }
#else
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef IMPORTS_BALLAST
extern __thread char ballast[];
char* its_ballast(void) { return ballast; }
#endif

static volatile sig_atomic_t children;

static void count_child(int number) { children += number == SIGCHLD; }

static void* load(void* name) { return dlopen(name, RTLD_NOW); }

/* Each argument is loaded on a thread with a small stack. */
int main(int argc, char** argv) {
  signal(SIGCHLD, count_child);
  const int first_free = dup(0);
  close(first_free);
  for (int index = 1; index < argc; ++index) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, (size_t)256 << 10);
    pthread_t thread;
    void* library = NULL;
    if (pthread_create(&thread, &attributes, load, argv[index]) == 0)
      pthread_join(thread, &library);
    printf("loaded=%d\n", library != NULL);
  }
  printf("children=%d\n", children + (waitpid(-1, NULL, WNOHANG | __WALL) != -1));
  printf("descriptors=%d\n", dup(0) - first_free);
  const char* tunables = getenv("GLIBC_TUNABLES");
  printf("name=%s\nrestart_shows=%d\n", argv[0],
         tunables != NULL && strstr(tunables, "cublas_lazy") != NULL);
  return 0;
}
#endif
