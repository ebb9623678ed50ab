package bench

import (
	_ "embed" // for the kernels
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/vkcompute/vkcompute"
	"github.com/vkcompute/vkcompute/materializer"
	"github.com/vkcompute/vkcompute/resident"
)

var (
	//go:embed kernels/affine.wgsl
	affineSource string
	//go:embed kernels/matmul.wgsl
	matmulSource string
	//go:embed kernels/histogram.wgsl
	histogramSource string
)

// Sizes in words.
const (
	kib = 1 << 10 / 4
	mib = 1 << 20 / 4
)

const (
	jobCount    = 256
	chainLength = 1000
	matmulTile  = 64
)

func workloads() []Workload {
	var all []Workload
	for _, size := range []struct {
		name  string
		words int
	}{{"1k", kib}, {"1m", mib}, {"32m", 32 * mib}} {
		all = append(all, Workload{Name: "roundtrip-" + size.name, setUp: roundTrip(size.words)},
			Workload{Name: "artifact-" + size.name, setUp: artifact(size.words, true)},
			Workload{Name: "artifact-" + size.name + "/allocating", setUp: artifact(size.words, false)})
	}
	all = append(all, []Workload{
		{Name: "roundtrip-128m", setUp: roundTrip(128 * mib)},
		{Name: "roundtrip-128m/mapped", setUp: mappedRoundTrip},
		{Name: "ranges-256", setUp: ranges},
		{Name: "compound-256", setUp: batched(compound, false)},
		{Name: "compound-256/replayed", setUp: batched(compound, true)},
		{Name: "compound-256/swapped", setUp: swappedCompound},
		{Name: "chain-1000", setUp: batched(chain, false)},
		{Name: "chain-1000/replayed", setUp: batched(chain, true)},
		{Name: "matmul-2048", GPUOnly: true, setUp: residentMatmul},
		{Name: "goroutines-1", GPUOnly: true, setUp: concurrent(1)},
		{Name: "goroutines-16", GPUOnly: true, setUp: concurrent(16)},
	}...)
	placed := func(name string, setUp func(vkcompute.Placement) func(*fixture) trial) {
		all = append(all, Workload{Name: name, GPUOnly: true, setUp: setUp(vkcompute.Automatic)},
			Workload{Name: name + "/on-device", GPUOnly: true, setUp: setUp(vkcompute.OnDevice)},
			Workload{Name: name + "/in-host", GPUOnly: true, setUp: setUp(vkcompute.InHostMemory)})
	}
	placed("matmul-slices-512", sliceMatmul)
	placed("histogram-1m", histogram)
	return slices.Concat(all, imageWorkloads("image-256", 256, 256), imageWorkloads("image-1080p", 1920, 1080), imageWorkloads("image-4k", 3840, 2160), readyMade(1))
}

func randomWords(n int) []uint32 {
	words, x := make([]uint32, n), uint32(88172645)
	for i := range words {
		x = x*1664525 + 1013904223
		words[i] = x
	}
	return words
}

// affineGroups folds the grid as the peers do.
func affineGroups(words int) (x, y int) {
	x = min(words/kib, 32768)
	return x, words / kib / x
}

func affineGrid(words int) vkcompute.Grid { return vkcompute.Groups(affineGroups(words)) }

// checkAffine compares out with the kernel applied to in so many times, and poisons it.
func checkAffine(in, out []uint32, times int) error {
	for i, want := range in {
		for range times {
			want = want*3 + 1
		}
		if out[i] != want {
			return fmt.Errorf("wrong result: word %d is %d, not %d", i, out[i], want)
		}
		out[i] = ^want
	}
	return nil
}

func roundTrip(words int) func(*fixture) trial {
	return func(f *fixture) trial {
		kernel, grid, in, out := f.compile(affineSource), affineGrid(words), randomWords(words), make([]uint32, words)
		return trial{
			run:   func() error { return kernel.Run(f.ctx, grid, vkcompute.In("src", in), vkcompute.Out("dst", out)) },
			check: func() error { return checkAffine(in, out, 1) },
		}
	}
}

// artifact is roundTrip through an artifact of the same kernel. It either collects the output in a slice, untimed, as
// Kernel.Run does, or takes a completion with new memory and the device's time.
func artifact(words int, collect bool) func(*fixture) trial {
	return func(f *fixture) trial {
		in, out := randomWords(words), make([]uint32, words)
		x, y := affineGroups(words)
		instance := f.load(materializer.Manifest{
			Values:  []materializer.ValueSpec{{Name: "dst", Kind: materializer.KindOutput, CountFrom: "src"}},
			Modules: []materializer.ModuleSpec{{Source: affineSource, Groups: []uint32{uint32(x), uint32(y)}}},
		})
		bindings := instance.NewBindings().Set("src", materializer.Host(in))
		if collect {
			bindings.Collect("dst", materializer.Host(out)).SkipTiming()
		}
		var completion *materializer.Completion
		return trial{
			run: func() (err error) {
				completion, err = instance.Run(f.ctx, bindings)
				return err
			},
			check: func() (err error) {
				if !collect {
					out, err = materializer.Result[uint32](completion, "dst")
				}
				if err != nil {
					return err
				}
				return checkAffine(in, out, 1)
			},
		}
	}
}

func mappedRoundTrip(f *fixture) trial {
	kernel, in := f.compile(affineSource), randomWords(128*mib)
	src, dst := mapped(f, in), mapped(f, in)
	return trial{
		run: func() error {
			return kernel.Run(f.ctx, affineGrid(len(in)), vkcompute.Resident("src", src), vkcompute.Resident("dst", dst))
		},
		check: func() error { return dst.Access(f.ctx, func(out []uint32) error { return checkAffine(in, out, 1) }) },
	}
}

func ranges(f *fixture) trial {
	const apart = 256 * kib
	in, out := randomWords(jobCount*apart), make([]uint32, jobCount*kib)
	buffer, reads := upload(f, in), make([]resident.Transfer, jobCount)
	return trial{
		run: func() error {
			for i := range reads {
				reads[i] = resident.Read(buffer, i*apart, out[i*kib:][:kib])
			}
			return resident.Run(f.ctx, reads...)
		},
		check: func() (err error) {
			for i := 0; i < jobCount && err == nil; i++ {
				err = checkAffine(in[i*apart:][:kib], out[i*kib:], 0)
			}
			return err
		},
	}
}

// batched times building a batch and running it, or only replaying it.
func batched(setUp func(*fixture) (build func(*vkcompute.Batch), check func() error), replay bool) func(*fixture) trial {
	return func(f *fixture) trial {
		build, check := setUp(f)
		batch := f.device.NewBatch()
		if replay {
			build(batch)
			recording := f.record(batch)
			return trial{run: func() error { return recording.Run(f.ctx) }, check: check}
		}
		return trial{check: check, run: func() error {
			batch.Reset()
			build(batch)
			return batch.Run(f.ctx)
		}}
	}
}

func compound(f *fixture) (build func(*vkcompute.Batch), check func() error) {
	kernel, in, out := f.compile(affineSource), randomWords(jobCount*kib), make([]uint32, jobCount*kib)
	build = func(batch *vkcompute.Batch) { addRoundTrips(batch, kernel, in, out) }
	return build, func() error { return checkAffine(in, out, 1) }
}

// swappedCompound replays compound's batch on slices that it was not recorded with.
func swappedCompound(f *fixture) trial {
	kernel, batch := f.compile(affineSource), f.device.NewBatch()
	recordedIn, recordedOut := make([]uint32, jobCount*kib), make([]uint32, jobCount*kib)
	addRoundTrips(batch, kernel, recordedIn, recordedOut)
	recording, in, out := f.record(batch), randomWords(jobCount*kib), make([]uint32, jobCount*kib)
	return trial{
		run: func() error {
			return recording.RunWith(f.ctx, vkcompute.SwapSlice(recordedIn, in), vkcompute.SwapSlice(recordedOut, out))
		},
		check: func() error { return checkAffine(in, out, 1) },
	}
}

func addRoundTrips(batch *vkcompute.Batch, kernel *vkcompute.Kernel, in, out []uint32) {
	for at := 0; at < len(in); at += kib {
		batch.Dispatch(kernel, vkcompute.Groups(1), vkcompute.In("src", in[at:][:kib]), vkcompute.Out("dst", out[at:][:kib]))
	}
}

func chain(f *fixture) (build func(*vkcompute.Batch), check func() error) {
	kernel, in, out := f.compile(affineSource), randomWords(kib), make([]uint32, kib)
	buffers := [2]*resident.Buffer[uint32]{upload(f, out), upload(f, out)}
	build = func(batch *vkcompute.Batch) {
		batch.Transfer(resident.Write(buffers[0], 0, in))
		for i := range chainLength {
			batch.Dispatch(kernel, vkcompute.Groups(1), vkcompute.Resident("src", buffers[i%2]), vkcompute.Resident("dst", buffers[1-i%2]))
		}
		batch.Transfer(resident.Read(buffers[chainLength%2], 0, out))
	}
	return build, func() error { return checkAffine(in, out, chainLength) }
}

// concurrent gives the time for each 1 KiB round trip when several goroutines make them at once.
func concurrent(goroutines int) func(*fixture) trial {
	const callsEach = 500
	return func(f *fixture) trial {
		trials, errs := make([]trial, goroutines), make([]error, goroutines)
		for i := range trials {
			trials[i] = roundTrip(kib)(f)
		}
		run := func() error {
			var group sync.WaitGroup
			for i, t := range trials {
				group.Go(func() {
					var err error
					for n := 0; n < callsEach && err == nil; n++ {
						err = t.run()
					}
					errs[i] = err
				})
			}
			group.Wait()
			return errors.Join(errs...)
		}
		return trial{run: run, calls: goroutines * callsEach, check: func() error {
			for i, t := range trials {
				errs[i] = t.check()
			}
			return errors.Join(errs...)
		}}
	}
}

// randomMatrices gives two n by n matrices, one after the other.
func randomMatrices(n int) []float32 {
	matrices := make([]float32, 2*n*n)
	for i, word := range randomWords(len(matrices)) {
		matrices[i] = float32(word>>8) / (1 << 24)
	}
	return matrices
}

// checkMatmul checks one element of every row, and poisons the product.
func checkMatmul(n int, in, product []float32) error {
	for i := range n {
		j, want := i*7%n, 0.0
		for k := range n {
			want += float64(in[i*n+k]) * float64(in[n*n+k*n+j])
		}
		if ratio := float64(product[i*n+j]) / want; !(ratio > 0.9999 && ratio < 1.0001) {
			return fmt.Errorf("wrong result: element (%d, %d) is %g, not %g", i, j, product[i*n+j], want)
		}
	}
	clear(product)
	return nil
}

func residentMatmul(f *fixture) trial {
	const n = 2048
	kernel, in := f.compile(matmulSource), randomMatrices(n)
	src, dst := upload(f, in), upload(f, make([]float32, n*n))
	batch := f.device.NewBatch()
	batch.Dispatch(kernel, vkcompute.Groups(n/matmulTile, n/matmulTile), vkcompute.Resident("src", src), vkcompute.Resident("dst", dst))
	batch.Transfer(resident.Read(dst, 0, make([]float32, 1)))
	return trial{
		run: func() error { return batch.Run(f.ctx) },
		check: func() error {
			product, err := dst.Download(f.ctx)
			if err != nil {
				return err
			}
			return errors.Join(checkMatmul(n, in, product), dst.Upload(f.ctx, nil))
		},
	}
}

func sliceMatmul(placement vkcompute.Placement) func(*fixture) trial {
	const n = 512
	return func(f *fixture) trial {
		kernel := f.compile(strings.Replace(matmulSource, "N = 2048u", fmt.Sprintf("N = %du", n), 1))
		in, out := randomMatrices(n), make([]float32, n*n)
		return trial{
			run: func() error {
				return kernel.Run(f.ctx, vkcompute.Groups(n/matmulTile, n/matmulTile),
					vkcompute.In("src", in).Place(placement), vkcompute.Out("dst", out).Place(placement))
			},
			check: func() error { return checkMatmul(n, in, out) },
		}
	}
}

func histogram(placement vkcompute.Placement) func(*fixture) trial {
	return func(f *fixture) trial {
		kernel, in := f.compile(histogramSource), randomWords(mib)
		var want, bins [256]uint32
		for _, word := range in {
			want[word>>24]++
		}
		return trial{
			run: func() error {
				return kernel.Run(f.ctx, vkcompute.Threads(len(in)), vkcompute.In("src", in).Place(placement), vkcompute.Out("bins", bins[:]).Place(placement))
			},
			check: func() error { return checkAffine(want[:], bins[:], 0) },
		}
	}
}
