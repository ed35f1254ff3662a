! Tests find lines by the @ marks.
module solver
contains
    subroutine step(values)
        real :: values(100)
        !$omp parallel do ! @region
        do i = 1, 100
            values(i) = 2 * values(i)
        end do
        call show()
    contains
        subroutine show()
            print *, values(1)
        end subroutine
    end subroutine
end module

subroutine clear(values) ! @clear
    real :: values(100)
    values = 0
end subroutine

program demo
    use solver
    real :: values(100)
    !$omp parallel
    call clear(values)
    !$omp end parallel
    call step(values)
end program
