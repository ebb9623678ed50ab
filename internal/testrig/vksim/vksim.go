// Package vksim makes a working Vulkan driver behave like a different or a faulty one, for tests.
//
// Each tool is a Layer, which wraps fields of a vk.Table. Counter finds leaks, Recorder keeps the calls, Injector fails
// them, Gate holds submitted work back, Hold blocks a call, and Hardware presents another device and holds its user to
// that device's rules.
// The Khronos validation layer lies beneath them all, and sees the real device.
package vksim

import (
	"reflect"
	"time"

	"github.com/vkcompute/vkcompute/vk"
)

// A Layer wraps calls of a table that is not yet in use.
type Layer interface {
	Wrap(t *vk.Table)
}

// LayerFunc makes a Layer of a function.
type LayerFunc func(t *vk.Table)

// Wrap calls f.
func (f LayerFunc) Wrap(t *vk.Table) { f(t) }

// Over returns a loader that wraps each of base's tables in the layers, the first one nearest the driver.
func Over(base vk.Loader, layers ...Layer) vk.Loader {
	return func() (*vk.Table, error) {
		t, err := base()
		if err != nil {
			return nil, err
		}
		for _, layer := range layers {
			layer.Wrap(t)
		}
		return t, nil
	}
}

// A handler stands in for a call of any type.
type handler func(args []reflect.Value) (results []reflect.Value)

// intercept offers every call of the table to wrap, which returns nil to leave one alone.
func intercept(t *vk.Table, wrap func(name string, signature reflect.Type, next handler) handler) {
	table := reflect.ValueOf(t).Elem()
	for i := range table.NumField() {
		field := table.Type().Field(i)
		if !field.IsExported() {
			continue
		}
		next := reflect.ValueOf(table.Field(i).Interface())
		if h := wrap(field.Name, field.Type, next.Call); h != nil {
			table.Field(i).Set(reflect.MakeFunc(field.Type, h))
		}
	}
}

func fallible(signature reflect.Type) bool {
	return signature.NumOut() > 0 && signature.Out(signature.NumOut()-1) == reflect.TypeFor[vk.Result]()
}

// resultOf returns Success for a call that cannot fail.
func resultOf(results []reflect.Value) vk.Result {
	if len(results) == 0 {
		return vk.Success
	}
	r, _ := results[len(results)-1].Interface().(vk.Result)
	return r
}

// patience turns a Vulkan timeout, which may be 2^64-1 nanoseconds, into a duration.
func patience(nanoseconds uint64) time.Duration {
	return time.Duration(min(nanoseconds, uint64(1000*time.Hour)))
}
