package clock

import (
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

var (
	kernel32       = windows.NewLazySystemDLL("kernel32.dll")
	counter        = kernel32.NewProc("QueryPerformanceCounter").Addr()
	ticksPerSecond = query(kernel32.NewProc("QueryPerformanceFrequency").Addr())
)

// query calls one of the two functions, which cannot fail since Windows XP.
func query(function uintptr) (value int64) {
	_, _, _ = syscall.SyscallN(function, uintptr(unsafe.Pointer(&value)))
	return value
}

// Now reads the performance counter.
func Now() Instant {
	const second = int64(time.Second)
	ticks := query(counter)
	return Instant(ticks/ticksPerSecond*second + ticks%ticksPerSecond*second/ticksPerSecond)
}
