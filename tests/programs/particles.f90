! Fills two allocatable arrays that one statement allocates, and one that is a component.
module world
  implicit none
  type particle
    real(8) :: place(3), mass
    integer :: neighbours(0:1, 4)
  end type
  type mesh
    real(4), allocatable :: density(:, :)
    integer :: steps
  end type
  type(particle), allocatable :: particles(:)
  integer(8), allocatable :: cells(:)
  type(mesh) :: grid
contains
  subroutine weigh(count)
    integer, intent(in) :: count
    integer :: i
    do i = 1, count
      particles(i)%mass = i
    end do
  end subroutine
end module

program simulate
  use world
  implicit none
  allocate(particles(2**18), cells(2**20))
  allocate(grid%density(1024, 1024))
  call weigh(size(particles))
  cells = 1
  grid%density = 2
end program
