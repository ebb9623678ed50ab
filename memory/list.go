package memory

type poolState uint8

const (
	inUse poolState = iota
	idle
	dropped
)

// An idle buffer is on two lists: its size class's, to be reused, and the whole pool's, to be evicted.
const (
	byClass = iota
	byAge
)

type links struct{ older, newer *Buffer }

// A list is threaded through its buffers, so that joining it allocates nothing.
type list struct {
	which          int // index into Buffer.links
	oldest, newest *Buffer
}

func (l *list) push(b *Buffer) {
	b.links[l.which] = links{older: l.newest}
	if l.newest == nil {
		l.oldest = b
	} else {
		l.newest.links[l.which].newer = b
	}
	l.newest = b
}

func (l *list) remove(b *Buffer) {
	own := b.links[l.which]
	if own.older == nil {
		l.oldest = own.newer
	} else {
		own.older.links[l.which].newer = own.newer
	}
	if own.newer == nil {
		l.newest = own.older
	} else {
		own.newer.links[l.which].older = own.older
	}
	b.links[l.which] = links{}
}
