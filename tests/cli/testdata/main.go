// This program is built with the code that vkc gen writes for two shaders.
package main

import (
	"context"
	"fmt"
	"log"

	"github.com/vkcompute/vkcompute"
)

func main() {
	ctx := context.Background()
	device, err := vkcompute.Open(vkcompute.WithLogger(nil))
	check(err)
	awkward, err := NewAwkward(device, vkcompute.WithChecks())
	check(err)
	list := AwkwardList{Range: []AwkwardArgs_{{AB: 4, AB_: 5}, {}}}
	columns, count := make([][4]float32, 2), uint32(1)
	check(awkward.Run(ctx, vkcompute.Groups(1), AwkwardArgs{
		Chan: AwkwardSource_{X1X: 3, X1: [2][4]float32{{1, 2, 3}, {4, 5, 6}}},
		Map:  &list, Error: columns, Error_: &count,
	}))
	fmt.Println(list.Len, list.Range, columns, count)
	fmt.Println(awkward.Run(ctx, vkcompute.Groups(1), AwkwardArgs{}))

	add, err := NewAdd(device)
	check(err)
	sum := make([]float32, 1)
	check(add.Run(ctx, vkcompute.Threads(1), AddArgs{A: []float32{1}, B: []float32{2}, Sum: sum}))
	fmt.Println(sum)
	check(device.Close())
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
