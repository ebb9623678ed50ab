package check

// analyse runs the analyses that need a whole module without errors.
func (c *checker) analyse() {
}
