/* Prints its arguments as it was given them, and exits with their number. */
#include <stdio.h>
#include <wchar.h>

int wmain(int count, wchar_t** arguments) {
  for (int index = 1; index < count; ++index) printf("argument=[%ls]\n", arguments[index]);
  return count - 1;
}
