// A global table of structs, and a function with another inlined into it.
package main

import "os"

type Item struct {
	key, price uint64
	note       [48]byte
}

var table [1 << 16]Item

func next(random uint64) uint64 { return random*6364136223846793005 + 1 }

//go:noinline
func walk(steps int) (sum uint64) {
	for random := uint64(1); steps > 0; steps-- {
		random = next(random) + sum&1
		sum += table[(random>>33)%uint64(len(table))].price
	}
	return sum
}

func main() {
	table[1].price = uint64(len(os.Args))
	println(walk(50000000))
}
