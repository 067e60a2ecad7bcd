! cuBLAS from standard Fortran. Nothing in it knows of cublas_lazy:
!
!   gfortran -c dgemm.f90 && gfortran dgemm.o $(cublas-lazy config --ldflags) -lcublas -lcudart
program dgemm
  use, intrinsic :: iso_c_binding
  implicit none

  interface
    integer(c_int) function cudaMalloc(memory, bytes) bind(c, name="cudaMalloc")
      import
      type(c_ptr) :: memory
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function cudaMemcpy(to, from, bytes, kind) bind(c, name="cudaMemcpy")
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: kind
    end function
    integer(c_int) function cublasCreate(handle) bind(c, name="cublasCreate_v2")
      import
      type(c_ptr) :: handle
    end function
    integer(c_int) function cublasDgemm(handle, transa, transb, m, n, k, alpha, a, lda, b, ldb, &
                                        beta, c, ldc) bind(c, name="cublasDgemm_v2")
      import
      type(c_ptr), value :: handle, a, b, c
      integer(c_int), value :: transa, transb, m, n, k, lda, ldb, ldc
      real(c_double) :: alpha, beta
    end function
  end interface

  integer(c_int), parameter :: n = 64, no_transpose = 0, to_device = 1, to_host = 2
  real(c_double), target :: a(n, n), c(n, n)
  type(c_ptr) :: handle, device_a, device_c
  integer :: i, wrong

  ! Small whole numbers, so that the product is exact.
  a = reshape([(real(mod(i, 7) - 3, c_double), i = 1, n * n)], [n, n])

  call check(cublasCreate(handle))
  call check(cudaMalloc(device_a, c_sizeof(a)))
  call check(cudaMalloc(device_c, c_sizeof(c)))
  call check(cudaMemcpy(device_a, c_loc(a), c_sizeof(a), to_device))
  call check(cublasDgemm(handle, no_transpose, no_transpose, n, n, n, 1.0_c_double, device_a, n, &
                         device_a, n, 0.0_c_double, device_c, n))
  call check(cudaMemcpy(c_loc(c), device_c, c_sizeof(c), to_host))

  wrong = count(.not. abs(c - matmul(a, a)) < 0.5)
  print '("dgemm: ", i0, " of ", i0, " elements are wrong")', wrong, n * n
  if (wrong /= 0) error stop

contains

  subroutine check(status)
    integer(c_int), intent(in) :: status
    if (status /= 0) error stop "a CUDA call failed"
  end subroutine

end program
