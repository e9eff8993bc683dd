! The calls of wavescale_probe.h, for Fortran in free or fixed form:
!     include 'wavescale_probe.inc'
      interface
        subroutine wavescale_step()
        end subroutine
        subroutine wavescale_begin(region)
          character(len=*), intent(in) :: region
        end subroutine
        subroutine wavescale_end()
        end subroutine
        subroutine wavescale_count(counter, amount)
          character(len=*), intent(in) :: counter
          double precision, intent(in) :: amount
        end subroutine
      end interface
