package main

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/vkcompute/vkcompute/internal/randprog"
)

// startTimeout is how long a worker may take to open its device, while all the others do too.
const startTimeout = time.Minute

// worker runs jobs in a child process, which a driver can crash or hang without ending the campaign.
// The process starts with the first job, and again after one that ends it.
type worker struct {
	greeting
	device deviceInfo

	process  *exec.Cmd
	input    io.Closer
	requests *gob.Encoder
	replies  *gob.Decoder
	stderr   bytes.Buffer
}

func (w *worker) start() error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	process := exec.Command(self)
	// No program comes twice, so the drivers' disk caches would only fill. The user's own settings come later, and win.
	process.Env = append([]string{workerVariable + "=1", "MESA_SHADER_CACHE_DISABLE=true", "__GL_SHADER_DISK_CACHE=0",
		"LP_NUM_THREADS=1", "GOMAXPROCS=2"}, os.Environ()...)
	w.stderr.Reset()
	process.Stderr = &w.stderr
	input, err := process.StdinPipe()
	if err != nil {
		return err
	}
	output, err := process.StdoutPipe()
	if err != nil {
		return err
	}
	if err := process.Start(); err != nil {
		return err
	}
	w.process, w.input, w.requests, w.replies = process, input, gob.NewEncoder(input), gob.NewDecoder(output)
	if failure := w.ask(w.greeting, &w.device, startTimeout); failure != nil {
		return fmt.Errorf("a worker could not open the device: %s", failure.Detail)
	}
	return nil
}

// ask sends a request and reads its reply. If none comes in time, the process is gone when ask returns.
func (w *worker) ask(request, reply any, timeout time.Duration) *randprog.Failure {
	process := w.process.Process
	watchdog := time.AfterFunc(timeout, func() { _ = process.Kill() }) // it fails only if the process has ended
	err := w.requests.Encode(request)
	if err == nil {
		err = w.replies.Decode(reply)
	}
	inTime := watchdog.Stop()
	if err == nil && inTime {
		return nil
	}
	ended := w.kill()
	if !inTime {
		return &randprog.Failure{Kind: randprog.TimedOut, Detail: fmt.Sprintf("no answer in %v", timeout)}
	}
	firstLine, _, _ := strings.Cut(strings.TrimSpace(w.stderr.String()), "\n")
	return &randprog.Failure{Kind: randprog.Crashed, Detail: fmt.Sprintf("%s (%v)", firstLine, ended)}
}

// kill ends the process, and says how it ended.
func (w *worker) kill() error {
	process := w.process
	w.process = nil
	_ = process.Process.Kill() // it fails only if the process has ended
	return process.Wait()
}

// stop lets the process close its device and end.
func (w *worker) stop() {
	if w.process == nil {
		return
	}
	_ = w.input.Close() // if that fails, the timer ends it
	process := w.process.Process
	defer time.AfterFunc(w.Timeout, func() { _ = process.Kill() }).Stop()
	_ = w.process.Wait() // every job has been judged already
	w.process = nil
}

// judge runs a trial, and gives nil if it passes. An error means that no more can be run.
func (w *worker) judge(trial *randprog.Trial) (*randprog.Failure, error) {
	if w.process == nil {
		if err := w.start(); err != nil {
			return nil, err
		}
	}
	var outcome randprog.Outcome
	if failure := w.ask(trial.Job, &outcome, w.Timeout); failure != nil {
		return failure, nil
	}
	failure := trial.Judge(outcome)
	if spoilsDevice(failure) {
		_ = w.kill() // the failure says why
	}
	return failure, nil
}

func spoilsDevice(failure *randprog.Failure) bool {
	return failure != nil && (failure.Kind == randprog.TimedOut || failure.Kind == randprog.DeviceLost)
}
