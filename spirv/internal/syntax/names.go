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
	name := t.add(text)
	*slot = name + 1
	if old := t.slots; 2*len(t.texts) > len(old) {
		t.slots = make([]Name, 4*len(old))
		for _, known := range old {
			if known != 0 {
				*t.slot(t.texts[known-1]) = known
			}
		}
	}
	return name
}

// add makes a name that differs from all others, even those with its text, and that intern does not find.
func (t *nameTable) add(text string) Name {
	t.texts = append(t.texts, text)
	return Name(len(t.texts) - 1)
}

// IsWord reports whether text has the form of an identifier.
func IsWord(text string) bool {
	for i, r := range text {
		if !continuesName(r) || i == 0 && r != '_' && !startsName(r) {
			return false
		}
	}
	return text != "" && text != "_"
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
