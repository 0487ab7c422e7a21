//go:build !race

package extract

import (
	"fmt"
	"os"
	"syscall"
)

// capMemory lets this process map at most growth more bytes. The cap is on address space
// because the kernel does not check RLIMIT_DATA when Go takes reserved pages into use, and
// it is relative because the runtime reserves a gigabyte that it never touches.
func capMemory(growth uint64) error {
	statm, err := os.ReadFile("/proc/self/statm")
	if err != nil {
		return err
	}
	var pages uint64
	if _, err := fmt.Sscan(string(statm), &pages); err != nil {
		return err
	}
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_AS, &limit); err != nil {
		return err
	}
	limit.Cur = min(limit.Cur, pages*uint64(os.Getpagesize())+growth)
	limit.Max = limit.Cur
	return syscall.Setrlimit(syscall.RLIMIT_AS, &limit)
}
