// Finds every cuBLAS and runtime that the settings allow. Opens none of them.
#pragma once

#include "loader/discover/places.hpp"
#include "loader/facts/facts.hpp"
#include "loader/select/select.hpp"

namespace cublas_lazy {

/// Fills the candidates and empty entries of `facts`, from its settings and caller. A file whose
/// name tells its version is left unread, since thousands of ranks may share the file system.
void discover(const Process& process, Folders& folders, Facts& facts);

/// The same, with every file read.
void discover(const Process& process, Facts& facts);

/// Brings the candidates up to date with what the process has loaded since.
void rediscover_loaded(const Process& process, Folders& folders, Facts& facts);

/// Selects, and reads the winners, until they hold. Where none is left it reads all the others.
Selection select_among_read(const Process& process, Folders& folders, Facts& facts);

void read_every_candidate(const Process& process, Folders& folders, Facts& facts);

void mark_complete_runtimes(std::vector<Candidate>& candidates);

}  // namespace cublas_lazy
