package engine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"

	"github.com/vkcompute/vkcompute/internal/align"
	"github.com/vkcompute/vkcompute/internal/engine/plan"
	"github.com/vkcompute/vkcompute/internal/engine/resources"
	"github.com/vkcompute/vkcompute/internal/engine/results"
	"github.com/vkcompute/vkcompute/vkerr"
)

const (
	// piecesAhead is how many pieces each device has under way while the host copies another. Two devices on one
	// GPU take turns on it, and each turn is costly, so fewer or smaller pieces are slower.
	piecesAhead   = 4
	maxPieceBytes = 8 << 20
)

// unfilled gives a read its length. Nothing writes to it, as such a read is only visited, so it takes no memory.
var unfilled [maxPieceBytes]byte

var byteType = reflect.TypeFor[byte]()

// CopyBetween copies all of from to the start of to, whichever devices they are on, and waits for that.
func CopyBetween(ctx context.Context, to, from *resources.View) error {
	source, err := endOf("source", from)
	if err != nil {
		return err
	}
	destination, err := endOf("destination", to)
	if err != nil {
		return err
	}
	if from.Size() > to.Size() {
		return &vkerr.RangeError{Length: int64(from.Size()), Size: int64(to.Size())}
	}
	if source.engine == destination.engine {
		var whole plan.Transfer
		plan.Copy(&whole, byteType, to, from)
		return RunTransfers(ctx, 1, func(int) *plan.Transfer { return &whole })
	}
	c := crossing{source: source, destination: destination, size: from.Size(), piece: min(source.pieceBytes(), destination.pieceBytes())}
	defer c.source.discard()
	defer c.destination.discard()
	return c.run(ctx)
}

// An end is one side of a copy between devices.
type end struct {
	role   string
	view   *resources.View
	engine *Engine
	// started holds the pieces under way, oldest first.
	started []*results.Pending
	// committed is set while the destination holds a part of the copy.
	committed bool
}

func endOf(role string, view *resources.View) (*end, error) {
	d, err := view.Device()
	if err == nil {
		err = cmp.Or(d.Err(), view.Buffer().UsableOn(d.Generation))
	}
	e := &end{role: role, view: view}
	if err != nil {
		return nil, e.blame(err)
	}
	e.engine = engineOf(d)
	return e, nil
}

func (e *end) blame(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("the copy's %s: %w", e.role, err)
}

// pieceBytes keeps all the pieces under way within one job's share of the staging memory.
func (e *end) pieceBytes() uint64 {
	return align.Words(min(maxPieceBytes, e.engine.lender.ArenaBytes/(piecesAhead+1), e.engine.Tuning.StreamAbove))
}

// insist takes a step that does nothing if its context ends. Once the copy is committed, it then takes the step again
// without that context. Dropping the context any sooner would swap a long deadline for the device's timeout.
func (e *end) insist(ctx context.Context, step func(context.Context) error) error {
	err := step(ctx)
	if e.committed && ctx.Err() != nil && errors.Is(err, ctx.Err()) {
		err = step(context.WithoutCancel(ctx))
	}
	return e.blame(err)
}

func (e *end) start(ctx context.Context, transfers ...plan.Transfer) error {
	work := plan.BorrowWork()
	defer work.GiveBack()
	for i := range transfers {
		work.Transfer(&transfers[i])
	}
	return e.insist(ctx, func(ctx context.Context) error {
		pending, err := e.engine.Start(ctx, work)
		if err == nil {
			e.started = append(e.started, pending)
		}
		return err
	})
}

func (e *end) startRead(ctx context.Context, offset, size uint64) error {
	var read plan.Transfer
	plan.Read(&read, byteType, e.view, int64(offset), unfilled[:size])
	return e.start(ctx, read)
}

// startWrite has data in staging memory when it returns. Only a copy on the device can write a part of a word.
func (e *end) startWrite(ctx context.Context, offset uint64, data []byte) error {
	var write, place plan.Transfer
	size := uint64(len(data))
	if (e.view.Offset()+offset|size)%align.Word == 0 {
		plan.Write(&write, byteType, e.view, int64(offset), data)
		return e.start(ctx, write)
	}
	temp := resources.NewTemp(int64(size), nil)
	plan.Replace(&write, byteType, temp, data)
	plan.Copy(&place, byteType, e.view.Part(int64(offset), int64(offset+size), nil), temp)
	return e.start(ctx, write, place)
}

// finishOldest waits for a piece, and shows use what it read. An error of use is not this end's.
func (e *end) finishOldest(ctx context.Context, use func(data []byte) error) error {
	var useErr error
	visit := func(_ int, data []byte) error {
		if use != nil {
			useErr = use(data)
		}
		return nil
	}
	err := e.insist(ctx, func(ctx context.Context) error { return e.started[0].Visit(ctx, visit) })
	if err == nil {
		e.started = e.started[1:]
	}
	return cmp.Or(useErr, err)
}

// finishAllBut waits until so many pieces at most are under way.
func (e *end) finishAllBut(ctx context.Context, pieces int) error {
	for len(e.started) > pieces {
		if err := e.finishOldest(ctx, nil); err != nil {
			return err
		}
	}
	return nil
}

func (e *end) discard() {
	for _, pending := range e.started {
		pending.Discard()
	}
}

// A crossing moves bytes in pieces. The host copies each once, from one device's staging memory to the other's, while
// the source downloads later pieces and the destination uploads earlier ones.
type crossing struct {
	source, destination *end
	size, piece         uint64
	// requested counts the bytes whose download has started.
	requested uint64
}

// run commits with its first write, as a long upload does. From then on the context cannot stop the sending, so it
// first has the destination read a word, which waits for a busy or hung device while giving up costs nothing.
func (c *crossing) run(ctx context.Context) error {
	if err := c.readAhead(ctx); err != nil {
		return err
	}
	if c.size > c.piece || c.size == 0 {
		if err := c.destination.startRead(ctx, 0, min(c.size, align.Word)); err != nil {
			return err
		}
		if err := c.destination.finishAllBut(ctx, 0); err != nil {
			return err
		}
	}
	for offset := uint64(0); offset < c.size; offset += c.piece {
		err := c.source.finishOldest(ctx, func(data []byte) error { return c.destination.startWrite(ctx, offset, data) })
		if err != nil {
			return err
		}
		c.setCommitted(offset+c.piece < c.size)
		if err := c.readAhead(ctx); err != nil {
			return err
		}
		if err := c.destination.finishAllBut(ctx, piecesAhead); err != nil {
			return err
		}
	}
	return c.destination.finishAllBut(ctx, 0)
}

func (c *crossing) setCommitted(committed bool) {
	c.source.committed, c.destination.committed = committed, committed
}

func (c *crossing) readAhead(ctx context.Context) error {
	for ; len(c.source.started) <= piecesAhead && c.requested < c.size; c.requested += c.piece {
		if err := c.source.startRead(ctx, c.requested, min(c.piece, c.size-c.requested)); err != nil {
			return err
		}
	}
	return nil
}
