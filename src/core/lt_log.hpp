// Lt's log, as our own backends keep it. Its levels are Lt's, and it writes three of them.
#pragma once

#include <cublasLt.h>

#include <cstdio>
#include <string>

namespace cublas_lazy {

enum class LtLevel { error = 1, product = 2, call = 5 };

bool is_lt_log_on();
void log_for_lt(LtLevel level, const char* function_name, const std::string& message);

/// From CUBLASLT_LOG_LEVEL, CUBLASLT_LOG_MASK and CUBLASLT_LOG_FILE, unless a mask has been set.
void configure_lt_log_from_environment();

/// A bit for each level from 1.
void set_lt_log_mask(int mask);
void set_lt_log_level(int level);
void disable_lt_log_for_good();

// Each of these takes the place of stderr.
void set_lt_log_callback(cublasLtLoggerCallback_t callback);
void set_lt_log_stream(std::FILE* stream);
/// Gives the error, or nothing.
std::string set_lt_log_file(const std::string& path);

}  // namespace cublas_lazy
