// Spends its time in a function that sets up no frame, and then on the runtime's own stack.
package main

import (
	"runtime"
	"time"
)

//go:noinline
func spin() (sum int) {
	for i := 0; i < 2000000; i++ {
		sum += i * i
	}
	return
}

//go:noinline
func work() {
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		spin()
	}
}

//go:noinline
func switchStacks() {
	text := make([]byte, 4096)
	for start := time.Now(); time.Since(start) < 300*time.Millisecond; {
		runtime.Stack(text, false)
	}
}

func main() {
	work()
	switchStacks()
}
