! sleeps.c in Fortran. BINDING is 77 for mpif.h, 90 for `use mpi` and 2008 for `use mpi_f08`; MARKS adds the
! probe's own calls.
subroutine iterate(rank, step, slept, sum)
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
#ifdef MARKS
  include 'wavescale_probe.inc'
#endif
  interface
    subroutine sleep_for(microseconds) bind(c, name=USLEEP)
      use iso_c_binding
      integer(c_int), value :: microseconds
    end subroutine
  end interface
  integer :: rank, step, sum, error
  double precision :: slept

  sum = rank + 1
  call MPI_Barrier(MPI_COMM_WORLD, error)
#ifdef MARKS
  call wavescale_begin('iterate: asleep   ')
#endif
  slept = MPI_Wtime()
  call sleep_for(1000 * (rank + 1) * (1 + mod(step, 3)))
  slept = MPI_Wtime() - slept
#ifdef MARKS
  call wavescale_end()
#endif
  call MPI_Allreduce(MPI_IN_PLACE, sum, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
#ifdef MARKS
  call wavescale_count('cells', 100d0 * rank + step)
  call wavescale_step()
#endif
end subroutine

program sleeps
#if BINDING == 2008
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
  integer, parameter :: steps = 12
  integer :: rank, ranks, step, sum, total, error
  double precision :: slept(steps), all(8 * steps)

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  total = 0
  do step = 0, steps - 1
    call iterate(rank, step, slept(step + 1), sum)
    total = total + sum
  end do
  call MPI_Gather(slept, steps, MPI_DOUBLE_PRECISION, all, steps, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, error)
  if (rank == 0) then
    print '(i0)', total
    print '(f12.9)', all(1:ranks * steps)
  end if
  call MPI_Finalize(error)
end program sleeps
