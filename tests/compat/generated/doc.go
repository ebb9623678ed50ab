// Package generated is what vkc gen wrote at the release that package compat stands for.
package generated
