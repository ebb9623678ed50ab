package shaders

import (
	"flag"
	"log"
	"testing"
)

func TestMain(m *testing.M) {
	flag.Parse()
	// Examples open the device as a user does, so the short runs on simulated hardware would only repeat them.
	if skip := flag.Lookup("test.skip").Value; testing.Short() && skip.String() == "" && flag.Lookup("test.run").Value.String() == "" {
		if err := skip.Set("^Example[A-Z]"); err != nil {
			log.Fatal(err)
		}
	}
	m.Run()
	if err := softwareDevices.Close(); err != nil {
		log.Fatal(err)
	}
}
