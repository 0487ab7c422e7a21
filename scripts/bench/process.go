package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// process is a running server, ours or a peer's. Its figures come from Linux's /proc.
type process struct{ *exec.Cmd }

func (p process) stop() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

func (p process) folder() string { return "/proc/" + strconv.Itoa(p.Process.Pid) }

// cpu is the time that all threads, and the children that have ended, spent on a processor.
func (p process) cpu() (total time.Duration) {
	for _, stats := range readAll(p.folder() + "/task/*/schedstat") {
		total += time.Duration(number(stats, 0))
	}
	// The children's user and system time are the 14th and 15th fields after the name, in ticks of 10 ms.
	for _, stats := range readAll(p.folder() + "/stat") {
		_, fields, _ := strings.Cut(stats, ") ")
		total += time.Duration(number(fields, 13)+number(fields, 14)) * 10 * time.Millisecond
	}
	return total
}

// peak is the most memory that the process itself has had resident.
func (p process) peak() mebibytes { return status(p.folder(), "VmHWM:") }

// resident is the memory of the process and its children now.
func (p process) resident() mebibytes {
	total := status(p.folder(), "VmRSS:")
	name := readAll(p.folder() + "/cmdline")
	for _, children := range readAll(p.folder() + "/task/*/children") {
		for child := range strings.FieldsSeq(children) {
			// Until it has started its own program, a child shares its parent's memory.
			if fmt.Sprint(readAll("/proc/"+child+"/cmdline")) != fmt.Sprint(name) {
				total += status("/proc/"+child, "VmRSS:")
			}
		}
	}
	return total
}

type mebibytes float64

func status(folder, field string) mebibytes {
	text, _ := os.ReadFile(folder + "/status") // a child may have ended, and then holds nothing
	_, value, _ := bytes.Cut(text, []byte(field))
	return mebibytes(number(string(value), 0)) / 1024
}

func readAll(pattern string) (contents []string) {
	paths, _ := filepath.Glob(pattern)
	for _, path := range paths {
		if content, err := os.ReadFile(path); err == nil {
			contents = append(contents, string(content))
		}
	}
	return contents
}

func number(fields string, index int) (n int64) {
	if all := strings.Fields(fields); index < len(all) {
		n, _ = strconv.ParseInt(all[index], 10, 64)
	}
	return n
}
