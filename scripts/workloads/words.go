// SPDX-License-Identifier: GPL-2.0
// Goroutines, a map and the garbage collector.
package main

import "strconv"

//go:noinline
func count(seen map[string]int) {
	for i := uint32(0); i < 2000000; i++ {
		seen[strconv.Itoa(int(i*2654435761%5000))]++
	}
}

//go:noinline
func rank(done chan int) {
	seen := map[string]int{}

	count(seen)
	done <- len(seen)
}

func main() {
	done := make(chan int)

	go rank(done)
	go rank(done)
	<-done
	<-done
}
