// SPDX-License-Identifier: GPL-2.0
// The code after the call of hot() is that of an inlined function, which calls nothing.
package main

var sum, calls uint64

//go:noinline
func hot() {
	for i := uint64(0); i < 1000000; i++ {
		step(i)
	}
}

//go:noinline
func round() {
	hot()
	sum++
}

func step(i uint64) { sum += sum*i + 1 }
func caller()       { round() }
func neverCalls()   { calls++ }

func main() {
	for i := 0; i < 150; i++ {
		caller()
		neverCalls()
	}
}
