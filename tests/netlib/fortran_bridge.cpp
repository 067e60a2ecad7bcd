// A libblas.so.3 whose Fortran routines copy their operands to the device, and call cuBLAS's legacy
// functions, which take the same arguments in the same order.
#include <cuComplex.h>
#include <cuda_runtime_api.h>

#include <cstdio>
#include <cstdlib>

#include "loader/base/text.hpp"
#include "tests/routines/elements.hpp"
#include "tests/routines/shapes.hpp"

namespace cublas_lazy::test {
namespace {

void succeed(int status, const std::string& what) {
  if (status == 0) return;
  std::fprintf(stderr, "%s failed with status %d\n", what.c_str(), status);
  std::exit(1);
}

/// For "sgemm_".
const Routine& routine_named(std::string_view fortran) {
  static const std::vector<Routine> all = all_routines();
  std::string name = concat("cublas", fortran.substr(0, fortran.size() - 1));
  name[6] = static_cast<char>(std::toupper(name[6]));
  return *std::find_if(all.begin(), all.end(),
                       [&](const Routine& one) { return one.name == name; });
}

/// The modes as cuBLAS numbers them.
int value_of(const Parameter& parameter, const void* argument) {
  if (parameter.size != 1) return *static_cast<const int*>(argument);
  const int letter = std::toupper(*static_cast<const unsigned char*>(argument));
  return letter == 'C' ? 2 : letter == 'T' || letter == 'U' || letter == 'R' ? 1 : 0;
}

char* device_room_for(size_t position) {
  constexpr size_t room = size_t{1} << 20;
  static void* memory = nullptr;
  if (memory == nullptr) succeed(cudaMalloc(&memory, 16 * room), "cudaMalloc");
  return static_cast<char*>(memory) + position * room;
}

/// After the routine's own arguments comes where its result goes.
void call(const Routine& routine, const std::vector<void*>& arguments) {
  const std::vector<Parameter>& parameters = routine.parameters;
  Case values;
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (parameters[i].indirections == 0 && parameters[i].type == CUDA_R_32I)
      values[parameters[i].name] = value_of(parameters[i], arguments[i]);
  }
  // Fortran's nrm2 walks backwards, where cuBLAS's sees no elements.
  if (routine.is({"nrm2"})) values["incx"] = std::abs(values["incx"]);

  std::vector<Word> words(parameters.size());
  std::vector<size_t> copied(parameters.size());
  for (size_t i = 0; i < parameters.size(); ++i) {
    const Parameter& parameter = parameters[i];
    if (parameter.indirections == 0) {
      const bool is_size = parameter.size > 1 && values.count(parameter.name) != 0;
      std::memcpy(words[i].data(), is_size ? &values[parameter.name] : arguments[i],
                  parameter.size);
    } else if (parameter.name.size() > 1 && parameter.name != "ap") {
      words[i] = word_of(arguments[i]);
    } else {
      const Shape shape = shape_of(routine, values, parameter.name);
      const bool is_one_place =
          values.count("inc" + parameter.name) != 0 && values["inc" + parameter.name] == 0;
      copied[i] = (is_one_place ? 1 : shape.elements()) * parameter.size;
      words[i] = word_of(device_room_for(i));
      succeed(cudaMemcpy(device_room_for(i), arguments[i], copied[i], cudaMemcpyHostToDevice),
              "an upload");
    }
  }
  succeed(routine.call(words.data()), routine.name);
  for (size_t i = 0; i < parameters.size(); ++i) {
    if (copied[i] > 0 && parameters[i].is_output)
      succeed(cudaMemcpy(arguments[i], device_room_for(i), copied[i], cudaMemcpyDeviceToHost),
              "a download");
  }
}

template <class Result>
Result result_of(const Routine& routine, std::vector<void*> arguments) {
  Result result{};
  arguments[routine.parameters.size() - 1] = &result;
  call(routine, arguments);
  return result;
}

/// Not in cuBLAS, but the testers need it to load.
double dot_in_f64(int* n, const float* x, int* incx, const float* y, int* incy) {
  const auto widened = [&](const float* vector, int stride) {
    return std::vector<double>(vector,
                               vector + 1 + ptrdiff_t{std::max(*n - 1, 0)} * std::abs(stride));
  };
  return result_of<double>(routine_named("ddot_"), {n, widened(x, *incx).data(), incx,
                                                    widened(y, *incy).data(), incy, nullptr});
}

}  // namespace
}  // namespace cublas_lazy::test

using namespace cublas_lazy::test;

// Fortran passes everything by address, and no routine has more than 13 arguments. Those that a
// routine lacks are never looked at.
#define ADDRESSES void *a, void *b, void *c, void *d, void *e, void *f
#define MORE_ADDRESSES void *g, void *h, void *i, void *j, void *k, void *l, void *m
#define EXPORTED extern "C" __attribute__((visibility("default")))

// NOLINTBEGIN(bugprone-macro-parentheses,readability-identifier-naming)
#define SUBROUTINE(name)                                      \
  EXPORTED void name##_(ADDRESSES, MORE_ADDRESSES) {          \
    static const Routine& routine = routine_named(#name "_"); \
    call(routine, {a, b, c, d, e, f, g, h, i, j, k, l, m});   \
  }
#define FUNCTION(Result, name)                                              \
  EXPORTED Result name##_(ADDRESSES) {                                      \
    return result_of<Result>(routine_named(#name "_"), {a, b, c, d, e, f}); \
  }
#define REAL(name) SUBROUTINE(s##name) SUBROUTINE(d##name)
#define COMPLEX(name) SUBROUTINE(c##name) SUBROUTINE(z##name)
#define ALL(name) REAL(name) COMPLEX(name)

// clang-format off
ALL(axpy) ALL(copy) ALL(scal) ALL(swap) SUBROUTINE(csscal) SUBROUTINE(zdscal)
REAL(rot) REAL(rotg) REAL(rotm) REAL(rotmg)
FUNCTION(float, sdot) FUNCTION(float, snrm2) FUNCTION(float, sasum) FUNCTION(float, scnrm2) FUNCTION(float, scasum)
FUNCTION(double, ddot) FUNCTION(double, dnrm2) FUNCTION(double, dasum) FUNCTION(double, dznrm2) FUNCTION(double, dzasum)
FUNCTION(cuComplex, cdotc) FUNCTION(cuComplex, cdotu) FUNCTION(cuDoubleComplex, zdotc) FUNCTION(cuDoubleComplex, zdotu)
FUNCTION(int, isamax) FUNCTION(int, idamax) FUNCTION(int, icamax) FUNCTION(int, izamax)

ALL(gemv) ALL(gbmv) REAL(symv) REAL(sbmv) REAL(spmv) COMPLEX(hemv) COMPLEX(hbmv) COMPLEX(hpmv)
ALL(trmv) ALL(tbmv) ALL(tpmv) ALL(trsv) ALL(tbsv) ALL(tpsv)
REAL(ger) REAL(syr) REAL(spr) REAL(syr2) REAL(spr2)
COMPLEX(geru) COMPLEX(gerc) COMPLEX(her) COMPLEX(hpr) COMPLEX(her2) COMPLEX(hpr2)

ALL(gemm) ALL(symm) ALL(syrk) ALL(syr2k) ALL(trmm) ALL(trsm) COMPLEX(hemm) COMPLEX(herk) COMPLEX(her2k)

EXPORTED double dsdot_(int* n, const float* x, int* incx, const float* y, int* incy) {
  // clang-format on
  return dot_in_f64(n, x, incx, y, incy);
}

EXPORTED float sdsdot_(int* n, const float* start, const float* x, int* incx, const float* y,
                       int* incy) {
  return static_cast<float>(*start + dot_in_f64(n, x, incx, y, incy));
}
// NOLINTEND(bugprone-macro-parentheses,readability-identifier-naming)
