// Package engine is the one path by which work reaches a device.
//
// A dispatch, a batch, a replay and a transfer are all [Work]: a list of steps. The planner (plan*.go) checks the steps
// and turns them into a plan: where each buffer lives, which bytes the host copies, and the commands with their
// barriers. Nothing is submitted until a plan is whole. A job (job.go) is one launch of a plan. It borrows staging and
// scratch memory (launch.go), gets the commands into a frame's command buffer (frame.go, record.go), passes through
// the queue (queue.go, watch.go), and has its sidecars checked and its outputs copied (collect.go). Transfers too large
// for staging memory go in chunks, each a small job of its own (stream.go).
//
// Whatever a job touches is counted, and released when its fence signals, whether or not anybody still waits.
// Only the calling goroutine, and the copy helpers that it waits for, touch the caller's slices.
//
// An [Engine] is one generation of a device. Once it is lost or closed it stays so.
package engine
