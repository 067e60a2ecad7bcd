/* Linked against and never loaded, so that a fake asks the real libm for a version it lacks. */
void function_of_a_future_glibc(void) {}
