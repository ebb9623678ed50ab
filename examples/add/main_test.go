package main

func Example() {
	main()
	// Output: [1 2 3 4] + [10 20 30 40] = [11 22 33 44]
}
