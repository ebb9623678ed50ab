package syntax

import (
	"hash/maphash"
	"unicode"
)

// nameTable interns identifiers. It is an open-addressed table because this is the lexer's hottest path.
type nameTable struct {
	seed  maphash.Seed
	slots []Name // 1 + a name, or 0
	texts []string
}

func newNameTable() nameTable {
	t := nameTable{seed: maphash.MakeSeed(), slots: make([]Name, 256), texts: make([]string, 0, 128)}
	for _, keyword := range keywords {
		t.intern(keyword)
	}
	return t
}

func (t *nameTable) slot(text string) *Name {
	for i := maphash.String(t.seed, text); ; i++ {
		slot := &t.slots[i&uint64(len(t.slots)-1)]
		if *slot == 0 || t.texts[*slot-1] == text {
			return slot
		}
	}
}

func (t *nameTable) intern(text string) Name {
	slot := t.slot(text)
	if *slot != 0 {
		return *slot - 1
	}
	t.texts = append(t.texts, text)
	*slot = Name(len(t.texts))
	if 2*len(t.texts) > len(t.slots) {
		t.slots = make([]Name, 4*len(t.slots))
		for i, known := range t.texts {
			*t.slot(known) = Name(i + 1)
		}
	}
	return Name(len(t.texts) - 1)
}

// startsName reports whether r has Unicode's XID_Start property.
func startsName(r rune) bool {
	return unicode.In(r, unicode.L, unicode.Nl, unicode.Other_ID_Start) && continuesName(r) &&
		r != 0xe33 && r != 0xeb3 && r != 0xff9e && r != 0xff9f
}

// continuesName reports whether r has Unicode's XID_Continue property.
func continuesName(r rune) bool {
	switch {
	case r == 0x37a, r == 0x309b, r == 0x309c, r >= 0xfc5e && r <= 0xfc63, r == 0xfdfa, r == 0xfdfb,
		r >= 0xfe70 && r <= 0xfe7e && r%2 == 0:
		return false // these do not survive normalisation
	}
	return !unicode.Is(unicode.Pattern_Syntax, r) && unicode.In(r,
		unicode.L, unicode.Nl, unicode.Other_ID_Start, unicode.Mn, unicode.Mc, unicode.Nd, unicode.Pc, unicode.Other_ID_Continue)
}
