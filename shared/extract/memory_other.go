//go:build !linux || race

package extract

// capMemory does nothing where the kernel offers no dependable cap, or where the race detector's
// own mappings would use it up. The collector's goal and the other limits still hold.
func capMemory(uint64) error { return nil }
