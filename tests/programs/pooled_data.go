// Spends its time on the counters of accounts that it finds in a slice and in two maps.
package main

import "sync/atomic"

type Account struct {
	id, visits, balance int64
}

type Bank struct {
	all   []Account
	index map[int]*Account
}

//go:noinline
func (bank *Bank) visit(rounds int) {
	for i := 0; i < rounds; i++ {
		atomic.AddInt64(&bank.all[i%4].visits, 1)
		atomic.AddInt64(&bank.index[0].balance, 1)
	}
}

// This map stays on the stack, where DWARF does not locate it.
//
//go:noinline
func renumber(rounds int) {
	index := map[int]*Account{}
	index[0] = &Account{}
	for i := 0; i < rounds; i++ {
		atomic.AddInt64(&index[0].id, 1)
	}
}

func main() {
	bank := &Bank{make([]Account, 4), map[int]*Account{0: {}}}
	bank.visit(30000000)
	renumber(30000000)
}
