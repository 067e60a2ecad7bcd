/* What Microsoft's start-up code would give a program. */
#include <stdlib.h>

int main(void);

int _fltused; /* NOLINT(bugprone-reserved-identifier): the compiler refers to it. */

void mainCRTStartup(void) { exit(main()); }
