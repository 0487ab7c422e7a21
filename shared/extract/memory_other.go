//go:build !linux

package extract

// capMemory does nothing where the kernel offers no dependable cap. The collector's goal,
// the limit on unpacked bytes and the time limit still hold.
func capMemory(uint64) error { return nil }
