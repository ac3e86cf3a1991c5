// Spends its time on the two counters of accounts that it finds in a slice and in a map.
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

func main() {
	bank := &Bank{make([]Account, 4), map[int]*Account{0: {}}}
	bank.visit(30000000)
}
