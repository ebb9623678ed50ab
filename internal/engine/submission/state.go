package submission

import (
	"fmt"
	"sync/atomic"
)

// state is where a job is in its life. It also says who may touch the job: the queue while it is queued, sent or
// orphaned, and otherwise its owner.
type state uint32

const (
	// idle is a job that holds nothing.
	idle state = iota
	// checked has passed every test that can refuse it, and has pinned its programs and buffers.
	checked
	// reserved has its memory, its inputs and its command buffer. The device has seen nothing of it.
	reserved
	// queued is waiting for a submit.
	queued
	// sent is on the device.
	sent
	// finished has left the device, well or badly. Its owner may read its outputs.
	finished
	// orphaned has lost its owner. It is released as soon as the device has nothing of it.
	orphaned
	// stranded met the loss of the device in its submit. The device may have it, so it is never released.
	stranded
	stateCount
)

var stateNames = [stateCount]string{"idle", "checked", "reserved", "queued", "sent", "finished", "orphaned", "stranded"}

func (s state) String() string { return stateNames[s] }

// transitions is true for every move that a job can make.
var transitions = [stateCount][stateCount]bool{
	idle:     {checked: true},
	checked:  {reserved: true, orphaned: true},
	reserved: {queued: true, sent: true, orphaned: true, stranded: true},
	queued:   {sent: true, finished: true, stranded: true},
	sent:     {finished: true, orphaned: true},
	finished: {orphaned: true, stranded: true},
	orphaned: {idle: true},
}

// lifecycle holds a state, and lets it change only as transitions allows.
type lifecycle struct {
	current atomic.Uint32
}

func (l *lifecycle) get() state { return state(l.current.Load()) }

// try makes a move that another goroutine may have forestalled.
func (l *lifecycle) try(from, to state) bool {
	if !transitions[from][to] {
		panic(fmt.Sprintf("vkcompute: no job goes from %v to %v", from, to))
	}
	return l.current.CompareAndSwap(uint32(from), uint32(to))
}

// move panics if the state is another, since going on could free memory that the device is using.
func (l *lifecycle) move(from, to state) {
	if !l.try(from, to) {
		panic(fmt.Sprintf("vkcompute: a job that should be %v is %v", from, l.get()))
	}
}
