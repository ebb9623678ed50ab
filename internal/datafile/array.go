package datafile

import (
	"bytes"
	"errors"
)

// Array is the numbers of a .npy file, with their own type and shape.
type Array struct {
	Shape  []int
	Scalar Scalar
	// Dtype is NumPy's name for the type, which tells "bool" from "uint8".
	Dtype string
	// Data is little-endian, with the last axis running fastest.
	Data []byte
}

// IsNPY says whether a file starts as a .npy file does.
func IsNPY(contents []byte) bool { return bytes.HasPrefix(contents, []byte(npyMagic)) }

// ReadArray reads a .npy file of plain numbers. The result may share its memory.
func ReadArray(contents []byte) (Array, error) {
	a, err := parseNPY(contents)
	if err != nil {
		return Array{}, err
	}
	if a.item.fields != nil {
		return Array{}, errors.New("it holds records. Fix: make them plain numbers with numpy.lib.recfunctions.structured_to_unstructured")
	}
	array := Array{Shape: a.shape, Scalar: a.item.scalar, Dtype: a.item.name, Data: a.data}
	if a.fortran || a.item.bigEndian {
		array.Data = make([]byte, len(a.data))
		for i := range a.items {
			array.Scalar.PutBits(array.Data[i*a.item.size:], a.item.bits(a.data[a.position(i)*a.item.size:]))
		}
	}
	return array, nil
}

// DescribeShape spells the shape as Python does.
func (a Array) DescribeShape() string { return pythonTuple(a.Shape) }
