// Package randprog finds miscompilations with random WGSL programs.
//
// [Generate] builds a typed tree from a seed. [Program.Trial] prints it, and runs it in an interpreter that shares no
// code with the compiler, to learn its results or the traps that it may raise. [Job.Run] runs it on a device,
// [Trial.Judge] compares the two, and [Reduce] shrinks a program that fails.
//
// Two things hold for every program, reduced or not:
//
//   - Each loop has a counted exit, so a miscompiled test cannot hang a device. The exit is a part of the loop and no
//     statement, so nothing can remove it.
//   - Its results are the same on every device. The interpreter refuses a program with a race, a barrier that some
//     invocations miss, a float that might be rounded, or too many passes.
package randprog
