// Spends its time in a goroutine, in a function that sets up no frame.
package main

import "time"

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

func main() {
	work()
}
