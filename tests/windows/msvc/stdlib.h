/* Microsoft's headers cannot be had, and MinGW's stdlib.h does not compile for their target. */
#pragma once

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1

void exit(int status);
