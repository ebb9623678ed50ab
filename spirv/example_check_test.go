package spirv_test

import (
	"fmt"

	"github.com/vkcompute/vkcompute/spirv"
)

func ExampleCheck() {
	_, err := spirv.Check(`struct Body { mass: f32 }
fn weight(b: Body) -> f32 { return 9.81 * b.mas; }`, spirv.Options{File: "body.wgsl"})
	fmt.Println(err)
	// Output:
	// body.wgsl:2:45: error: Body has no member 'mas'; did you mean 'mass'?
	// fn weight(b: Body) -> f32 { return 9.81 * b.mas; }
	//                                             ^~~
	// body.wgsl:1:8: note: it is declared here
	// struct Body { mass: f32 }
	//        ^~~~
}
